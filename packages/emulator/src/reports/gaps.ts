import { CudaException, DEFAULT_DEVICE_MODEL } from "@ptxkit/backend";
import type { CheckedFunction, CheckedModule, Diagnostic } from "@ptxkit/parser";
import { KernelScope } from "../lowering/kernel-scope.ts";
import { type Gap, lowerFunction } from "../lowering/lower-function.ts";
import { describeLine } from "./places.ts";

function diagnose(kernel: KernelScope, gaps: readonly Gap[], severity: Diagnostic["severity"]): Diagnostic[] {
  return gaps.map(({ what, position, source }) => ({
    severity,
    kind: "unsupported",
    message: `the emulator does not run ${what}, which kernel ${kernel.entry.name} can reach`,
    file: kernel.module.file,
    line: position.line,
    column: position.column,
    ...(source && { source }),
  }));
}

export function unsupportedError(kernel: KernelScope, gaps: readonly Gap[]): CudaException {
  const diagnostics = diagnose(kernel, gaps, "error");
  const [first] = diagnostics;
  const more = gaps.length > 1 ? ` (and ${gaps.length - 1} more)` : "";
  const message = `${first.file} ${describeLine(first)}: ${first.message}${more}`;
  return new CudaException("CUDA_ERROR_NOT_SUPPORTED", message, { diagnostics });
}

/** A warning for each legal instruction that would stop the launch of one of the module's kernels. */
export function findUnsupported(module: CheckedModule): Diagnostic[] {
  const loaded = { module, model: DEFAULT_DEVICE_MODEL, addressOf: () => 0n };
  const known = new Map<CheckedFunction, Gap[]>();
  const gapsOf = (kernel: KernelScope, source: CheckedFunction): Gap[] => {
    const gaps = known.get(source) ?? [];
    if (!known.has(source)) lowerFunction(kernel, source, gaps);
    known.set(source, gaps);
    return gaps;
  };
  const warningsOf = (entry: CheckedFunction): Diagnostic[] => {
    const kernel = new KernelScope(loaded, entry);
    const gaps = kernel.functions.flatMap((source) => gapsOf(kernel, source));
    return diagnose(kernel, gaps, "warning");
  };
  return module.functions.filter(({ isEntry, body }) => isEntry && body).flatMap(warningsOf);
}
