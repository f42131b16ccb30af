import { DataError } from "@ptxkit/api/data/data-error.ts";
import { CudaException } from "@ptxkit/backend";
import { checkPtx, type Diagnostic, decodePtx, formatDiagnostic } from "@ptxkit/parser";
import type { Command } from "commander";
import { ExitStatus, exitStatusOfCode } from "../failure.ts";
import { addCompileOptions, type CompileFlags, jsonOption } from "../options.ts";
import { print, printJson, printNote } from "../output.ts";
import { readKernelFile } from "../ptx-file.ts";

interface CheckFlags extends CompileFlags {
  readonly json?: boolean;
}

interface Checked {
  readonly status: number;
  readonly diagnostics: readonly Diagnostic[];
  readonly text?: string;
}

export function configure(command: Command): void {
  command.argument("<files...>", "PTX, or .cu files to compile").addOption(jsonOption());
  addCompileOptions(command).action(check);
}

async function check(files: readonly string[], flags: CheckFlags): Promise<void> {
  const reports = [];
  let worst: number = ExitStatus.fine;
  for (const file of files) {
    const { status, diagnostics, text } = await checkFile(file, flags);
    const ok = status === ExitStatus.fine;
    worst = Math.max(worst, status);
    reports.push({ file, ok, diagnostics });
    if (flags.json) continue;
    for (const diagnostic of diagnostics) printNote(formatDiagnostic(diagnostic, text));
    if (ok) print(`${file}: ok`);
  }
  if (flags.json) printJson(reports);
  process.exitCode = worst;
}

/** A file that cannot be read or compiled gets a diagnostic too, so that it does not stop the others. */
async function checkFile(path: string, flags: CheckFlags): Promise<Checked> {
  try {
    const { file, image } = await readKernelFile(path, flags);
    const text = decodePtx(image);
    const { module, diagnostics } = checkPtx(text, { file });
    return { status: module ? ExitStatus.fine : ExitStatus.failed, diagnostics, text };
  } catch (error) {
    if (!(error instanceof DataError || error instanceof CudaException)) throw error;
    const message = error.message.replace(`${path}: `, "");
    return {
      status: error instanceof CudaException ? exitStatusOfCode(error.code) : ExitStatus.wrongCall,
      diagnostics: [{ severity: "error", kind: "input", message, file: path, line: 0, column: 0 }],
    };
  }
}
