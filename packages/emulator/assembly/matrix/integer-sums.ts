// Each function here turns a tile of C, in `scratch().results`, into that tile of D.

import { Accumulation, LINE_BYTES, MatrixTerm, PLANE_BYTES, TILE_LINES } from "../../generated/abi";
import { countOnes32 } from "../primitives/bits";
import { addSaturatedS32 } from "../primitives/integer";
import { scratch } from "./tiles";
import { partnerOf, rowAt } from "./unpack";

function accumulate(place: usize, sums: v128, accumulation: Accumulation): void {
  const c = v128.load(place);
  v128.store(place, accumulation === Accumulation.saturating ? addSaturatedS32(c, sums) : i32x4.add(c, sums));
}

/** No sum of products reaches 2^24, so f32 holds each exactly, and multiplies faster than i32. */
export function sumIntegers(rowTile: u32, count: u32, accumulation: Accumulation, sparse: bool): void {
  const results = scratch().results;
  for (let line: u32 = 0; line < TILE_LINES; line++) {
    const row = rowAt(rowTile * TILE_LINES + line);
    let even = f32x4.splat(0);
    let odd = f32x4.splat(0);
    for (let at: u32 = 0, dense = scratch().terms; at < 4 * count; at += 4, dense += MatrixTerm.SIZE) {
      const a = v128.load32_splat(row.values + at);
      const term = inline.always(partnerOf(row, at, dense, sparse));
      even = f32x4.add(even, f32x4.mul(a, v128.load(term.even)));
      odd = f32x4.add(odd, f32x4.mul(a, v128.load(term.odd)));
    }
    inline.always(accumulate(results + line * LINE_BYTES, i32x4.trunc_sat_f32x4_s(even), accumulation));
    inline.always(accumulate(results + line * LINE_BYTES + PLANE_BYTES, i32x4.trunc_sat_f32x4_s(odd), accumulation));
  }
}

function countCombined(a: v128, b: v128, accumulation: Accumulation): v128 {
  return inline.always(countOnes32(accumulation === Accumulation.countAnd ? v128.and(a, b) : v128.xor(a, b)));
}

export function sumBits(rowTile: u32, count: u32, accumulation: Accumulation): void {
  const results = scratch().results;
  for (let line: u32 = 0; line < TILE_LINES; line++) {
    const row = rowAt(rowTile * TILE_LINES + line);
    let even = i32x4.splat(0);
    let odd = i32x4.splat(0);
    for (let index: u32 = 0; index < count; index++) {
      const a = v128.load32_splat(row.values + 4 * index);
      const term = MatrixTerm.at(scratch().terms + index * MatrixTerm.SIZE);
      even = i32x4.add(even, inline.always(countCombined(a, v128.load(term.even), accumulation)));
      odd = i32x4.add(odd, inline.always(countCombined(a, v128.load(term.odd), accumulation)));
    }
    accumulate(results + line * LINE_BYTES, even, accumulation);
    accumulate(results + line * LINE_BYTES + PLANE_BYTES, odd, accumulation);
  }
}
