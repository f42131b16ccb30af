import type { Command } from "commander";

interface CommandEntry {
  readonly name: string;
  /** Without one the command is left out of the help. */
  readonly summary?: string;
  /** Only the command that was asked for is loaded, so that none pays for another's start-up. */
  load(): Promise<{ configure(command: Command): void }>;
}

export const COMMANDS: readonly CommandEntry[] = [
  { name: "run", summary: "launch a kernel and show its outputs", load: () => import("./commands/run.ts") },
  { name: "test", summary: "replay case files", load: () => import("./commands/test.ts") },
  { name: "record", summary: "fill in a case file's results", load: () => import("./commands/record.ts") },
  { name: "check", summary: "validate PTX without running it", load: () => import("./commands/check.ts") },
  {
    name: "inspect",
    summary: "list the kernels of a module, and their needs",
    load: () => import("./commands/inspect.ts"),
  },
  { name: "fmt", summary: "lay out PTX in one style", load: () => import("./commands/fmt.ts") },
  { name: "compile", summary: "compile CUDA C++ to PTX", load: () => import("./commands/compile.ts") },
  { name: "diff", summary: "compare two backends or device models", load: () => import("./commands/diff.ts") },
  { name: "debug", summary: "step through a kernel, forwards and back", load: () => import("./commands/debug.ts") },
  {
    name: "trace",
    summary: "print each instruction with its lanes and values",
    load: () => import("./commands/trace.ts"),
  },
  {
    name: "profile",
    summary: "count divergence, transactions and bank conflicts",
    load: () => import("./commands/profile.ts"),
  },
  { name: "playground", summary: "learn PTX in the browser", load: () => import("./commands/playground.ts") },
  { name: "devices", summary: "list the GPUs and their limits", load: () => import("./commands/devices.ts") },
  { name: "serve-cases", load: () => import("./commands/serve-cases.ts") },
];
