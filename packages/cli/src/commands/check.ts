import { findUnsupported } from "@ptxkit/api/backends/index.ts";
import { DataError } from "@ptxkit/api/data/data-error.ts";
import { checkLimits, checkTarget } from "@ptxkit/api/jit/limits.ts";
import { CudaException, DEFAULT_DEVICE_MODEL, type DeviceModel, deviceModel } from "@ptxkit/backend";
import {
  type CheckedModule,
  checkPtx,
  type Diagnostic,
  decodePtx,
  formatDiagnostic,
  PtxInputError,
} from "@ptxkit/parser";
import type { Command } from "commander";
import { ExitStatus, exitStatusOf } from "../failure.ts";
import { addCompileOptions, type CompileFlags, jsonOption } from "../options.ts";
import { print, printJson, printNote } from "../output.ts";
import { readKernelFile } from "../ptx-file.ts";

interface CheckFlags extends CompileFlags {
  readonly arch?: string;
  readonly json?: boolean;
}

interface Checked {
  readonly status: number;
  readonly diagnostics: readonly Diagnostic[];
  readonly text?: string;
}

export function configure(command: Command): void {
  command
    .argument("<files...>", "PTX, or .cu files to compile")
    .option("--arch <sm_NN>", "also require that it fits this device model")
    .addOption(jsonOption());
  addCompileOptions(command).action(check);
}

async function check(files: readonly string[], flags: CheckFlags): Promise<void> {
  const model = flags.arch === undefined ? undefined : deviceModel(flags.arch);
  const reports = [];
  let worst: number = ExitStatus.fine;
  for (const file of files) {
    const { status, diagnostics, text } = await checkFile(file, flags, model);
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
async function checkFile(path: string, flags: CheckFlags, model: DeviceModel | undefined): Promise<Checked> {
  try {
    const { file, image } = await readKernelFile(path, flags);
    const text = decodePtx(image);
    const checked = checkPtx(text, { file });
    const diagnostics = [...checked.diagnostics, ...(checked.module ? checkFit(checked.module, model) : [])];
    const hasError = diagnostics.some(({ severity }) => severity === "error");
    return { status: hasError ? ExitStatus.failed : ExitStatus.fine, diagnostics, text };
  } catch (error) {
    if (!(error instanceof DataError || error instanceof PtxInputError || error instanceof CudaException)) throw error;
    const message = error.message.replace(`${path}: `, "");
    return {
      status: exitStatusOf(error),
      diagnostics: [{ severity: "error", kind: "input", message, file: path, line: 0, column: 0 }],
    };
  }
}

function checkFit(module: CheckedModule, model: DeviceModel | undefined): Diagnostic[] {
  const errors = [
    ...(model ? checkTarget(module, model) : []),
    ...checkLimits(module, model ?? DEFAULT_DEVICE_MODEL, model !== undefined),
  ];
  return errors.length > 0 ? errors : findUnsupported(module);
}
