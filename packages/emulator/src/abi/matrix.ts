// The matrix units work on tiles. A tile is one plane: eight lines of 16 bytes, line g in lanes 4g to 4g + 3.
// A line is a piece of a row of A, or of a column of B, so it always runs along k.

import { defineLayout } from "./layout.ts";
import { PLANE_BYTES } from "./warp.ts";

export const TILE_LINES = 8;
export const LINE_BYTES = 16;
/** The most tiles that one `ldmatrix` moves: one line for each lane. */
export const TILES_PER_ACCESS = 4;

/** The types of A and B. The floats come first. */
export enum MatrixElement {
  f16,
  bf16,
  tf32,
  e4m3,
  e5m2,
  s8,
  u8,
  s4,
  u4,
  b1,
}

/** How products join the accumulator. */
export enum Accumulation {
  f32,
  /** Takes and gives f32 values. The result is rounded to odd, so that it can then be rounded to f16. */
  f16,
  wrapping,
  saturating,
  countAnd,
  countXor,
}

/** The most products in one sum. A sparse A picks them from twice as many elements of B. */
const MAX_TERMS = 64;
const MAX_ROWS = 2 * TILE_LINES;

// The hot loops name these offsets in their loads, which only take constants.

// A row of A, unpacked, is three arrays with a word for each term: the values, the exponents (each in both halves of
// its word), and for a sparse A the address of the term of B that each value multiplies.
export const ROW_EXPONENTS = 4 * MAX_TERMS;
export const ROW_PARTNERS = 2 * ROW_EXPONENTS;
export const ROW_BYTES = 3 * ROW_EXPONENTS;

// A term of B, unpacked, is eight columns at one k: the even ones and the odd ones, which lie apart as they do in an
// accumulator's planes, and then their exponents in order.
export const TERM_ODD = 16;
export const TERM_EXPONENTS = 32;
export const TERM_BYTES = 48;

/** The sums of one tile of D. */
export const TileSums = defineLayout({
  /** The first term: of the first row of A, and of B. */
  row: "u32",
  term: "u32",
  /** A multiple of 4. */
  termCount: "u32",
  sparse: "u32",
  accumulation: "u32",
  /** How many bits below the largest exponent a float sum keeps. */
  keptBits: "i32",
  /** The planes of the even and the odd columns. Those of D may be those of C. */
  evenC: "u32",
  oddC: "u32",
  evenD: "u32",
  oddD: "u32",
});

export const MatrixScratch = defineLayout({
  rows: { bytes: MAX_ROWS * ROW_BYTES },
  terms: { bytes: 2 * MAX_TERMS * TERM_BYTES },
  /** For each float sum of a tile, the largest exponent. */
  alignments: { bytes: PLANE_BYTES },
  /** A source with the absent lanes cleared. */
  cleared: { bytes: PLANE_BYTES },
  /** Results on their way to their destinations. */
  results: { bytes: 2 * PLANE_BYTES },
  sums: { bytes: TileSums.SIZE },
});
