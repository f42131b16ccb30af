import { ENVIRONMENT_CODES } from "@ptxkit/api/cases/outcome.ts";
import { DataError } from "@ptxkit/api/data/data-error.ts";
import { CudaException } from "@ptxkit/backend";
import { PtxInputError } from "@ptxkit/parser";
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

/** Throws anything unforeseen again, so that it keeps its stack. */
export function exitStatusOf(error: unknown): number {
  if (error instanceof CudaException) return exitStatusOfCode(error.code);
  if (error instanceof PtxInputError) return ExitStatus.failed;
  if (error instanceof UsageError || error instanceof DataError) return ExitStatus.wrongCall;
  if (error instanceof CommanderError) return error.exitCode === 0 ? ExitStatus.fine : ExitStatus.wrongCall;
  if (error instanceof Error && error.name === "AbortError") return ExitStatus.interrupted;
  throw error;
}

/** Reports what ended a command, and sets the exit status. */
export function reportFailure(error: Error, asJson: boolean): void {
  const status = exitStatusOf(error);
  process.exitCode = status;
  if (status === ExitStatus.fine) return;
  const { code, diagnostics } = error instanceof CudaException ? error : { code: undefined, diagnostics: undefined };
  const message = status === ExitStatus.interrupted ? "interrupted" : error.message;
  // Commander has printed its own message already.
  if (!(error instanceof CommanderError)) printError(code ? `${code}: ${message}` : message);
  if (asJson) printJson({ ok: false, error: { code, message }, diagnostics });
}
