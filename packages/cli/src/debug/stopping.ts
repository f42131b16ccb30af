import type { Breakpoint, Focus, Watch } from "@ptxkit/api/debug/types.ts";
import { UsageError } from "../failure.ts";
import { print } from "../output.ts";
import type { PromptCommand } from "./command.ts";
import type { DebugConsole } from "./console.ts";
import { parseElements } from "./data.ts";
import { parseCount, parseLocation, splitCondition } from "./syntax.ts";

function describeCondition({ block, warp, thread }: Focus): string {
  const parts = Object.entries({ block, warp, thread }).filter(([, value]) => value !== undefined);
  return parts.length > 0 ? ` if ${parts.map(([key, value]) => `${key} ${value}`).join(" ")}` : "";
}

export function describeBreakpoint(breakpoint: Breakpoint): string {
  const { id, lines } = breakpoint;
  return `Breakpoint ${id} at ${lines.length === 1 ? "line" : "lines"} ${lines.join(", ")}${describeCondition(breakpoint)}`;
}

export function describeWatch(watch: Watch): string {
  const { id, on, space, variable, byteOffset = 0, address, byteLength } = watch;
  const start = variable === undefined ? `0x${address.toString(16)}` : `${variable}+${byteOffset}`;
  return `Watchpoint ${id}: any ${on} of ${byteLength} bytes of ${space} memory at ${start}${describeCondition(watch)}`;
}

function addBreakpoint({ session, focus }: DebugConsole, argument: string): number {
  const [place, condition] = splitCondition(argument);
  const location = place === "" ? { line: session.callStack(focus).at(0)?.line } : parseLocation(place);
  const breakpoint = session.addBreakpoint({ ...location, ...condition });
  print(describeBreakpoint(breakpoint));
  return breakpoint.id;
}

function watching(on: Watch["on"]): PromptCommand["run"] {
  return (console, argument) => {
    const [place, condition] = splitCondition(argument);
    if (place === "" || place.startsWith("%")) {
      throw new UsageError('name memory, such as arg0[4] or shared:0x400; "display" follows a register');
    }
    print(describeWatch(console.session.addWatch({ ...parseElements(console, place).range, ...condition, on })));
  };
}

export const STOPPING: readonly PromptCommand[] = [
  {
    names: ["break", "b", "br"],
    usage: "PLACE [if CONDITION]",
    summary: "stop at a PTX line (20), a source line (scan.cu:7) or a label; a condition is: block 1,2 thread 5",
    run: (console, argument) => void addBreakpoint(console, argument),
  },
  {
    names: ["tbreak"],
    usage: "PLACE [if CONDITION]",
    summary: "the same, but only once",
    run: (console, argument) => void console.temporary.add(addBreakpoint(console, argument)),
  },
  {
    names: ["watch"],
    usage: "WHAT [if CONDITION]",
    summary: "stop after a write to memory such as arg0[4]",
    run: watching("write"),
  },
  { names: ["rwatch"], usage: "WHAT [if CONDITION]", summary: "after a read", run: watching("read") },
  { names: ["awatch"], usage: "WHAT [if CONDITION]", summary: "after either", run: watching("access") },
  {
    names: ["delete", "d"],
    usage: "[N...]",
    summary: "remove those breakpoints and watchpoints, or all",
    run({ session }, argument) {
      const all = [...session.breakpoints, ...session.watches].map(({ id }) => id);
      for (const id of argument === "" ? all : argument.split(/\s+/).map((word) => parseCount(word)))
        session.remove(id);
    },
  },
];
