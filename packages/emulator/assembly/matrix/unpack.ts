// From tiles to the rows and terms of the scratch record. The order of the terms in a sum does not matter, so they
// take the one that needs no shuffle: the first value of every word along k, then the second of each, and so on.

import { LINE_BYTES, MatrixElement, MatrixRow, MatrixTerm, TILE_LINES } from "../../generated/abi";
import { exponentsOf, interleaveExponents, isFloat, valueAt, valuesPerWordLog } from "./elements";
import { scratch } from "./tiles";

const LINE_WORDS: u32 = LINE_BYTES / 4;

export function rowAt(index: u32): MatrixRow {
  return MatrixRow.at(scratch().rows + index * MatrixRow.SIZE);
}

export function termsPerTile(element: MatrixElement): u32 {
  return LINE_WORDS << valuesPerWordLog(element);
}

/** The term of a line's `index`th value, counting on through the tiles along k. */
export function termOfValue(index: u32, depthTiles: u32, element: MatrixElement): u32 {
  const log = valuesPerWordLog(element);
  return (index & ((1 << log) - 1)) * depthTiles * LINE_WORDS + (index >> log);
}

/** `sign` is 0, or f32's sign bit to negate the values. */
export function unpackRows(
  tile: usize,
  rowTile: u32,
  depthTile: u32,
  depthTiles: u32,
  element: MatrixElement,
  lowest: i32,
  sign: u32,
): void {
  const positions: u32 = 1 << valuesPerWordLog(element);
  const first = rowAt(rowTile * TILE_LINES).address + 4 * depthTile * LINE_WORDS;
  for (let position: u32 = 0; position < positions; position++) {
    for (let line: u32 = 0; line < TILE_LINES; line++) {
      const row = MatrixRow.at(first + line * MatrixRow.SIZE + 4 * position * depthTiles * LINE_WORDS);
      const values = inline.always(valueAt(v128.load(tile + line * LINE_BYTES), position, element));
      v128.store(row.values, v128.xor(values, i32x4.splat(sign)));
      if (!isFloat(element)) continue;
      const exponents = inline.always(exponentsOf(values, lowest));
      v128.store(row.exponents, inline.always(interleaveExponents(exponents, exponents)));
    }
  }
}

/** One word from every other line. */
function gatherColumns(word: usize): v128 {
  let words = v128.load32_zero(word);
  words = v128.load32_lane(word + 2 * LINE_BYTES, words, 1);
  words = v128.load32_lane(word + 4 * LINE_BYTES, words, 2);
  return v128.load32_lane(word + 6 * LINE_BYTES, words, 3);
}

export function unpackColumns(tile: usize, depthTile: u32, depthTiles: u32, element: MatrixElement, lowest: i32): void {
  const positions: u32 = 1 << valuesPerWordLog(element);
  const first = scratch().terms + depthTile * LINE_WORDS * MatrixTerm.SIZE;
  for (let word: u32 = 0; word < LINE_WORDS; word++) {
    const evenWords = inline.always(gatherColumns(tile + 4 * word));
    const oddWords = inline.always(gatherColumns(tile + 4 * word + LINE_BYTES));
    for (let position: u32 = 0; position < positions; position++) {
      const term = MatrixTerm.at(first + (position * depthTiles * LINE_WORDS + word) * MatrixTerm.SIZE);
      const even = inline.always(valueAt(evenWords, position, element));
      const odd = inline.always(valueAt(oddWords, position, element));
      v128.store(term.even, even);
      v128.store(term.odd, odd);
      if (!isFloat(element)) continue;
      const evenExponents = inline.always(exponentsOf(even, lowest));
      const oddExponents = inline.always(exponentsOf(odd, lowest));
      v128.store(term.exponents, inline.always(interleaveExponents(evenExponents, oddExponents)));
    }
  }
}

/** The elements of B that the value at byte `at` of a row multiplies. `dense` is the term in the same place. */
export function partnerOf(row: MatrixRow, at: u32, dense: usize, sparse: bool): MatrixTerm {
  return MatrixTerm.at(sparse ? <usize>load<u32>(row.partners + at) : dense);
}
