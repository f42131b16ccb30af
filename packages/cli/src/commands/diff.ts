import type { ContextOptions } from "@ptxkit/api";
import { diffCase } from "@ptxkit/api/cases/diff.ts";
import { DiskFolder } from "@ptxkit/api/cases/disk-folder.ts";
import { decodePtx } from "@ptxkit/parser";
import type { Command } from "commander";
import { ExitStatus, UsageError } from "../failure.ts";
import { addLaunchOptions, type LaunchFlags, readLaunch } from "../launch/launch-flags.ts";
import { portableCase } from "../launch/portable-case.ts";
import { addContextOptions, type ContextFlags, contextOptions, jsonOption } from "../options.ts";
import { print, printError, printJson } from "../output.ts";
import { type CaseResult, exitStatusOfSuite, runSuite } from "../suite/results.ts";
import { timeoutOption, withRunner } from "../suite/runners.ts";
import { filterOption, type NameFilter, readCaseFiles, type SelectedCase, selectCases } from "../suite/selection.ts";
import { describeCase, describeSuite } from "../suite/text-report.ts";

interface DiffFlags extends LaunchFlags, ContextFlags {
  readonly on?: string;
  readonly bounds?: boolean;
  readonly filter?: NameFilter;
  readonly timeout: number;
  readonly json?: boolean;
}

export function configure(command: Command): void {
  command
    .argument("<paths...>", "case files and folders, or one .ptx or .cu file with a launch")
    .option("--on <a,b>", "the two sides, each emulator, cuda or a device model such as sm_13 (default: emulator,cuda)")
    .option("--bounds", "allow each case's ulps, abs and rel, where otherwise every bit must match")
    .addOption(filterOption())
    .addOption(timeoutOption())
    .addOption(jsonOption());
  addContextOptions(addLaunchOptions(command)).action(diff);
}

async function diff(paths: readonly string[], flags: DiffFlags): Promise<void> {
  if (flags.backend) throw new UsageError("diff runs on two sides; name them with --on, as in --on emulator,cuda");
  const hasTwoModels = flags.arch?.includes(",") ?? false;
  const names = (flags.on ?? (hasTwoModels ? flags.arch : undefined) ?? "emulator,cuda").split(",");
  if (names.length !== 2) throw new UsageError("diff needs two sides, as in --on sm_13,sm_20");
  const common = { ...flags, arch: hasTwoModels ? undefined : flags.arch };
  const isLaunch = flags.grid !== undefined || paths.some((path) => /\.(ptx|cu)$/i.test(path));
  const selected = isLaunch ? [await launchAsCase(paths, common)] : selectCases(readCaseFiles(paths), flags.filter);

  function onResult(result: CaseResult): void {
    const text = describeCase(result, false, "DIFF");
    if (text && !flags.json) print(text);
  }

  const [leftOptions, rightOptions] = names.map((name) => sideOptions(name, contextOptions(common)));
  const suite = await withRunner(leftOptions, flags.timeout, (left) =>
    withRunner(rightOptions, flags.timeout, (right) => {
      const sides = [
        { name: names[0], runner: left, arch: leftOptions.arch },
        { name: names[1], runner: right, arch: rightOptions.arch },
      ] as const;
      const useBounds = flags.bounds ?? false;
      return runSuite(selected, (one, hooks) => diffCase(sides, one.testCase, one.folder, useBounds, hooks), onResult);
    }),
  );
  if (selected.length === 0) printError(flags.filter ? "no case matches the filter" : "no cases were found");
  if (flags.json) printJson({ ...suite, ok: suite.ok && selected.length > 0, sides: names });
  else print(describeSuite(suite, ["same", "different"]));
  process.exitCode = selected.length === 0 ? ExitStatus.failed : exitStatusOfSuite(suite);
}

function sideOptions(name: string, common: ContextOptions): ContextOptions {
  if (name === "emulator" || name === "cuda") return { ...common, backend: name };
  if (name.startsWith("sm_")) return { ...common, backend: "emulator", arch: name };
  throw new UsageError(`"${name}" is not a side; each is emulator, cuda or a device model such as sm_13`);
}

/** The case holds its PTX and data, as it may travel to the process that drives the GPU. */
async function launchAsCase(paths: readonly string[], flags: DiffFlags): Promise<SelectedCase> {
  if (paths.length > 1) throw new UsageError("a launch takes one .ptx or .cu file");
  const [file] = paths;
  const launch = await readLaunch(file, flags);
  const { image } = launch.folder.readPtx(launch.testCase);
  const source = typeof image === "string" ? image : decodePtx(image);
  const testCase = { ...portableCase(launch), ptx: undefined, source };
  return { file, line: 0, index: 0, testCase, folder: new DiskFolder(file) };
}
