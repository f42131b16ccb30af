// Stacks start as large as the kernel needs without recursion or `alloca`, and double when the interpreter asks.

import { alignUp } from "@ptxkit/backend";
import { PLANE_BYTES, WARP_SIZE, Warp, Worker } from "../abi/index.ts";
import type { Cluster } from "./cluster.ts";
import type { ThreadState } from "./thread-state.ts";

/** For each thread, the registers of all the calls in progress. */
export const MAX_REGISTER_STACK_BYTES = 512 * 1024;

function nextSize(current: number, needed: number, limit: number): number | undefined {
  return needed > limit ? undefined : Math.min(limit, alignUp(Math.max(needed, 2 * current), PLANE_BYTES));
}

export function growStack({ heap, worker }: ThreadState, cluster: Cluster, needed: number): boolean {
  const warp = heap.get(worker, Worker.warp);
  const current = heap.get(warp, Warp.stackBytes);
  const size = nextSize(current, needed, WARP_SIZE * MAX_REGISTER_STACK_BYTES);
  if (size === undefined) return false;
  cluster.grow(warp + Warp.stack, 1, current, size);
  heap.set(warp, Warp.stackBytes, size);
  return true;
}

export function growLocalMemory({ heap, worker, program }: ThreadState, cluster: Cluster, needed: number): boolean {
  const warp = heap.get(worker, Worker.warp);
  const current = heap.get(warp, Warp.localStride);
  const size = nextSize(current, needed, program.kernel.model.maxLocalBytesPerThread);
  if (size === undefined) return false;
  cluster.grow(warp + Warp.localMemory, WARP_SIZE, current, size);
  heap.set(warp, Warp.localStride, size);
  return true;
}
