import { findingKindOf, type Outcome } from "@ptxkit/api/cases/outcome.ts";
import { LocalRunner } from "@ptxkit/api/cases/runner.ts";
import { type DataArray, elementCount, elementValues } from "@ptxkit/api/data/elements.ts";
import { checkWritable, writeUserFile } from "@ptxkit/api/data/files.ts";
import { writeDataFile } from "@ptxkit/api/data/formats.ts";
import { formatDiagnostic } from "@ptxkit/parser";
import type { Command } from "commander";
import { ExitStatus, exitStatusOfCode, UsageError } from "../failure.ts";
import { interruptionSignal } from "../interruption.ts";
import { addLaunchOptions, type FlagLaunch, type LaunchFlags, readLaunch } from "../launch/launch-flags.ts";
import { describeArray, showArray } from "../launch/show-array.ts";
import { addContextOptions, type ContextFlags, contextOptions, jsonOption } from "../options.ts";
import {
  print,
  printable,
  printError,
  printJson,
  printNote,
  printVerbatim,
  printWarning,
  showProgress,
} from "../output.ts";

interface RunFlags extends LaunchFlags, ContextFlags {
  readonly save?: string;
  readonly name?: string;
  readonly all?: boolean;
  readonly json?: boolean;
}

interface Output {
  readonly index: number;
  readonly array: DataArray;
  readonly file?: string;
}

export function configure(command: Command): void {
  command
    .argument("<file>", "PTX, or a .cu file to compile")
    .option("--save <file>", "add the launch and its results to this case file")
    .option("--name <name>", "what to call the saved case (default: the kernel's name)")
    .option("--all", "print every element of a long output")
    .addOption(jsonOption());
  addContextOptions(addLaunchOptions(command)).action(run);
}

async function run(file: string, flags: RunFlags): Promise<void> {
  if (flags.name !== undefined && flags.save === undefined) throw new UsageError("--name needs --save");
  const launch = await readLaunch(file, flags);
  checkOutputFiles(launch);
  const saver =
    flags.save === undefined
      ? undefined
      : new (await import("../launch/save-case.ts")).CaseSaver(flags.save, launch, flags);

  const runner = new LocalRunner(contextOptions(flags));
  const outcome = await runner.run(saver?.testCase ?? launch.testCase, launch.folder, {
    // A GPU cannot stop a kernel, so there Ctrl-C is left to end the process.
    signal: runner.conditions.backend === "emulator" ? interruptionSignal() : undefined,
    onProgress: (done, blocks) => showProgress(`${done} of ${blocks} blocks`),
    onOutput: flags.json ? undefined : (text) => printVerbatim(process.stdout.isTTY ? printable(text) : text),
  });
  const { error } = outcome;
  const findings = outcome.diagnostics.filter(findingKindOf).length;
  const outputs = outputsOf(launch, outcome);
  for (const { array, file } of outputs) if (file !== undefined) writeUserFile(file, writeDataFile(file, array));
  const savedAs = error ? undefined : saver?.save(outcome, runner);
  const warnings = [...unwrittenWarnings(outcome)];

  if (flags.json) {
    printJson({
      ok: !error && findings === 0,
      backend: runner.conditions.backend,
      ...outcome.launches[0],
      error:
        error ?? (findings > 0 ? { code: "CUDA_ERROR_CHECK_FAILED", message: "the checks found a defect" } : undefined),
      outputs: outputs.map(outputAsJson),
      stdout: outcome.stdout,
      diagnostics: outcome.diagnostics,
      warnings,
      savedAs,
    });
  } else {
    if (/[^\n]$/.test(outcome.stdout) && outputs.length > 0) print("");
    for (const output of outputs) print(outputAsText(output, flags.all ?? false));
    if (savedAs !== undefined) print(`saved as "${savedAs}" in ${flags.save}`);
    for (const diagnostic of outcome.diagnostics) {
      if (!error?.message.includes(diagnostic.message)) printNote(formatDiagnostic(diagnostic));
    }
    for (const warning of warnings) printWarning(warning);
  }
  if (error) printError(`${error.code}: ${error.message}`);
  else if (findings > 0) printError(`CUDA_ERROR_CHECK_FAILED: ${findings} ${findings === 1 ? "finding" : "findings"}`);
  if (error) process.exitCode = exitStatusOfCode(error.code);
  else process.exitCode = findings > 0 ? ExitStatus.failed : ExitStatus.fine;
}

function* unwrittenWarnings({ untouched, buffers }: Outcome): Iterable<string> {
  for (const [name, array] of buffers) {
    const count = untouched?.get(name) ?? 0;
    if (count === 0) continue;
    const what = count === elementCount(array) ? "this buffer" : `${count} of its ${elementCount(array)} elements`;
    yield `${name}: the kernel never wrote ${what}; out: is not cleared, but zeros: is`;
  }
}

function checkOutputFiles({ buffers }: FlagLaunch): void {
  const files = [...buffers.values()].flatMap(({ outputFile }) => outputFile ?? []);
  const repeated = files.find((file, index) => files.indexOf(file) !== index);
  if (repeated) throw new UsageError(`two outputs would be written to ${repeated}`);
  for (const file of files) checkWritable(file);
}

function outputsOf({ buffers }: FlagLaunch, outcome: Outcome): Output[] {
  return [...buffers].flatMap(([name, { index, shape, outputFile }]) => {
    const array = outcome.buffers.get(name);
    return array ? [{ index, array: { ...array, shape }, file: outputFile }] : [];
  });
}

function outputAsText({ index, array, file }: Output, showAll: boolean): string {
  const heading = `arg${index} ${describeArray(array)}`;
  return file === undefined ? showArray(heading, array, showAll) : `${heading}: wrote ${file}`;
}

function outputAsJson({ index, array, file }: Output): object {
  const { type, shape = [elementCount(array)] } = array;
  return { index, type, shape, file, values: file === undefined ? elementValues(array) : undefined };
}
