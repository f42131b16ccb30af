// What passes between the launching thread and a worker.

import type { Status } from "../abi/index.ts";
import type { CompiledKernel } from "../compiled/compile.ts";
import type { StepCounts } from "../compiled/engine-choice.ts";
import type { Span } from "../runtime/heap.ts";
import type { ThreadLayout } from "../runtime/thread-state.ts";
import type { Range } from "./ledger.ts";

/** What a launch starts with. A worker keeps the last, as copying and instantiating it takes milliseconds. */
export interface Equipment {
  readonly memory: WebAssembly.Memory;
  readonly interpreter: WebAssembly.Module;
  readonly kernel: CompiledKernel | undefined;
}

/** Sent once for each launch that a worker helps with, after its equipment. */
export interface Job {
  readonly layout: ThreadLayout;
  readonly maxSteps: number;
  readonly ledger: { readonly clusterCount: number; readonly threads: number; readonly buffer: SharedArrayBuffer };
  readonly seat: number;
  /** The first clusters to run, and memory to run them in. */
  readonly range: Range;
  readonly loan: Span;
}

export interface Invitation {
  readonly launchId: number;
  readonly round: number;
  readonly memoryBytes: number;
  /** Clusters from here on need not run, as an earlier one has failed. */
  readonly limit: number;
  readonly job?: Job;
  /** Present when the engine changes: the code for blocks that start from now on, or null for the interpreter. */
  readonly kernel?: CompiledKernel | null;
}

export type Request = Invitation | { readonly equipment: Equipment | null } | { readonly forget: number };

/** The worker's records are left as they were, for the launching thread to explain. */
export interface Failure {
  /** `paused` for a block that has used up its steps, `waiting` for a deadlock. */
  readonly status: Status.faulted | Status.waiting | Status.paused;
  readonly range: Range;
  readonly blocks: readonly number[];
}

/** A worker's account of one round. */
export interface Report {
  readonly blocksDone: number;
  readonly steps: StepCounts;
  readonly hasWork: boolean;
  readonly failure?: Failure;
}

/** The one word that a worker shares with its pool. */
export enum Life {
  starting,
  ready,
  dead,
}

export interface WorkerData {
  readonly port: MessagePort;
  readonly life: Int32Array;
}
