// What the threads of one launch agree through, in memory that they share beside the Wasm memory.

/** Consecutive clusters of the grid, by their linear index. */
export interface Range {
  readonly first: number;
  readonly end: number;
}

/** The words of a worker's seat. */
export enum Seat {
  /** A SeatState, or the number of the round that the worker is invited to. */
  state,
  /** Counts slices, as a sign of life. */
  pulse,
  /** While the worker is asking: how many bytes it needs. Afterwards: where they start. */
  loan,
  SIZE,
}

export enum SeatState {
  resting = 0,
  running = -1,
  asking = -2,
}

enum Flag {
  roundIsOver,
  /** Moves whenever a seat does, for the launching thread to wait on. */
  signal,
  SIZE,
}

/** The warp instructions that a thread runs before it looks at the ledger again. */
export const FUEL_BETWEEN_LOOKS = 20_000;

/** A claim takes this part of a thread's fair share of what is left: few claims, yet all threads end together. */
const CLAIMS_PER_SHARE = 16;

export class Ledger {
  private readonly next: BigInt64Array;
  private readonly flags: Int32Array;

  constructor(
    readonly clusterCount: number,
    readonly threads: number,
    readonly buffer = new SharedArrayBuffer(8 + 4 * (Flag.SIZE + threads * Seat.SIZE)),
  ) {
    this.next = new BigInt64Array(buffer, 0, 1);
    this.flags = new Int32Array(buffer, 8, Flag.SIZE);
  }

  seat(index: number): Int32Array {
    return new Int32Array(this.buffer, 8 + 4 * (Flag.SIZE + index * Seat.SIZE), Seat.SIZE);
  }

  get unclaimed(): number {
    return Math.max(0, this.clusterCount - Number(Atomics.load(this.next, 0)));
  }

  /** The lowest clusters that no thread has taken. */
  claim(): Range | undefined {
    const count = Math.ceil(this.unclaimed / (CLAIMS_PER_SHARE * this.threads));
    const first = Number(Atomics.add(this.next, 0, BigInt(count)));
    return first < this.clusterCount ? { first, end: Math.min(first + count, this.clusterCount) } : undefined;
  }

  /** No cluster below `index` will be claimed. */
  skipTo(index: number): void {
    Atomics.store(this.next, 0, BigInt(index));
  }

  get roundIsOver(): boolean {
    return Atomics.load(this.flags, Flag.roundIsOver) !== 0;
  }

  set roundIsOver(value: boolean) {
    Atomics.store(this.flags, Flag.roundIsOver, Number(value));
  }

  get signal(): number {
    return Atomics.load(this.flags, Flag.signal);
  }

  /** Changes a seat's state, and wakes the launching thread. */
  announce(seat: Int32Array, state: SeatState): void {
    Atomics.store(seat, Seat.state, state);
    Atomics.add(this.flags, Flag.signal, 1);
    Atomics.notify(this.flags, Flag.signal);
  }

  /** Returns at once if anything was announced since `signal` was read. True if the time ran out. */
  waitForNews(signal: number, timeoutMs: number): boolean {
    return Atomics.wait(this.flags, Flag.signal, signal, timeoutMs) === "timed-out";
  }
}
