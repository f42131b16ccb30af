import { dirname, isAbsolute, resolve } from "node:path";
import type { LaunchHooks } from "@ptxkit/api/cases/execute.ts";
import { Recording } from "@ptxkit/api/cases/record.ts";
import { attemptCase, type Verdict, warningsOf } from "@ptxkit/api/cases/replay.ts";
import { checkWritable, writeUserFile } from "@ptxkit/api/data/files.ts";
import type { Command } from "commander";
import { ExitStatus, UsageError } from "../failure.ts";
import { addContextOptions, type ContextFlags, contextOptions, jsonOption } from "../options.ts";
import { print, printError, printJson } from "../output.ts";
import { type CaseResult, exitStatusOfSuite, runSuite } from "../suite/results.ts";
import { type Runner, timeoutOption, withRunner } from "../suite/runners.ts";
import {
  filterOption,
  type NameFilter,
  pathFrom,
  readCaseFile,
  type SelectedCase,
  selectCases,
} from "../suite/selection.ts";
import { describeCase, describeSuite } from "../suite/text-report.ts";

interface RecordFlags extends ContextFlags {
  readonly output?: string;
  readonly filter?: NameFilter;
  readonly timeout: number;
  readonly json?: boolean;
}

export function configure(command: Command): void {
  command
    .argument("<file>", "a case file")
    .option("-o, --output <file>", "where to write the recording (default: the case file itself)")
    .addOption(filterOption())
    .addOption(timeoutOption())
    .addOption(jsonOption());
  addContextOptions(command).action(record);
}

async function record(file: string, flags: RecordFlags): Promise<void> {
  const output = flags.output ?? file;
  if (output === "-") throw new UsageError("name the file to write with --output");
  const caseFile = readCaseFile(file);
  checkWritable(output);
  const selected = selectCases([caseFile], flags.filter);
  const recording = new Recording(caseFile);
  const [from, to] = [resolve(dirname(file)), resolve(dirname(output))];
  if (from !== to) {
    recording.movePaths((path) => (isAbsolute(path) ? path : pathFrom(to, resolve(from, path))));
  }

  function onResult(result: CaseResult): void {
    const text = describeCase(result);
    if (text && !flags.json) print(text);
  }

  const suite = await withRunner(contextOptions(flags), flags.timeout, (runner) => {
    // The cases that a filter leaves out keep the device that they were recorded on.
    if (selected.length === caseFile.cases.length) recording.setDevice(runner.deviceName);
    return runSuite(selected, (one, hooks) => recordCase(runner, recording, one, hooks), onResult);
  });

  const isWritten = suite.notRun === 0 && selected.length > 0;
  if (isWritten) writeUserFile(output, recording.toString());
  if (selected.length === 0) printError(flags.filter ? "no case matches the filter" : "no cases were found");
  if (flags.json) printJson({ ...suite, ok: suite.ok && isWritten, output: isWritten ? output : null });
  else print(`${describeSuite(suite, ["recorded", "failed"])}; ${isWritten ? `wrote ${output}` : "wrote nothing"}`);
  process.exitCode = selected.length === 0 ? ExitStatus.failed : exitStatusOfSuite(suite);
}

function recordCase(runner: Runner, recording: Recording, one: SelectedCase, hooks: LaunchHooks): Promise<Verdict> {
  const { testCase, folder, index } = one;
  return attemptCase(runner, testCase, async () => {
    const outcome = await runner.run(testCase, folder, hooks);
    recording.record(index, outcome, runner.conditions);
    const { error, diagnostics } = outcome;
    const warnings = await warningsOf(runner, testCase, folder, outcome, hooks);
    if (testCase.error && !error) warnings.push(`no longer ends with ${testCase.error}`);
    if (!error || error.code === testCase.error) return { status: "passed", reasons: [], warnings, diagnostics };
    return { status: "failed", reasons: [`${error.code}: ${error.message}`], warnings, diagnostics };
  });
}
