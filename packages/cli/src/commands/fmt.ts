import { readUserFile, writeUserFile } from "@ptxkit/api/data/files.ts";
import { MAX_TEXT_FILE_BYTES } from "@ptxkit/api/data/limits.ts";
import { type Diagnostic, decodePtx, formatDiagnostic, parsePtx, printPtx } from "@ptxkit/parser";
import { type Command, Option } from "commander";
import { ExitStatus, exitStatusOf, UsageError } from "../failure.ts";
import { jsonOption } from "../options.ts";
import { print, printJson, printNote, printVerbatim } from "../output.ts";

interface FmtFlags {
  readonly write?: boolean;
  readonly check?: boolean;
  readonly json?: boolean;
}

interface Formatted {
  readonly status: number;
  /** Whether the file's layout differs from the printer's. */
  readonly changed: boolean;
  readonly diagnostics: readonly Diagnostic[];
  readonly text?: string;
  readonly formatted?: string;
}

export function configure(command: Command): void {
  command
    .argument("<files...>", "PTX, or - for standard input")
    .addOption(new Option("--write", "rewrite the files in place").conflicts("check"))
    .option("--check", "change nothing, and fail if a file is not formatted")
    .addOption(jsonOption())
    .action(format);
}

function format(files: readonly string[], flags: FmtFlags): void {
  if (flags.write && files.includes("-")) throw new UsageError("--write cannot rewrite standard input");
  const printsText = !flags.write && !flags.check;
  const reports = [];
  let worst: number = ExitStatus.fine;
  for (const file of files) {
    const { status, changed, diagnostics, text, formatted } = formatFile(file, flags);
    worst = Math.max(worst, status);
    reports.push({
      file,
      ok: status === ExitStatus.fine,
      changed,
      diagnostics,
      ptx: printsText ? formatted : undefined,
    });
    if (flags.json) continue;
    for (const diagnostic of diagnostics) printNote(formatDiagnostic(diagnostic, text));
    if (printsText) printVerbatim(formatted ?? "");
    else if (changed) print(`${file}: ${flags.write ? "formatted" : "not formatted"}`);
  }
  if (flags.json) printJson(reports);
  process.exitCode = worst;
}

/** A file with a syntax error is never rewritten, since its tree lacks the broken statements. */
function formatFile(path: string, flags: FmtFlags): Formatted {
  const file = path === "-" ? "<stdin>" : path;
  try {
    const bytes = readUserFile(path, MAX_TEXT_FILE_BYTES);
    const text = decodePtx(bytes);
    const { tree, diagnostics } = parsePtx(text, { file });
    if (diagnostics.length > 0) return { status: ExitStatus.failed, changed: false, diagnostics, text };
    const formatted = printPtx(tree);
    const changed = formatted !== text;
    if (changed && flags.write) writeUserFile(path, hasCrlf(bytes) ? formatted.replaceAll("\n", "\r\n") : formatted);
    return { status: changed && flags.check ? ExitStatus.failed : ExitStatus.fine, changed, diagnostics, formatted };
  } catch (error) {
    const status = exitStatusOf(error);
    const message = (error as Error).message.replace(`${path}: `, "");
    return {
      status,
      changed: false,
      diagnostics: [{ severity: "error", kind: "input", message, file, line: 0, column: 0 }],
    };
  }
}

function hasCrlf(bytes: Uint8Array): boolean {
  return bytes.includes("\r".charCodeAt(0));
}
