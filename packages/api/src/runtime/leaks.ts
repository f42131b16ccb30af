import { CudaException } from "@ptxkit/backend";
import { type Diagnostic, formatDiagnostic } from "@ptxkit/parser";
import { countOf } from "../validation.ts";

interface Site {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

const NOWHERE: Site = { file: "<unknown>", line: 0, column: 0 };
const LISTED_SITES = 10;

/** The place that called `callee`, where the engine can tell. */
function callerOf(callee: (...args: never[]) => unknown): Site {
  const trace: { stack?: string } = {};
  Error.captureStackTrace?.(trace, callee);
  const [, file, line, column] = trace.stack?.match(/(?:\(|@|at (?![^\n]*\())([^\n]+):(\d+):(\d+)\)?$/m) ?? [];
  return file ? { file, line: Number(line), column: Number(column) } : NOWHERE;
}

/** The buffers that a caller has made and not disposed. It keeps them from being collected. */
export class Leaks {
  readonly #live = new Map<object, { readonly site: Site; readonly byteLength: number }>();

  add(key: object, byteLength: number, callee: (...args: never[]) => unknown): void {
    this.#live.set(key, { site: callerOf(callee), byteLength });
  }

  delete(key: object): void {
    this.#live.delete(key);
  }

  /** Throws if anything is left, here or among the sizes of the blocks that kernels took from `malloc`. */
  report(mallocBlocks: readonly number[]): void {
    const bySite = new Map<string, { readonly site: Site; readonly sizes: number[] }>();
    for (const { site, byteLength } of this.#live.values()) {
      const key = JSON.stringify(site);
      bySite.set(key, bySite.get(key) ?? { site, sizes: [] });
      bySite.get(key)?.sizes.push(byteLength);
    }
    this.#live.clear();

    const diagnostics = [...bySite.values()].map(({ site, sizes }) => leak(site, sizes, "buffer", "dispose()"));
    if (mallocBlocks.length > 0)
      diagnostics.push(leak({ ...NOWHERE, file: "<malloc>" }, mallocBlocks, "block", "free()"));
    if (diagnostics.length === 0) return;
    const listed = diagnostics.slice(0, LISTED_SITES).map((diagnostic) => formatDiagnostic(diagnostic));
    const message = ["the context was disposed with memory that was never freed", ...listed].join("\n");
    throw new CudaException("CUDA_ERROR_CHECK_FAILED", message, { diagnostics });
  }
}

function leak(site: Site, sizes: readonly number[], noun: string, remedy: string): Diagnostic {
  const bytes = sizes.reduce((total, size) => total + size, 0);
  const message = `leak of ${countOf(bytes, "byte")} in ${countOf(sizes.length, noun)}\n  help: call ${remedy} on each`;
  return { severity: "error", kind: "memory", message, ...site, count: sizes.length };
}
