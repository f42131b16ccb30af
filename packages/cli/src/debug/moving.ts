import type { Goal, Stop } from "@ptxkit/api/debug/types.ts";
import { UsageError } from "../failure.ts";
import type { PromptCommand } from "./command.ts";
import { type DebugConsole, SLICE_STEPS } from "./console.ts";
import { parseCount, parseLocation, splitCondition } from "./syntax.ts";

/** Makes a move `count` times, unless something else stops it. */
async function move(
  console: DebugConsole,
  count: number,
  once: () => Stop,
  goesOn: Stop["reason"] = "step",
): Promise<void> {
  const { steps } = console.session.stop;
  let stop = await console.complete(once());
  for (let left = count - 1; left > 0 && stop.reason === goesOn && !console.isInterrupted; left--) {
    console.follow(stop.next);
    stop = await console.complete(once());
  }
  console.report(stop, steps);
}

function checkRunning({ session }: DebugConsole): void {
  const { next, error } = session.stop;
  if (error || !next)
    throw new UsageError(`the launch has ${error ? "faulted" : "finished"}: go "back", or "run" it again`);
}

function forward(until: Goal): PromptCommand["run"] {
  return (console, argument) => {
    checkRunning(console);
    const { session } = console;
    const once = (): Stop => session.run({ until, focus: console.focus, budget: SLICE_STEPS });
    return move(console, Math.max(1, parseCount(argument, 1)), once, until === "end" ? "breakpoint" : "step");
  };
}

function backward(until: Goal): PromptCommand["run"] {
  return (console, argument) => {
    const once = (): Stop => console.session.runBack({ until, focus: console.focus });
    return move(console, Math.max(1, parseCount(argument, 1)), once, until === "end" ? "breakpoint" : "step");
  };
}

function runFromStart(console: DebugConsole): Promise<void> {
  const start = console.session.seek(0);
  console.rewindOutput();
  if (start.breakpoint !== undefined) return move(console, 1, () => ({ ...start, reason: "breakpoint" }));
  return move(console, 1, () => console.session.run({ budget: SLICE_STEPS }));
}

async function runUntil(console: DebugConsole, argument: string): Promise<void> {
  checkRunning(console);
  const { session } = console;
  const [place, condition] = splitCondition(argument);
  if (place === "") throw new UsageError("until needs a line or a label");
  const { id } = session.addBreakpoint({ ...parseLocation(place), ...condition });
  const { steps } = session.stop;
  const stop = await console.complete(session.run({ budget: SLICE_STEPS }));
  session.remove(id);
  console.report(stop.reason === "breakpoint" && stop.breakpoint === id ? { ...stop, reason: "step" } : stop, steps);
}

export const MOVING: readonly PromptCommand[] = [
  {
    names: ["step", "s", "stepi", "si"],
    usage: "[N]",
    summary: "run this warp's next instruction; other warps take their turns if it has to wait",
    repeats: true,
    run: forward("instruction"),
  },
  {
    names: ["next", "n", "nexti", "ni"],
    usage: "[N]",
    summary: "the same, but over calls",
    repeats: true,
    run: forward("over"),
  },
  {
    names: ["step-line", "sl"],
    usage: "[N]",
    summary: "run this warp to another line of the source",
    repeats: true,
    run: forward("source-line"),
  },
  {
    names: ["tick"],
    usage: "[N]",
    summary: "run the launch's next instruction, and follow whichever warp comes next",
    repeats: true,
    run(console, argument) {
      checkRunning(console);
      return move(console, 1, () => console.session.step(parseCount(argument, 1)));
    },
  },
  { names: ["finish"], summary: "run until this function returns", repeats: true, run: forward("out") },
  {
    names: ["continue", "c", "cont"],
    usage: "[N]",
    summary: "run to a breakpoint, a watchpoint, a finding, a fault or the end",
    repeats: true,
    run: forward("end"),
  },
  { names: ["until", "u", "advance"], usage: "PLACE", summary: "run to a place, as for break", run: runUntil },
  { names: ["run", "r"], summary: "start again, and continue", run: runFromStart },
  {
    names: ["start"],
    summary: "start again, and stop at once",
    run: (console) => move(console, 1, () => console.session.seek(0)),
  },
  {
    names: ["back", "reverse-step", "reverse-stepi", "rs", "rsi"],
    usage: "[N]",
    summary: "undo this warp's last instruction, and all that ran since",
    repeats: true,
    run: backward("instruction"),
  },
  {
    names: ["reverse-next", "rn"],
    usage: "[N]",
    summary: "the same, but over calls",
    repeats: true,
    run: backward("over"),
  },
  {
    names: ["reverse-continue", "rc"],
    summary: "go back to the last breakpoint, watchpoint or finding",
    repeats: true,
    run: backward("end"),
  },
  {
    names: ["goto"],
    usage: "STEP",
    summary: "go to a step by its number",
    run: (console, argument) => move(console, 1, () => console.session.seek(parseCount(argument))),
  },
];
