// A launch that runs one instruction at a time and shows its state: what a backend offers a debugger.
// It only goes forward. A mask has bit n set for lane n, and is never negative.

import type { CheckedFunction, Diagnostic, Dim3, Instruction, PtxType, Register } from "@ptxkit/parser";
import type { Resource } from "./backend.ts";
import type { CudaException } from "./errors.ts";
import type { LaunchProfile } from "./profile.ts";

export type MemorySpace = "global" | "const" | "shared" | "local" | "param";

/** A warp about to run an instruction. Blocks are numbered through the grid, x fastest. */
export interface Turn {
  readonly block: number;
  readonly warp: number;
  /** An index into `SteppedLaunch.instructions`. */
  readonly instruction: number;
  /** The lanes that stand there. */
  readonly mask: number;
  /** Those among them that the guard leaves on. */
  readonly active: number;
  /** Greater in a callee than in its caller. */
  readonly frame: number;
}

export interface RegisterBits {
  readonly register: Register;
  readonly element: number;
  /** For each lane. A predicate is 0n or 1n. */
  readonly bits: readonly bigint[];
}

export interface RegisterWrite extends RegisterBits {
  readonly before: readonly bigint[];
}

export interface MemoryAccess {
  readonly kind: "read" | "write" | "atomic";
  readonly space: MemorySpace;
  /** The bytes that each lane moves. */
  readonly size: number;
  readonly lanes: number;
  /** For each lane, its address in `space`; 0n for one that takes no part. */
  readonly addresses: readonly bigint[];
  /** The instruction asks not to be cached in L1. */
  readonly bypassesL1: boolean;
  /** What each lane's address held before the step and after it: `size` bytes for each of the 32 lanes. */
  readonly before: Uint8Array;
  readonly after: Uint8Array;
}

export interface PathSnapshot {
  readonly mask: number;
  readonly instruction: number;
  /**
   * "running" goes next in the launch, and "ready" when its warp next has a turn. "waiting" stands behind another path
   * of its warp, "meeting" at a collective instruction for other lanes, and "barrier" at a barrier.
   */
  readonly state: "running" | "ready" | "waiting" | "meeting" | "barrier";
}

export interface WarpSnapshot {
  readonly warp: number;
  /** The lanes that exist and have not exited. */
  readonly live: number;
  /** The barrier that it waits at. */
  readonly barrier?: number;
  /** In the order in which they would run. */
  readonly paths: readonly PathSnapshot[];
}

export interface BarrierSnapshot {
  readonly id: number;
  readonly arrivedWarps: number;
  readonly expectedWarps: number;
}

export interface BlockSnapshot {
  readonly warps: readonly WarpSnapshot[];
  /** Those that some warp has reached. */
  readonly barriers: readonly BarrierSnapshot[];
}

/** A buffer, or a variable of any space. */
export interface MemoryVariable {
  /** As in the PTX. The buffer that the third argument points at is "arg2". */
  readonly name: string;
  /** For a buffer, the parameter that points at it. */
  readonly parameter?: string;
  readonly space: MemorySpace;
  /** As declared; a buffer has none. */
  readonly type?: PtxType;
  readonly address: bigint;
  readonly byteLength: number;
}

export interface WatchedRange {
  readonly space: MemorySpace;
  readonly address: bigint;
  readonly byteLength: number;
  /** An atomic is both a read and a write. */
  readonly on: "write" | "read" | "access";
}

/** A thread of a resident block, both numbered with x fastest. */
export interface ThreadNumber {
  readonly block: number;
  readonly thread: number;
}

export interface SteppedLaunch extends Resource {
  readonly grid: Dim3;
  readonly block: Dim3;
  /** Every instruction that the kernel can reach, function by function. */
  readonly instructions: readonly { readonly instruction: Instruction; readonly owner: CheckedFunction }[];
  /** The warp instructions run so far. */
  readonly steps: number;
  /** What runs next; after a fault, what caused it. Absent once the launch has finished. */
  readonly next: Turn | undefined;
  readonly fault: CudaException | undefined;
  /** Grows as the checks find things. */
  readonly findings: readonly Diagnostic[];

  /** Runs `next`, and keeps what it did. */
  step(): void;
  /**
   * Runs this many instructions as fast as it can, but not past the end nor into one of `stops`.
   * False if it is certain that none of them touched what is `watched`.
   */
  skip(count: number, stops: Iterable<number>, watched: readonly WatchedRange[]): boolean;
  /** What the last `step` did. An instruction that has to wait has written nothing yet. */
  writtenRegisters(): RegisterWrite[];
  accesses(): MemoryAccess[];

  /** The blocks that have started and not finished, and the one that ran last. */
  residentBlocks(): number[];
  inspectBlock(block: number): BlockSnapshot;
  /** The instruction that a thread stands at, then the call that led there, and so on. Empty once it has exited. */
  callStack(thread: ThreadNumber): number[];
  /** All lanes of a thread's warp, in the frame that lies `depth` calls out from the thread's own, and those that have it. */
  registers(thread: ThreadNumber, depth: number): { readonly lanes: number; readonly values: RegisterBits[] };
  variables(thread: ThreadNumber): MemoryVariable[];
  /** Memory as a thread sees it. Undefined if the bytes do not all exist. */
  read(thread: ThreadNumber, space: MemorySpace, address: bigint, byteLength: number): Uint8Array | undefined;
  /** The counts so far, where the request asked for a profile. */
  profiles(): LaunchProfile[];
}
