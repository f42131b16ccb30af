import { createContext, type LaunchProfile } from "@ptxkit/api";
import { CaseSetup } from "@ptxkit/api/cases/setup.ts";
import { readableName } from "@ptxkit/api/producers/cxx-names.ts";
import { formatDim3, toDim3 } from "@ptxkit/backend";
import { formatDiagnostic } from "@ptxkit/parser";
import { type Command, Option } from "commander";
import { sourceName, sourceText, splitLines } from "../debug/source-files.ts";
import { ExitStatus, UsageError } from "../failure.ts";
import { interruptionSignal } from "../interruption.ts";
import { addLaunchOptions, type LaunchFlags, readLaunch } from "../launch/launch-flags.ts";
import { addContextOptions, type ContextFlags, contextOptions, jsonOption, wholeNumber } from "../options.ts";
import { print, printJson, printNote, showProgress } from "../output.ts";
import { type LineRow, linesTable, totalsTable } from "../profile/report.ts";

interface ProfileFlags extends LaunchFlags, ContextFlags {
  readonly model?: readonly string[];
  readonly by?: "ptx" | "source" | "totals";
  readonly top?: number;
  readonly json?: boolean;
}

const WIDEST_TEXT = 70;

export function configure(command: Command): void {
  const models = (text: string, earlier: readonly string[] = []): string[] => [
    ...new Set([...earlier, ...text.split(",").map((name) => name.trim())]),
  ];
  command
    .argument("<file>", "PTX, or a .cu file to compile")
    .option("-m, --model <sm_NN,...>", "count under these device models' rules, whatever the PTX's target", models)
    .addOption(new Option("--by <table>", "only this table, beside the totals").choices(["ptx", "source", "totals"]))
    .option("--top <n>", "only the n lines with the most instructions, transactions and conflicts", wholeNumber(1))
    .addOption(jsonOption());
  addContextOptions(addLaunchOptions(command)).action(profile);
}

function shorten(text: string): string {
  const plain = text.replace(/\s+/g, " ").trim();
  return plain.length > WIDEST_TEXT ? `${plain.slice(0, WIDEST_TEXT - 1)}…` : plain;
}

function busiest(rows: readonly LineRow[], count = rows.length): LineRow[] {
  const weight = ({ counters: [first] }: LineRow): number =>
    first.instructions + first.globalTransactions + first.bankConflicts;
  const kept = new Set(rows.toSorted((a, b) => weight(b) - weight(a)).slice(0, count));
  return rows.filter((row) => kept.has(row));
}

function tablesOf(ptx: string, profiles: readonly LaunchProfile[], { by, top }: ProfileFlags): string[] {
  const [{ lines, sourceLines }] = profiles;
  if (by === "source" && sourceLines.length === 0) {
    throw new UsageError("the PTX names no source lines; compile it with -lineinfo");
  }
  const texts = splitLines(ptx);
  const ptxRows = lines.map(({ line }, index) => ({
    place: String(line),
    text: shorten(texts[line - 1]),
    counters: profiles.map((each) => each.lines[index]),
  }));
  const sourceRows = sourceLines.map((source, index) => ({
    place: sourceName(source),
    text: shorten(sourceText(source)),
    counters: profiles.map((each) => each.sourceLines[index]),
  }));
  const table = (name: string, heading: string, rows: readonly LineRow[]): string[] =>
    (by ?? name) === name && rows.length > 0 ? [linesTable(heading, profiles, busiest(rows, top))] : [];
  return [...table("ptx", "line", ptxRows), ...table("source", "source", sourceRows), totalsTable(profiles)];
}

async function profile(file: string, flags: ProfileFlags): Promise<void> {
  const { testCase, folder } = await readLaunch(file, flags);
  // What the kernel prints is no part of the report.
  const stdout = (text: string): void => printNote(text.replace(/\n$/, ""));
  const backend = flags.backend === "cuda" ? "cuda" : "emulator";
  const context = createContext({ ...contextOptions(flags), backend, findings: "collect", stdout });
  const { module, launches } = new CaseSetup(context, testCase, folder);
  const [{ kernel, config, args }] = launches;
  const onProgress = (done: number, blocks: number): void => showProgress(`${done} of ${blocks} blocks`);
  const hooks = { signal: interruptionSignal(), onProgress };
  const { profiles, diagnostics } = await kernel.launchAsync(
    { ...config, ...hooks, profile: flags.model ?? true },
    args,
  );
  const ok = !diagnostics.some(({ severity }) => severity === "error");
  if (!ok) process.exitCode = ExitStatus.failed;
  if (flags.json) {
    printJson({ ok, entry: kernel.name, profiles, diagnostics });
    return;
  }
  const block = config.block ? `, block ${formatDim3(toDim3(config.block, "block"))}` : "";
  const heading = `${readableName(kernel.name)}: grid ${formatDim3(toDim3(config.grid, "grid"))}${block}`;
  print([heading, ...tablesOf(module.ptx, profiles, flags)].join("\n\n"));
  for (const diagnostic of diagnostics) printNote(formatDiagnostic(diagnostic));
}
