import { CHECK_KINDS, type CheckKind } from "@ptxkit/backend";
import type { Diagnostic } from "@ptxkit/parser";
import type { DataArray } from "../data/elements.ts";

/** What running a case gave. Plain data, so that another process can send it. */
export interface Outcome {
  /** The buffers named in `expect`. Empty after an error. */
  readonly buffers: ReadonlyMap<string, DataArray>;
  /** Those of them that hold what they held before the first launch. */
  readonly unchanged: readonly string[];
  /** For the `uninitialized` ones, how many elements still hold the emulator's pattern for fresh memory. */
  readonly untouched?: ReadonlyMap<string, number>;
  readonly stdout: string;
  /** The findings and warnings of the launches, and those of the error. */
  readonly diagnostics: readonly Diagnostic[];
  readonly launches: readonly LaunchSummary[];
  /** The profiler's totals over all launches, if the case bounds any and the backend counts. */
  readonly counters?: ReadonlyMap<string, number>;
  readonly error?: CaseError;
}

export interface LaunchSummary {
  readonly entry: string;
  readonly wallTimeMs: number;
  readonly engine: string;
}

export interface CaseError {
  readonly code: string;
  readonly message: string;
  /** For PTX that did not load, the line of its first error. */
  readonly line?: number;
}

/** These say that the machine lacks something, and nothing about a case. */
export const ENVIRONMENT_CODES: ReadonlySet<string> = new Set([
  "CUDA_ERROR_NO_DRIVER",
  "CUDA_ERROR_NO_DEVICE",
  "CUDA_ERROR_INVALID_DEVICE",
  "CUDA_ERROR_STUB_LIBRARY",
  "CUDA_ERROR_DEVICE_UNAVAILABLE",
  "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH",
  "CUDA_ERROR_JIT_COMPILER_NOT_FOUND",
]);

const MEMORY_FAULTS = [
  "CUDA_ERROR_ILLEGAL_ADDRESS",
  "CUDA_ERROR_MISALIGNED_ADDRESS",
  "CUDA_ERROR_INVALID_ADDRESS_SPACE",
];

export function failedOutcome(error: CaseError): Outcome {
  return { buffers: new Map(), unchanged: [], stdout: "", diagnostics: [], launches: [], error };
}

export function findingKindOf(diagnostic: Diagnostic): CheckKind | undefined {
  return diagnostic.kind === "deadlock" ? "sync" : CHECK_KINDS.find((kind) => kind === diagnostic.kind);
}

/** The kind of defect that ended the run, if one did: a fault is `memory`, and a deadlock `sync`. */
export function fatalFinding({ error, diagnostics }: Outcome): CheckKind | undefined {
  if (!error) return undefined;
  if (MEMORY_FAULTS.includes(error.code)) return "memory";
  return diagnostics.some((diagnostic) => findingKindOf(diagnostic) === "sync") ? "sync" : undefined;
}

export function findingsOf(outcome: Outcome, enabled: readonly CheckKind[]): CheckKind[] {
  const found = new Set([...outcome.diagnostics.map(findingKindOf), fatalFinding(outcome)]);
  return CHECK_KINDS.filter((kind) => found.has(kind) && enabled.includes(kind));
}
