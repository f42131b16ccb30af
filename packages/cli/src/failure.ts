import { ENVIRONMENT_CODES } from "@ptxkit/api/cases/outcome.ts";
import { DataError } from "@ptxkit/api/data/data-error.ts";
import { CudaException } from "@ptxkit/backend";
import { CommanderError } from "commander";
import { printError, printJson } from "./output.ts";

export const ExitStatus = { fine: 0, failed: 1, wrongCall: 2, lacking: 3, interrupted: 130 } as const;

/** A wrong call: the message says what to change. */
export class UsageError extends Error {}

const WRONG_CALL_CODES = ["CUDA_ERROR_INVALID_VALUE", "CUDA_ERROR_NOT_FOUND"];

export function exitStatusOfCode(code: string): number {
  if (ENVIRONMENT_CODES.has(code)) return ExitStatus.lacking;
  return WRONG_CALL_CODES.includes(code) ? ExitStatus.wrongCall : ExitStatus.failed;
}

/** Reports what ended a command, and sets the exit status. Anything unforeseen keeps its stack. */
export function reportFailure(error: unknown, asJson: boolean): void {
  if (error instanceof CommanderError) {
    // Commander has printed its message already.
    process.exitCode = error.exitCode === 0 ? ExitStatus.fine : ExitStatus.wrongCall;
    if (asJson && error.exitCode !== 0) printJson({ ok: false, error: { message: error.message } });
    return;
  }
  if (error instanceof CudaException) {
    const { code, message, diagnostics } = error;
    process.exitCode = exitStatusOfCode(code);
    printError(`${code}: ${message}`);
    if (asJson) printJson({ ok: false, error: { code, message }, diagnostics });
    return;
  }
  const isInterruption = error instanceof Error && error.name === "AbortError";
  if (!(error instanceof UsageError || error instanceof DataError || isInterruption)) throw error;
  const message = isInterruption ? "interrupted" : error.message;
  process.exitCode = isInterruption ? ExitStatus.interrupted : ExitStatus.wrongCall;
  printError(message);
  if (asJson) printJson({ ok: false, error: { message } });
}
