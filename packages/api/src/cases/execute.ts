import { CudaException, CudaModuleLoadException } from "@ptxkit/backend";
import type { Diagnostic } from "@ptxkit/parser";
import { type DataArray, elementCount, elementSize } from "../data/elements.ts";
import type { CudaContext } from "../index.ts";
import { sameBytes } from "./compare.ts";
import type { CaseFolder } from "./contents.ts";
import type { Case } from "./format.ts";
import { type CaseError, ENVIRONMENT_CODES, failedOutcome, type LaunchSummary, type Outcome } from "./outcome.ts";
import { CaseSetup } from "./setup.ts";

export interface LaunchHooks {
  readonly signal?: AbortSignal;
  readonly onProgress?: (blocksDone: number, blocks: number) => void;
}

/** Runs a case. A device's error is part of the outcome. What kernels print goes to the context's `stdout`. */
export async function executeCase(
  context: CudaContext,
  testCase: Case,
  folder: CaseFolder,
  hooks: LaunchHooks = {},
): Promise<Outcome> {
  const diagnostics: Diagnostic[] = [];
  const launches: LaunchSummary[] = [];
  const counters = testCase.profile && context.backend === "emulator" ? new Map<string, number>() : undefined;
  let setup: CaseSetup | undefined;
  try {
    setup = new CaseSetup(context, testCase, folder);
    const before = readExpected(setup, testCase);
    for (const { kernel, config, args } of setup.launches) {
      const result = await kernel.launchAsync({ ...config, ...hooks, profile: counters !== undefined }, args);
      diagnostics.push(...result.diagnostics);
      launches.push({ entry: kernel.name, wallTimeMs: result.wallTimeMs, engine: result.engine });
      for (const [name, count] of Object.entries<number>(result.profile?.totals ?? {})) {
        counters?.set(name, (counters.get(name) ?? 0) + count);
      }
    }
    setup.copySurfacesBack();
    const buffers = readExpected(setup, testCase);
    const unchanged = [...buffers]
      .filter(([name, { bytes }]) => bytes.length > 0 && sameBytes(bytes, before.get(name)?.bytes ?? bytes))
      .map(([name]) => name);
    const untouched = new Map<string, number>();
    for (const [name, array] of context.backend === "emulator" ? buffers : []) {
      if (testCase.buffers?.get(name)?.uninitialized)
        untouched.set(name, countUntouched(array, before.get(name) ?? array));
    }
    return { buffers, unchanged, untouched, stdout: "", diagnostics, launches, counters };
  } catch (error) {
    hooks.signal?.throwIfAborted();
    if (!(error instanceof CudaException) || ENVIRONMENT_CODES.has(error.code)) throw error;
    return { ...failedOutcome(toCaseError(error)), diagnostics: [...diagnostics, ...error.diagnostics], launches };
  } finally {
    setup?.dispose();
  }
}

function readExpected(setup: CaseSetup, { expect }: Case): Map<string, DataArray> {
  const arrays = new Map<string, DataArray>();
  for (const name of expect?.keys() ?? []) {
    const { type, buffer } = setup.buffer(name);
    arrays.set(name, { type, bytes: buffer.read(Uint8Array) });
  }
  return arrays;
}

/** A narrow element can match the pattern by chance, so those count only when all of them do. */
function countUntouched(after: DataArray, before: DataArray): number {
  const size = elementSize(after.type);
  let count = 0;
  for (let start = 0; start < after.bytes.length; start += size) {
    if (sameBytes(after.bytes, before.bytes, start, start + size)) count++;
  }
  return size >= 4 || count === elementCount(after) ? count : 0;
}

function toCaseError(error: CudaException): CaseError {
  const { code, message } = error;
  if (!(error instanceof CudaModuleLoadException)) return { code, message };
  // Where the driver judged the PTX, its log outranks our own explanation.
  const driverLine = /line (\d+); (?:error|fatal)/.exec(error.errorLog ?? "")?.[1];
  const ownLine = error.diagnostics.find(({ severity }) => severity === "error")?.line;
  return { code, message, line: Number(driverLine ?? ownLine) || undefined };
}
