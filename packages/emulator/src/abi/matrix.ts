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

/** A row of A, unpacked: a word for each term. */
export const MatrixRow = defineLayout({
  values: { bytes: 4 * MAX_TERMS },
  /** Each in both halves of its word. */
  exponents: { bytes: 4 * MAX_TERMS },
  /** For a sparse A, the address of the MatrixTerm that each value multiplies. */
  partners: { bytes: 4 * MAX_TERMS },
});

/** Eight columns of B at one k, unpacked. Even and odd columns lie apart, as they do in an accumulator's planes. */
export const MatrixTerm = defineLayout({
  even: { bytes: 16 },
  odd: { bytes: 16 },
  /** Sixteen bits for each column, in order. */
  exponents: { bytes: 16 },
});

export const MatrixScratch = defineLayout({
  rows: { bytes: MAX_ROWS * MatrixRow.SIZE },
  terms: { bytes: 2 * MAX_TERMS * MatrixTerm.SIZE },
  /** A source with the absent lanes cleared. */
  cleared: { bytes: PLANE_BYTES },
  /** Results on their way to their destinations. */
  results: { bytes: 2 * PLANE_BYTES },
});
