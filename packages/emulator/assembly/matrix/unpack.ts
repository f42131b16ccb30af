// From tiles to the rows and terms of the scratch record. The order of the terms in a sum does not matter, so they
// take the one that needs no shuffle: the first value of every word along k, then the second of each, and so on.

import {
  LINE_BYTES,
  MatrixElement,
  PLANE_BYTES,
  ROW_BYTES,
  ROW_EXPONENTS,
  ROW_PARTNERS,
  TERM_BYTES,
  TERM_EXPONENTS,
  TERM_ODD,
  TILE_LINES,
} from "../../generated/abi";
import { blendHalves, exponentsOf, isFloat, valueAt, valuesPerWordLog } from "./elements";
import { scratch } from "./tiles";

export const LINE_WORDS: u32 = LINE_BYTES / 4;

export function rowAt(index: u32): u32 {
  return <u32>scratch().rows + index * ROW_BYTES;
}

export function termAt(index: u32): u32 {
  return <u32>scratch().terms + index * TERM_BYTES;
}

export function termsPerTile(element: MatrixElement): u32 {
  return LINE_WORDS << valuesPerWordLog(element);
}

/** The term of B that the value at `value` multiplies. `dense` is the one in the same place. */
export function partnerOf(value: u32, dense: u32, sparse: bool): u32 {
  return sparse ? load<u32>(value, ROW_PARTNERS) : dense;
}

/** One word from every other line. */
function gatherColumns(word: usize): v128 {
  let words = v128.load32_zero(word);
  words = v128.load32_lane(word, words, 1, 2 * LINE_BYTES);
  words = v128.load32_lane(word, words, 2, 4 * LINE_BYTES);
  return v128.load32_lane(word, words, 3, 6 * LINE_BYTES);
}

/** `first` is where the first values of the tile's first line go, and the next ones go `step` further. */
function unpackRows(element: MatrixElement, tile: usize, first: u32, step: u32, lowest: v128): void {
  const positions: u32 = 1 << inline.always(valuesPerWordLog(element));
  for (let values = first, position: u32 = 0; position < positions; values += step, position++) {
    for (let row = values, line = tile; line < tile + PLANE_BYTES; row += 2 * ROW_BYTES, line += 2 * LINE_BYTES) {
      const upper = inline.always(valueAt(v128.load(line), position, element));
      const lower = inline.always(valueAt(v128.load(line, LINE_BYTES), position, element));
      v128.store(row, upper);
      v128.store(row, lower, ROW_BYTES);
      if (!inline.always(isFloat(element))) continue;
      const both = inline.always(exponentsOf(upper, lower, lowest));
      v128.store(row, inline.always(blendHalves(both, i32x4.shl(both, 16))), ROW_EXPONENTS);
      v128.store(row, inline.always(blendHalves(i32x4.shr_u(both, 16), both)), ROW_BYTES + ROW_EXPONENTS);
    }
  }
}

function unpackColumns(element: MatrixElement, tile: usize, first: u32, step: u32, lowest: v128): void {
  const positions: u32 = 1 << inline.always(valuesPerWordLog(element));
  for (let word: u32 = 0; word < LINE_WORDS; word++) {
    const evenWords = inline.always(gatherColumns(tile + 4 * word));
    const oddWords = inline.always(gatherColumns(tile + 4 * word + LINE_BYTES));
    for (let term = first + word * TERM_BYTES, position: u32 = 0; position < positions; term += step, position++) {
      const even = inline.always(valueAt(evenWords, position, element));
      const odd = inline.always(valueAt(oddWords, position, element));
      v128.store(term, even);
      v128.store(term, odd, TERM_ODD);
      if (inline.always(isFloat(element)))
        v128.store(term, inline.always(exponentsOf(even, odd, lowest)), TERM_EXPONENTS);
    }
  }
}

// The usual type gets loops of its own, with no switch in them.
function unpackF16Rows(tile: usize, first: u32, step: u32, lowest: v128): void {
  inline.always(unpackRows(MatrixElement.f16, tile, first, step, lowest));
}

function unpackF16Columns(tile: usize, first: u32, step: u32, lowest: v128): void {
  inline.always(unpackColumns(MatrixElement.f16, tile, first, step, lowest));
}

/** `lowest` is the exponent that subnormals get. */
export function unpackA(
  element: MatrixElement,
  tile: usize,
  rowTile: u32,
  depthTile: u32,
  depthTiles: u32,
  lowest: v128,
): void {
  const first = rowAt(rowTile * TILE_LINES) + depthTile * LINE_BYTES;
  const step = depthTiles * LINE_BYTES;
  if (element === MatrixElement.f16) unpackF16Rows(tile, first, step, lowest);
  else unpackRows(element, tile, first, step, lowest);
}

export function unpackB(element: MatrixElement, tile: usize, depthTile: u32, depthTiles: u32, lowest: v128): void {
  const first = termAt(depthTile * LINE_WORDS);
  const step = depthTiles * LINE_WORDS * TERM_BYTES;
  if (element === MatrixElement.f16) unpackF16Columns(tile, first, step, lowest);
  else unpackColumns(element, tile, first, step, lowest);
}
