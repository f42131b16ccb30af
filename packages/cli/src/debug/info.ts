import { costOfAccess } from "@ptxkit/api/debug/costs.ts";
import type { PathState, WarpState } from "@ptxkit/api/debug/types.ts";
import { formatDiagnostic } from "@ptxkit/parser";
import { UsageError } from "../failure.ts";
import { indent, print } from "../output.ts";
import { alignColumns, totalsTable } from "../profile/report.ts";
import type { PromptCommand } from "./command.ts";
import type { DebugConsole } from "./console.ts";
import { focusedLanes } from "./data.ts";
import { drawMask, MASK_LEGEND, registerTexts, summarize } from "./lanes.ts";
import { showCost, showEffects, showIndex, showLocation, showStep } from "./show.ts";
import { describeBreakpoint, describeWatch } from "./stopping.ts";
import { parseCount } from "./syntax.ts";

const WIDEST_VALUES = 84;

const PATH_WORDS: Record<PathState["state"], string> = {
  running: "runs next",
  ready: "ready",
  waiting: "waits its turn",
  meeting: "waits for lanes",
  barrier: "at a barrier",
};

function printAll(lines: readonly string[], ifNone: string): void {
  print(lines.length > 0 ? lines.join("\n") : ifNone);
}

function showRegisters(console: DebugConsole, _argument: string, format: string): void {
  const lanes = focusedLanes(console);
  const registers = console.session.registers(console.focus, console.frame);
  const rows = registers
    .filter(({ unset }) => (lanes & ~unset) !== 0)
    .map((register) => {
      const values = summarize(registerTexts(register, format === "x"), lanes);
      const cut =
        values.length > WIDEST_VALUES ? `${values.slice(0, values.lastIndexOf(",", WIDEST_VALUES))} and more` : values;
      return [register.name, register.type, cut];
    });
  const unset = registers.length - rows.length;
  printAll(
    [...alignColumns(rows, () => "left"), ...(unset > 0 ? [`(${unset} more are not set yet)`] : [])],
    "No registers.",
  );
}

function warpRows({ warp, paths }: WarpState, isFocused: boolean): string[][] {
  const name = `${isFocused ? "*" : " "} warp ${warp}`;
  if (paths.length === 0) return [[name, drawMask(0), "finished", ""]];
  return paths.map((path, index) => [
    index === 0 ? name : "",
    drawMask(path.mask),
    PATH_WORDS[path.state],
    showLocation(path),
  ]);
}

function barrierLines({ session, focus }: DebugConsole): string[] {
  return session.blockState(focus).barriers.map(({ id, arrivedWarps, expectedWarps }) => {
    return `Barrier ${id}: ${arrivedWarps} of ${expectedWarps} warps have arrived.`;
  });
}

function showWarps(console: DebugConsole): void {
  const { session, focus } = console;
  const { block, warps } = session.blockState(focus);
  const focused = session.focusOf(focus).warp;
  const rows = warps.flatMap((warp) => warpRows(warp, warp.warp === focused));
  print([`Block ${showIndex(block)}:`, ...alignColumns(rows, () => "left"), ...barrierLines(console)].join("\n"));
}

function showVariables({ session, focus, bufferTypes }: DebugConsole): void {
  const rows = session
    .variables(focus)
    .map(({ name, shortName, parameter, space, elementType, address, byteLength }) => {
      const other = parameter ?? name;
      const names = other === shortName ? shortName : `${shortName} (${other})`;
      return [space, bufferTypes.get(name) ?? elementType, `${byteLength} bytes`, `0x${address.toString(16)}`, names];
    });
  printAll(
    alignColumns(rows, (column) => (column === 2 ? "right" : "left")),
    "No variables.",
  );
}

function showAccesses({ session }: DebugConsole, argument: string): void {
  const last = session.lastStep();
  if (!last?.accesses.length)
    throw new UsageError("the last step touched no memory: step over a load or a store first");
  print(showLocation(last));
  for (const access of last.accesses) {
    const models = argument === "" ? [session.arch] : argument.split(/[\s,]+/);
    const shown = models.map((arch) => showCost(access, costOfAccess(access, arch)));
    print(shown.flatMap((lines, index) => (index === 0 ? lines : lines.slice(1))).join("\n"));
  }
}

function showLastStep({ session }: DebugConsole): void {
  const last = session.lastStep();
  printAll(
    last ? [showStep(last), ...showEffects(last).map((line) => indent(line, "        "))] : [],
    "Nothing has run yet.",
  );
}

export const INFO: readonly PromptCommand[] = [
  { names: ["registers", "r", "locals"], summary: "every register of this warp; info/x for hex", run: showRegisters },
  {
    names: ["warps", "w", "threads", "paths"],
    summary: "each warp of the block, and where its lanes stand",
    run: showWarps,
  },
  {
    names: ["barriers"],
    summary: "the barriers that some warps have reached",
    run: (console) => printAll(barrierLines(console), "No warp waits at a barrier."),
  },
  {
    names: ["blocks"],
    summary: "the blocks that have started and not finished",
    run: ({ session }) => print(session.residentBlocks().map(showIndex).join("  ")),
  },
  { names: ["variables", "args"], summary: "the buffers, and the variables of every space", run: showVariables },
  {
    names: ["access"],
    usage: "[MODEL...]",
    summary: "the transactions or banks of the last step's access, on models such as sm_10",
    run: showAccesses,
  },
  { names: ["step"], summary: "what the last step did", run: showLastStep },
  {
    names: ["history"],
    usage: "[N]",
    summary: "the latest steps with their masks",
    run: ({ session }, argument) =>
      printAll(session.history(parseCount(argument, 16)).map(showStep), "Nothing has run yet."),
  },
  { names: ["masks"], summary: "how masks are drawn", run: () => print(MASK_LEGEND) },
  {
    names: ["breakpoints", "b", "watchpoints"],
    summary: "the breakpoints and watchpoints",
    run: ({ session }) =>
      printAll(
        [...session.breakpoints.map(describeBreakpoint), ...session.watches.map(describeWatch)],
        "There are none.",
      ),
  },
  {
    names: ["findings"],
    summary: "what the checks have found so far",
    run: ({ session }) =>
      printAll(
        session.findings.map((finding) => formatDiagnostic(finding)),
        "None; --checks turns the checks on.",
      ),
  },
  {
    names: ["output"],
    summary: "what the kernel has printed so far",
    run: ({ session }) => print(session.output.replace(/\n$/, "") || "Nothing has been printed."),
  },
  {
    names: ["profile"],
    summary: "the profiler's totals so far",
    run: ({ session }) => print(totalsTable(session.profiles())),
  },
];
