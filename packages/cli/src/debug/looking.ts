// Where threads stand, and whose state the other commands show.

import type { Focus } from "@ptxkit/api/debug/types.ts";
import { readableName } from "@ptxkit/api/producers/cxx-names.ts";
import { UsageError } from "../failure.ts";
import { print } from "../output.ts";
import type { PromptCommand } from "./command.ts";
import type { DebugConsole } from "./console.ts";
import { showIndex, showLocation, showWarp } from "./show.ts";
import { splitLines } from "./source-files.ts";
import { parseCount, parseFocus, parseLines } from "./syntax.ts";

const LISTED_LINES = 10;
const LISTED_FRAMES = 40;

function list(console: DebugConsole, argument: string): void {
  const { session, focus, frame } = console;
  const lines = splitLines(session.ptx.trimEnd());
  const here = session.callStack(focus).at(frame)?.line;
  const around = (line: number): number => Math.max(1, line - LISTED_LINES / 2);
  const given = argument === "" ? [] : parseLines(argument).flat();
  const [from, to] = [given.at(0), given.at(-1)];
  const first =
    from === undefined ? (console.listedTo ?? around(here ?? 1)) : from === to ? around(from) : Math.max(1, from);
  const last = Math.min(lines.length, to === undefined || from === to ? first + LISTED_LINES - 1 : to);
  if (first > lines.length) throw new UsageError(`the PTX has ${lines.length} lines`);
  const stops = new Set(session.breakpoints.flatMap((breakpoint) => breakpoint.lines));
  for (let line = first; line <= last; line++) {
    const marks = `${stops.has(line) ? "*" : " "}${line === here ? "=>" : "  "}`;
    print(`${marks} ${String(line).padStart(String(last).length)}  ${lines[line - 1]}`.trimEnd());
  }
  console.listedTo = last + 1;
}

function backtrace({ session, focus, frame }: DebugConsole): void {
  const stack = session.callStack(focus);
  if (stack.length === 0) print("This thread has exited.");
  stack.slice(0, LISTED_FRAMES).forEach((call, index) => {
    print(`${index === frame ? "*" : " "}#${index} ${readableName(call.function)}, ${showLocation(call)}`);
  });
  if (stack.length > LISTED_FRAMES) print(`  … ${stack.length - LISTED_FRAMES} more`);
}

function selectFrame(console: DebugConsole, frame: number): void {
  const stack = console.session.callStack(console.focus);
  if (!stack[frame])
    throw new UsageError(stack.length > 0 ? `the frames are 0 to ${stack.length - 1}` : "this thread has exited");
  console.frame = frame;
  console.listedTo = undefined;
  print(`#${frame} ${readableName(stack[frame].function)}, ${showLocation(stack[frame])}`);
}

function moveFocus(console: DebugConsole, focus: Focus): void {
  const { session } = console;
  const resolved = session.focusOf(focus);
  const [here] = session.callStack(focus);
  console.focus = focus;
  console.frame = 0;
  console.listedTo = undefined;
  print(
    `${showWarp(resolved)}, thread ${showIndex(resolved.thread)} (lane ${resolved.lane})${here ? "" : " has exited"}`,
  );
  if (here) print(`   ${showLocation(here)}`);
}

function focusing(key: keyof Focus): PromptCommand["run"] {
  return (console, argument) => {
    const { block } = console.focus;
    moveFocus(console, argument === "" ? console.focus : { block, ...parseFocus(`${key} ${argument}`) });
  };
}

export const LOOKING: readonly PromptCommand[] = [
  { names: ["list", "l"], usage: "[LINE | FIRST-LAST]", summary: "show the PTX", repeats: true, run: list },
  { names: ["backtrace", "bt", "where"], summary: "show the calls that led here", run: backtrace },
  {
    names: ["frame", "f"],
    usage: "[N]",
    summary: "look at the registers of that call",
    run: (console, argument) => selectFrame(console, parseCount(argument, console.frame)),
  },
  {
    names: ["up"],
    summary: "those of the caller",
    repeats: true,
    run: (console) => selectFrame(console, console.frame + 1),
  },
  {
    names: ["down"],
    summary: "those of the callee",
    repeats: true,
    run: (console) => selectFrame(console, console.frame - 1),
  },
  { names: ["warp"], usage: "N", summary: "look at, and step, another warp of the block", run: focusing("warp") },
  { names: ["thread", "t"], usage: "X[,Y,Z]", summary: "the same for one thread", run: focusing("thread") },
  {
    names: ["block"],
    usage: "X[,Y,Z]",
    summary: "the same for another block that has started",
    run: focusing("block"),
  },
  {
    names: ["focus", "cuda"],
    usage: "[CONDITION]",
    summary: "all three at once; alone, return to the warp that runs next",
    run: (console, argument) => moveFocus(console, parseFocus(argument)),
  },
];
