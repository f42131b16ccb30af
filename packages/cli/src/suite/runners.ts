import type { ContextOptions } from "@ptxkit/api";
import type { DiskFolder } from "@ptxkit/api/cases/disk-folder.ts";
import { type CaseRunner, LocalRunner } from "@ptxkit/api/cases/runner.ts";
import { Option } from "commander";
import { wholeNumber } from "../options.ts";
import { ChildRunner } from "./child-runner.ts";

export type Runner = CaseRunner<DiskFolder>;

export function timeoutOption(): Option {
  return new Option("--timeout <seconds>", "how long one case may take on a GPU").argParser(wholeNumber(1)).default(60);
}

/** Lends `use` a runner for the backend that the options select. This process never touches a GPU itself. */
export async function withRunner<T>(
  options: ContextOptions,
  timeoutSeconds: number,
  use: (runner: Runner) => Promise<T>,
): Promise<T> {
  const runner = await openRunner(options, timeoutSeconds);
  try {
    return await use(runner);
  } finally {
    runner.dispose();
  }
}

async function openRunner(options: ContextOptions, timeoutSeconds: number): Promise<Runner> {
  if ((options.backend ?? (process.env.PTXKIT_BACKEND || "emulator")) !== "emulator") {
    const runner = new ChildRunner(options, timeoutSeconds);
    await runner.open();
    if (runner.conditions.backend === "cuda") return runner;
    runner.dispose();
  }
  return new LocalRunner({ ...options, backend: "emulator" });
}
