import { type ContextOptions, CudaException, createContext, type LaunchConfig } from "@ptxkit/api";
import * as assert from "uvu/assert";

export interface Options extends ContextOptions, Partial<LaunchConfig> {
  words?: number;
}

function observe(ptx: string, { grid = 1, block = 32, sharedBytes, words = 1024, ...options }: Options) {
  const context = createContext({ backend: "emulator", ...options });
  const out = context.upload(Uint32Array.from({ length: words }, (_, index) => Math.imul(index, 0x9e3779b1)));
  try {
    const kernel = context.loadModule(ptx).getFunction("k");
    const { engine, engineReason } = kernel.launch({ grid, block, sharedBytes }, [out]);
    return { engine, engineReason, seen: { words: [...out.read(Uint32Array)] } };
  } catch (error) {
    if (!(error instanceof CudaException) || !error.fatal) throw error;
    const { code, message, diagnostics } = error;
    return { code, seen: { words: [...out.read(Uint32Array)], code, message, diagnostics } };
  } finally {
    context.dispose();
  }
}

/** Runs a kernel `k(out)` on both engines, asserts that memory and any report are the same, and says how it went. */
export function compare(ptx: string, options: Options = {}) {
  const interpreted = observe(ptx, { ...options, engine: "interpreter" });
  const compiled = observe(ptx, { ...options, engine: "compiled" });
  assert.equal(compiled.seen, interpreted.seen);
  return compiled;
}
