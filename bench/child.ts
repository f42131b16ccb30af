// Measurements that need a process of their own.

import { execFile } from "node:child_process";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { timing } from "./timing.ts";

/** Runs the script of that name in this folder, and gives the JSON that it prints. */
export async function runChild<Result>(name: string, args: readonly string[], env = {}): Promise<Result> {
  const script = fileURLToPath(new URL(name + extname(import.meta.url), import.meta.url));
  const options = { env: { ...process.env, ...env, BENCH_REPEATS: String(timing.repeats) } };
  const { stdout } = await promisify(execFile)(process.execPath, [...process.execArgv, script, ...args], options);
  return JSON.parse(stdout);
}
