// What the command and the child process that runs its `cuda` cases say to each other.

import type { ContextOptions } from "@ptxkit/api";
import type { Case } from "@ptxkit/api/cases/format.ts";
import type { Conditions } from "@ptxkit/api/cases/judge.ts";
import type { Outcome } from "@ptxkit/api/cases/outcome.ts";
import { DataError } from "@ptxkit/api/data/data-error.ts";
import { type CudaErrorCode, CudaException } from "@ptxkit/backend";

export interface Exchanges {
  open: {
    request: { readonly kind: "open"; readonly options: ContextOptions };
    reply: { readonly conditions: Conditions; readonly deviceName: string };
  };
  run: {
    request: { readonly kind: "run"; readonly testCase: Case; readonly caseFile: string };
    reply: { readonly outcome: Outcome; readonly lost: boolean };
  };
}

export type Request = Exchanges[keyof Exchanges]["request"];

/** An error loses its class on the way, so it travels as data. One without a code is a DataError. */
export interface Failure {
  readonly failure: { readonly code?: CudaErrorCode; readonly message: string };
}

export function toFailure(error: unknown): Failure {
  if (error instanceof DataError) return { failure: { message: error.message } };
  if (error instanceof CudaException) return { failure: { code: error.code, message: error.message } };
  throw error;
}

export function fromFailure({ failure: { code, message } }: Failure): Error {
  return code ? new CudaException(code, message) : new DataError(message);
}
