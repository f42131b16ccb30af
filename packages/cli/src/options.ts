// The flags that several commands share.

import type { ContextOptions } from "@ptxkit/api";
import type { CompileOptions } from "@ptxkit/api/compile/options.ts";
import { CHECK_KINDS, type CheckKind, ENGINES, type Suppression } from "@ptxkit/backend";
import { type Command, InvalidArgumentError, Option } from "commander";

export type ContextFlags = Pick<
  ContextOptions,
  "backend" | "device" | "arch" | "checks" | "suppress" | "seed" | "engine" | "threads" | "maxSteps"
>;

export interface CompileFlags {
  readonly cudaArch?: string;
  readonly define?: readonly string[];
  readonly include?: readonly string[];
  readonly compilerFlag?: readonly string[];
}

export function addContextOptions(command: Command): Command {
  return command
    .optionsGroup("Device:")
    .addOption(
      new Option("--backend <name>", "where to run (default: PTXKIT_BACKEND, else emulator)").choices([
        "emulator",
        "cuda",
        "auto",
      ]),
    )
    .option("--device <n>", "which GPU", wholeNumber(0))
    .option("--arch <sm_NN>", "the device model to emulate")
    .option("--checks <kinds>", `all, or some of ${CHECK_KINDS.join(",")}`, parseChecks)
    .option("--suppress <site>", "leave out findings at [KIND:][FILE:]LINE (repeatable)", parseSuppression)
    .option("--seed <n>", "shuffle the order of blocks, warps and paths, reproducibly", wholeNumber(0))
    .addOption(new Option("--engine <name>", "the emulator's engine").choices(ENGINES))
    .option("--threads <n>", "worker threads, or auto", (text) => (text === "auto" ? text : wholeNumber(1)(text)))
    .option("--max-steps <n>", "warp instructions per block before a launch is ended", wholeNumber(1))
    .optionsGroup("Options:");
}

export function contextOptions(flags: ContextFlags): ContextOptions {
  const { backend, device, arch, checks, suppress, seed, engine, threads, maxSteps } = flags;
  return { backend, device, arch, checks, suppress, seed, engine, threads, maxSteps };
}

export function addCompileOptions(command: Command): Command {
  return command
    .optionsGroup("CUDA C++:")
    .option("--cuda-arch <sm_NN>", "the target to compile for (default: --arch, else the compiler's own)")
    .option("-D, --define <name[=value]>", "define a macro (repeatable)", collect)
    .option("-I, --include <folder>", "look here for headers (repeatable)", collect)
    .option("-X, --compiler-flag <flag>", "pass a flag to the compiler (repeatable)", collect)
    .optionsGroup("Options:");
}

export function compileOptions(flags: CompileFlags & { readonly arch?: string }): CompileOptions {
  const defines = flags.define?.map((define) => {
    const [name, ...value] = define.split("=");
    return [name, value.length > 0 ? value.join("=") : "1"];
  });
  return {
    arch: flags.cudaArch ?? flags.arch,
    defines: defines && Object.fromEntries(defines),
    includeDirs: flags.include,
    flags: flags.compilerFlag,
  };
}

export function jsonOption(): Option {
  return new Option("--json", "print the result as JSON");
}

export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (Number.isSafeInteger(value) && value >= least) return value;
    throw new InvalidArgumentError(`Expected a whole number of ${least} or more.`);
  };
}

function parseSuppression(text: string, earlier: readonly Suppression[] = []): Suppression[] {
  const parts = text.split(":");
  const line = Number(parts.pop());
  if (!Number.isSafeInteger(line) || line < 1) {
    throw new InvalidArgumentError("Expected [KIND:][FILE:]LINE, such as race:scan.cu:12.");
  }
  const kind = CHECK_KINDS.find((name) => name === parts[0]);
  return [...earlier, { kind, file: parts.slice(kind ? 1 : 0).join(":") || undefined, line }];
}

function parseChecks(text: string, earlier: readonly CheckKind[] = []): CheckKind[] {
  const names = text.split(",").map((name) => name.trim());
  if (names.every((name) => ["all", "none", ...CHECK_KINDS].includes(name))) {
    return CHECK_KINDS.filter((kind) => names.includes("all") || names.includes(kind) || earlier.includes(kind));
  }
  throw new InvalidArgumentError(`Expected all, or some of ${CHECK_KINDS.join(", ")} with commas between.`);
}
