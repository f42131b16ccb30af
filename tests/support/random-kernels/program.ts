// A random kernel as a tree. Whatever statements are removed from it or lifted out of a branch or loop, it stays well
// defined and free of races, which is what lets it shrink.

export type Statement =
  /** Straight-line PTX. */
  | { readonly kind: "lines"; readonly lines: readonly string[] }
  /** `test` sets the predicate `flag`. */
  | { readonly kind: "if"; readonly test: readonly string[]; readonly arms: readonly [Block, Block] }
  /** `count` is a PTX value, of which two bits count. The loop ends early if `leave` sets `flag`. */
  | {
      readonly kind: "loop";
      readonly count: string;
      readonly leave?: readonly string[];
      readonly arms: readonly [Block];
    };

export type Block = readonly Statement[];

export interface RandomKernel {
  /** The name of its entry. */
  readonly name: string;
  readonly grid: number;
  readonly block: number;
  readonly body: Block;
}

/** The registers that statements compute with, by their bits. */
export const REGISTERS: Readonly<Record<number, readonly string[]>> = {
  1: ["p0", "p1", "p2"],
  16: ["h0", "h1", "h2"],
  32: ["r0", "r1", "r2", "r3", "r4", "r5"],
  64: ["d0", "d1", "d2"],
};

export const MAX_THREADS = 256;
export const MAX_DEPTH = 4;
/** How many slots each column of the input has. */
export const INPUT_ROWS = 2 * MAX_THREADS;
/** Bytes of local memory for each thread, and of global memory that only it touches. */
export const PRIVATE_BYTES = 32;
/** Each thread's part of the output: its private bytes, then its checksum. */
export const THREAD_OUTPUT_BYTES = PRIVATE_BYTES + 16;
/** The output starts with words that all threads update atomically. */
export const COUNTER_BYTES = 64;
