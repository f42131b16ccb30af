import type { DeviceModel } from "@ptxkit/backend";
import type { Dim3 } from "@ptxkit/parser";
import type { Heap, Span } from "./heap.ts";
import type { Interpreter } from "./interpreter.ts";
import type { BlockLayout } from "./launch-state.ts";

/** Where one thread's part of a launch lies in memory. Plain data, which can be sent to another thread. */
export interface ThreadLayout {
  readonly program: { readonly stackBytes: number; readonly kernel: { readonly model: DeviceModel } };
  readonly cluster: Dim3;
  readonly clusterGrid: Dim3;
  readonly warpCount: number;
  readonly blockLayout: BlockLayout;
  readonly launch: number;
  readonly worker: number;
}

/** What any thread of the host needs to run blocks. Only the thread that made the launch has the rest of it. */
export interface ThreadState extends ThreadLayout {
  readonly heap: Heap;
  readonly interpreter: Interpreter;
  allocate(byteLength: number): Span;
  release(span: Span): void;
}
