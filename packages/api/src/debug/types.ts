// Everything that a debug session takes and gives is plain data, which survives `structuredClone`.
// A mask has bit n set for lane n, and is never negative.

import type {
  BarrierSnapshot,
  CudaErrorCode,
  MemoryAccess,
  MemorySpace,
  MemoryVariable,
  PathSnapshot,
} from "@ptxkit/backend";
import type { Diagnostic, Dim3, PtxType, SourcePosition } from "@ptxkit/parser";

/** A block or a thread: its number with x fastest, or its coordinates. Those left out are 0. */
export type IndexLike = number | readonly number[] | Partial<Dim3>;

/** Whose registers, stack or memory to show. What is left out is that of the instruction that runs next. */
export interface Focus {
  readonly block?: IndexLike;
  /** Stands for its first lane that has not exited. */
  readonly warp?: number;
  readonly thread?: IndexLike;
}

export interface CodeLocation {
  readonly line: number;
  readonly column: number;
  readonly source?: SourcePosition;
  readonly function: string;
  /** The instruction as written. */
  readonly text: string;
}

/** One warp at one instruction. */
export interface Step extends CodeLocation {
  /** How many steps come before it. */
  readonly index: number;
  readonly block: Dim3;
  readonly warp: number;
  /** The lanes that stand there. */
  readonly mask: number;
  /** Those among them that the guard leaves on. */
  readonly active: number;
}

export type StopReason = "start" | "step" | "budget" | "breakpoint" | "watch" | "finding" | "fault" | "finished";

export interface Stop {
  readonly reason: StopReason;
  /** The warp instructions run so far. */
  readonly steps: number;
  /** What runs next; after a fault, what caused it. Absent once the launch has finished. */
  readonly next?: Step;
  /** The id of the breakpoint that `next` has reached. */
  readonly breakpoint?: number;
  readonly watch?: WatchHit;
  /** The fault, or what the checks found in the last step. */
  readonly diagnostics: readonly Diagnostic[];
  readonly error?: { readonly code: CudaErrorCode; readonly message: string };
}

/**
 * Where a run ends, if nothing stops it before. All but "end" follow one warp while the others take their turns:
 * to its next "instruction", to the next that is not in a callee ("over"), "out" of its function, or to another
 * "source-line".
 */
export type Goal = "end" | "instruction" | "over" | "out" | "source-line";

export interface RunOptions {
  readonly until?: Goal;
  /** The warp to follow. */
  readonly focus?: Focus;
  /** The most steps to take. A run that uses them up stops with "budget", and `resume` carries it on. */
  readonly budget?: number;
}

/** Give one of `line`, `sourceLine` and `label`. */
export interface BreakpointRequest extends Focus {
  /** A PTX line. One without an instruction stands for the next that has one. */
  readonly line?: number;
  readonly sourceLine?: number;
  /** With `sourceLine`: the file's name, or the end of its path. */
  readonly sourceFile?: string;
  /** A label, or the name of a function. */
  readonly label?: string;
}

export interface Breakpoint extends BreakpointRequest {
  readonly id: number;
  /** The PTX lines that it stops at. */
  readonly lines: readonly number[];
}

export interface Variable extends MemoryVariable {
  /** As in the C++ source, where that is known and no other has it; else `name`. */
  readonly shortName: string;
  /**
   * What its elements seem to be. Compilers declare every array as bytes, so for those and for buffers it is the type
   * that all of the kernel's loads and stores in that space have, or else "b32".
   */
  readonly elementType: PtxType;
}

/** Give a `variable` or an `address`. The focus says whose shared or local memory is meant. */
export interface MemoryRange extends Focus {
  /** The `name`, `shortName` or `parameter` of one of `variables()`. */
  readonly variable?: string;
  readonly address?: bigint | number;
  /** Of `address`; "global" unless given. */
  readonly space?: MemorySpace;
  readonly byteOffset?: number;
  /** Else the rest of the variable, or four bytes. */
  readonly byteLength?: number;
}

/** Here the focus is a condition: only accesses by that block, warp or thread count. */
export interface WatchRequest extends MemoryRange {
  /** "write" unless given. An atomic is both. */
  readonly on?: "write" | "read" | "access";
}

export interface Watch extends WatchRequest {
  readonly id: number;
  readonly on: "write" | "read" | "access";
  readonly space: MemorySpace;
  readonly address: bigint;
  readonly byteLength: number;
}

export interface WatchHit {
  readonly id: number;
  /** The access of the last step, narrowed to the lanes that touched the watched bytes. */
  readonly access: Access;
}

export interface RegisterValues {
  /** Such as "%r1", or "%v.x" for an element of a vector. The `.param` variables of calls are here too. */
  readonly name: string;
  readonly declaredType: PtxType;
  /** What `values` shows: the declared type or, for `.b32` and its like, the one that instructions use it as. */
  readonly type: PtxType;
  /** These have an element for each of the 32 lanes. */
  readonly bits: readonly bigint[];
  readonly values: readonly string[];
  readonly hex: readonly string[];
  /** Where the register holds pointers into buffers or variables: such as "arg2+16", or "" for a lane that does not. */
  readonly pointers?: readonly string[];
  /** The lanes that are not in this call, or still hold the pattern of fresh memory. A predicate has no such pattern. */
  readonly unset: number;
}

export interface RegisterChange extends RegisterValues {
  /** The lanes that were written, and those among them whose value is now another. */
  readonly written: number;
  readonly changed: number;
  readonly previousValues: readonly string[];
}

export interface Access extends MemoryAccess {
  /** The type that the instruction moves. */
  readonly type: PtxType;
  /** For each lane, such as "tile+64"; "" for one that takes no part. */
  readonly places: readonly string[];
}

export interface StepEffects extends Step {
  readonly registers: readonly RegisterChange[];
  readonly accesses: readonly Access[];
  /** What it printed. */
  readonly output: string;
}

export interface PathState extends CodeLocation, Omit<PathSnapshot, "instruction"> {}

export interface WarpState {
  readonly warp: number;
  /** The lanes that have a thread, and those among them that have not exited. */
  readonly lanes: number;
  readonly live: number;
  /** The barrier that it waits at. */
  readonly barrier?: number;
  /** In the order in which they would run. None once the warp has finished. */
  readonly paths: readonly PathState[];
}

export interface BlockState {
  readonly block: Dim3;
  readonly warps: readonly WarpState[];
  readonly barriers: readonly BarrierSnapshot[];
}

export interface Transaction {
  readonly address: bigint;
  readonly byteLength: number;
  readonly lanes: number;
  readonly bytesUsed: number;
}

export interface BankPass {
  readonly lanes: number;
  /** A conflict made it necessary. */
  readonly isReplay: boolean;
}

/** How a device model serves an access. Local, constant and parameter accesses have neither list. */
export interface AccessCost {
  readonly arch: string;
  /** For global memory. */
  readonly transactions: readonly Transaction[];
  /** For shared memory. */
  readonly passes: readonly BankPass[];
  readonly bankCount: number;
  /** For shared memory, the bank of each lane's first word; -1 for a lane that takes no part. */
  readonly banks: readonly number[];
}

/** A line, or the first and the last of several. */
export type LineRange = number | readonly [number, number];

/** A step passes if it meets all that is given. */
export interface TraceFilter extends Focus {
  readonly lines?: readonly LineRange[];
  readonly sourceLines?: readonly LineRange[];
  readonly sourceFile?: string;
  /** The most steps to take, whether they pass or not. */
  readonly budget?: number;
}
