import { type ContextOptions, CudaException, createContext } from "@ptxkit/api";
import * as assert from "uvu/assert";

/** The line of a module from `kernel` on which its body starts. */
export const BODY_LINE = 8;

/** A kernel `k(out)` with registers to spare, `%t` set to its thread's index, and `%mine` to its word of `out`. */
export function kernel(body: string, { target = "sm_90", declarations = "" } = {}): string {
  return `.version 8.0
.target ${target}
.address_size 64 ${declarations.replaceAll("\n", " ")}
.entry k(.param .u64 out) {
  .reg .pred %p<8>; .reg .b32 %r<16>, %t; .reg .b64 %d<8>, %out, %mine;
  ld.param.u64 %out, [out]; mov.u32 %t, %tid.x;
  mad.wide.u32 %mine, %t, 4, %out;
${body.replace(/^\n/, "")}
}`;
}

interface RunOptions extends ContextOptions {
  grid?: number;
  block?: number;
  words?: number;
  cooperative?: boolean;
}

/** Runs a kernel from `kernel` on a zeroed buffer, and gives its words. */
export function run(ptx: string, { grid = 1, block = 32, words = block, cooperative, ...options }: RunOptions = {}) {
  const context = createContext({ backend: "emulator", ...options });
  const out = new Uint32Array(words);
  try {
    context.loadModule(ptx).getFunction("k").launch({ grid, block, cooperative }, [out]);
  } finally {
    context.dispose();
  }
  return [...out];
}

export function failure(action: () => unknown): CudaException {
  try {
    action();
  } catch (error) {
    if (error instanceof CudaException) return error;
    throw error;
  }
  return assert.unreachable("nothing was thrown") as never;
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
