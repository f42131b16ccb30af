import { dirname } from "node:path";
import type { Case } from "@ptxkit/api/cases/format.ts";
import { replayCase } from "@ptxkit/api/cases/replay.ts";
import { checkWritable, readUserFile, writeUserFile } from "@ptxkit/api/data/files.ts";
import { MAX_TEXT_FILE_BYTES } from "@ptxkit/api/data/limits.ts";
import { type Command, InvalidArgumentError, Option } from "commander";
import { UsageError } from "../failure.ts";
import { addContextOptions, type ContextFlags, contextOptions, jsonOption, wholeNumber } from "../options.ts";
import { print, printError, printVerbatim, toJson } from "../output.ts";
import { githubAnnotations } from "../suite/github-report.ts";
import { junitReport } from "../suite/junit-report.ts";
import { type CaseResult, exitStatusOfSuite, runSuite, type SuiteResult } from "../suite/results.ts";
import { timeoutOption, withRunner } from "../suite/runners.ts";
import {
  filterOption,
  type NameFilter,
  pathFrom,
  readCaseFiles,
  type SelectedCase,
  selectCases,
} from "../suite/selection.ts";
import { describeCase, describeSuite } from "../suite/text-report.ts";

const REPORTERS = ["text", "json", "junit", "github"] as const;
const MAX_SCHEDULES = 1_000_000;

interface Shard {
  readonly index: number;
  readonly count: number;
}

interface TestFlags extends ContextFlags {
  readonly filter?: NameFilter;
  readonly kernel?: string;
  readonly shard?: Shard;
  readonly schedules?: number;
  readonly timeout: number;
  readonly reporter: (typeof REPORTERS)[number];
  readonly output?: string;
  readonly verbose?: boolean;
}

export function configure(command: Command): void {
  command
    .argument("<paths...>", "case files, or folders that hold them")
    .addOption(filterOption())
    .option("--kernel <file>", "run this .ptx or .cu file in place of each case's own")
    .option("--shard <i/n>", "run only the i-th of n equal shares of the cases", parseShard)
    .option("--schedules <n>", "also try n shuffled schedules, and name the seed that changes a result", wholeNumber(1))
    .addOption(timeoutOption())
    .addOption(new Option("--reporter <name>", "how to report").choices(REPORTERS).default("text"))
    .addOption(jsonOption().implies({ reporter: "json" }))
    .option("-o, --output <file>", "write the json or junit report here, and print the text one")
    .option("-v, --verbose", "list the cases that pass or are skipped too");
  addContextOptions(command).action(test);
}

async function test(paths: readonly string[], flags: TestFlags): Promise<void> {
  const { reporter, output, shard, kernel } = flags;
  const isDocument = reporter === "json" || reporter === "junit";
  if (output !== undefined && !isDocument) throw new UsageError("--output needs --reporter junit or --reporter json");
  if (output !== undefined) checkWritable(output);
  if (kernel !== undefined) readUserFile(kernel, MAX_TEXT_FILE_BYTES);
  const seeds = seedsToTry(flags);
  const printsText = !isDocument || output !== undefined;

  function onResult(result: CaseResult): void {
    const annotations = reporter === "github" ? githubAnnotations(result) : [];
    // Beside annotations, a name or message with a line break in it could pass for a workflow command.
    const text = annotations.length > 0 ? annotations.join("\n") : describeCase(result, flags.verbose);
    if (printsText && text) print(text);
  }

  const matching = selectCases(readCaseFiles(paths), flags.filter);
  const selected = matching.filter((_, index) => !shard || index % shard.count === shard.index - 1);
  const suite = await withRunner(contextOptions(flags), flags.timeout, (runner) => {
    if (seeds.length > 0 && runner.conditions.backend === "cuda")
      throw new UsageError("--schedules needs the emulator");
    return runSuite(
      selected,
      (one, hooks) => replayCase(runner, withKernel(one, kernel), one.folder, { ...hooks, seeds }),
      onResult,
    );
  });
  const result: SuiteResult = { ...suite, ok: suite.ok && matching.length > 0 };

  if (isDocument) {
    const document = reporter === "junit" ? junitReport(result) : `${toJson(result)}\n`;
    if (output === undefined) printVerbatim(document);
    else writeUserFile(output, document);
  }
  if (matching.length === 0) printError(flags.filter ? "no case matches the filter" : "no cases were found");
  if (printsText) print(describeSuite(result));
  process.exitCode = exitStatusOfSuite(result);
}

function withKernel({ testCase, file }: SelectedCase, kernel: string | undefined): Case {
  return kernel === undefined ? testCase : { ...testCase, source: undefined, ptx: pathFrom(dirname(file), kernel) };
}

function seedsToTry({ schedules = 0, seed = 0 }: TestFlags): number[] {
  if (schedules > MAX_SCHEDULES) throw new UsageError(`--schedules is limited to ${MAX_SCHEDULES}`);
  return Array.from({ length: schedules }, (_, index) => seed + index + 1);
}

function parseShard(text: string): Shard {
  const [index, count] = (/^(\d+)\/(\d+)$/.exec(text) ?? []).slice(1).map(Number);
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError("Expected i/n with i from 1 to n, such as 2/4.");
}
