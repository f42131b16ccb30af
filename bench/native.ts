// Builds loops.c and calls it in this process, on the same bytes that the emulator gets.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import koffi from "koffi";
import type { Buffers, Job } from "./jobs.ts";
import { bestOf } from "./timing.ts";

export const C_FLAGS = ["-O2", "-march=native", "-fno-tree-vectorize"];

const C_TYPES: Readonly<Record<string, string>> = { s32: "int32_t", u32: "uint32_t", f32: "float" };

function buildLibrary(): ReturnType<typeof koffi.load> {
  const folder = mkdtempSync(join(tmpdir(), "ptxkit-bench-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const library = join(folder, "loops.so");
  const source = fileURLToPath(new URL("loops.c", import.meta.url));
  execFileSync("gcc", [...C_FLAGS, "-shared", "-fPIC", "-o", library, source, "-lm"], { stdio: "inherit" });
  return koffi.load(library);
}

let library: ReturnType<typeof buildLibrary> | undefined;

export function runNative(job: Job): { milliseconds: number; outputs: Buffers } {
  library ??= buildLibrary();
  const { entry, grid, block, args = [] } = job.launch;
  const outputs = new Map([...job.inputs].map(([name, bytes]) => [name, new Uint8Array(bytes)]));
  const typed = args.map((argument): [string, unknown] => {
    if (typeof argument === "string") return ["void *", outputs.get(argument)];
    const [[type, value]] = Object.entries(argument as object);
    return [C_TYPES[type], value];
  });
  typed.push(["int32_t", [grid, block].flat().reduce((product: number, extent) => product * (extent ?? 1), 1)]);

  const loop = library.func(
    entry as string,
    "void",
    typed.map(([type]) => type),
  );
  const reset = (): void => {
    for (const [name, bytes] of job.inputs) outputs.get(name)?.set(bytes);
  };
  const { milliseconds } = bestOf(() => loop(...typed.map(([, value]) => value)), reset);
  return { milliseconds, outputs };
}
