export enum MbarrierAction {
  initialize,
  invalidate,
  arrive,
  arriveAndDrop,
  /** The arrival of `cp.async.mbarrier.arrive`, which stands for the thread's earlier copies. */
  arriveAfterCopies,
  /** Only changes the count of bytes that the phase waits for. */
  transact,
}

// An mbarrier is 64 bits: the pending arrivals, the expected ones, the pending bytes (signed), and the phase's parity.
export const MBARRIER_COUNT_BITS = 20;
export const MBARRIER_BYTES_BITS = 21;

/** The kinds of asynchronous work, each with commit groups of its own. */
export enum AsyncGroup {
  copy,
  bulk,
  matrix,
}

/** The functions of the device run-time that the host provides. */
export enum SystemCall {
  vprintf,
  assertFail,
  malloc,
  free,
}
