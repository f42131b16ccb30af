import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { type CudaContext, CudaException } from "@ptxkit/api";
import type { EmulatorBackend } from "../../packages/emulator/src/backend.ts";
import type { Heap } from "../../packages/emulator/src/runtime/heap.ts";
import { kernel } from "../emulator/support.ts";

setFlagsFromString("--expose-gc");
const collectGarbage: () => void = runInNewContext("gc");

export function heapOf(context: CudaContext): Heap {
  return (context.core.backend as EmulatorBackend).machine.heap;
}

export async function liveBytes(context: CudaContext): Promise<{ javascript: number; wasm: number }> {
  // A WeakRef holds its target until the task that made it has ended.
  await setImmediate();
  collectGarbage();
  return { javascript: process.memoryUsage().heapUsed, wasm: heapOf(context).bytes.length };
}

/** Loads a module unlike any before, launches it and disposes of all. Every tenth launch faults. */
export function cycle(context: CudaContext, index: number): void {
  const faults = index % 10 === 0;
  const body = `ld.global.u32 %r1, [g${index}]; st.global.u32 [%mine+${faults ? 4096 : 0}], %r1;`;
  const module = context.loadModule(kernel(body, { declarations: `.global .u32 g${index} = ${index};` }));
  const buffer = context.alloc(128 + (index % 1000));
  try {
    module.getFunction("k").run(1, 32, buffer);
    const [first] = buffer.view(0, 4).read(Uint32Array);
    if (first !== index) throw new Error(`cycle ${index} gave ${first}`);
  } catch (error) {
    if (!faults || !(error instanceof CudaException)) throw error;
  } finally {
    buffer.dispose();
    module.dispose();
  }
}
