/** Why a primitive, a path, a warp or a block stopped running. */
export enum Status {
  /** Nothing stopped: on to the next operation. */
  running,
  /** The path has been parked, and another of the warp may run. */
  parked,
  /** The operation cannot complete yet. The warp yields, and runs it again on its next turn. */
  retry,
  /** Gave up its turn while polling. */
  spinning,
  /** Cannot go on until another thread does something. */
  waiting,
  finished,
  /** Out of fuel, or stopped by an observer. Running it again continues exactly there. */
  paused,
  faulted,
}

export enum PathState {
  ready,
  /** Has spun for long enough that the warp's other paths go first. */
  deferred,
  /** At a collective operation, waiting for the other lanes that it names. */
  meeting,
}

export enum WarpState {
  ready,
  atBarrier,
  finished,
}

export enum FaultKind {
  none,
  outOfBounds,
  misaligned,
  readOnly,
  trap,
  stackOverflow,
  badCallTarget,
  badPrototype,
  overBudget,
  badBranchIndex,
  badBarrier,
  badImage,
  outsideSurface,
  misalignedInSurface,
  /** The host has the error, which it raised in a call from the interpreter. */
  host,
}

/** How often a path spins with no lane leaving before the other paths of its warp go first. */
export const PATH_PATIENCE = 4;

// A spinning block gives way to another after this many rounds that change no memory, or this many of any kind.
export const IDLE_BLOCK_PATIENCE = 16;
export const BUSY_BLOCK_PATIENCE = 1024;

// A block may fill or copy this much in bulk, and this much more for each of its `maxSteps`.
export const BULK_BYTES_PER_BLOCK = 2 ** 30;
export const BULK_BYTES_PER_STEP = 1024;
/** Less than this at once takes no longer than some ordinary instructions do. */
export const FREE_BULK_BYTES = 4096;
/** What takes about as long as one lane's call of the host. */
export const HOST_CALL_BYTES = 16 * 1024;

// An operand is the byte offset of a plane in the frame or, with this bit, in the worker's pool.
export const OPERAND_IN_POOL = 1;
export const GUARD_PRESENT = 2;
export const GUARD_NEGATED = 4;

/** A call passes its return address and the caller's frame ahead of its arguments. */
export const LINK_WORDS = 2;
