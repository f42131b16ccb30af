// How a tensor core adds. The products are exact and are not normalised. They and C are aligned to the largest
// exponent among them and cut off a fixed number of bits below it, then summed exactly, and the sum is rounded once.
// This file is that rule for any operands; float-sums.ts is a faster way to the same bits for ordinary ones.

import {
  Accumulation,
  F32_NAN,
  F32_SIGN,
  LINE_BYTES,
  MatrixElement,
  ROW_BYTES,
  Rounding,
  TERM_BYTES,
  TERM_ODD,
  TILE_LINES,
  TileSums,
} from "../../generated/abi";
import { demote } from "../math/rounding";
import { F32_BIAS, F32_FRACTION_BITS } from "./elements";
import { scratch } from "./tiles";
import { partnerOf } from "./unpack";

/** The bias of a product's exponent. */
export const PRODUCT_BIAS: i32 = 2 * F32_BIAS;
/** 2^128: a smaller sum is cut off to a finite number. */
const F32_OVERFLOW: f64 = 3.402823669209385e38;

export function keptBitsOf(element: MatrixElement): i32 {
  return element === MatrixElement.e4m3 || element === MatrixElement.e5m2 ? 13 : 25;
}

/** Terms are never aligned to a smaller exponent. */
export function lowestAlignmentOf(accumulation: Accumulation): i32 {
  return PRODUCT_BIAS - (accumulation === Accumulation.f16 ? 21 : 133);
}

/** The bits of an f32 result that are filled in: it has no more fraction bits than were kept. */
export function resultMaskOf(keptBits: i32): u32 {
  return u32.MAX_VALUE << max(F32_FRACTION_BITS - keptBits, 0);
}

function roundedBits(sums: TileSums, sum: f64): u32 {
  if (Number.isNaN(sum)) return F32_NAN;
  if (abs(sum) >= F32_OVERFLOW) return reinterpret<u32>(<f32>sum);
  const isHalf = sums.accumulation === Accumulation.f16;
  const wide = f64x2.splat(sum);
  const bits: u32 = i32x4.extract_lane(demote(wide, wide, isHalf ? Rounding.odd : Rounding.zero), 0);
  if (isHalf) return bits;
  return bits === F32_SIGN ? 0 : bits & resultMaskOf(sums.keptBits);
}

function sumColumn(sums: TileSums, line: u32, column: u32): void {
  const largest = min<i32>(load<i16>(scratch().alignments + line * LINE_BYTES + 2 * column), 2 * PRODUCT_BIAS);
  const lastBit = max(largest, lowestAlignmentOf(sums.accumulation)) - PRODUCT_BIAS - sums.keptBits;
  const scale = reinterpret<f64>((<u64>(1023 - lastBit)) << 52);
  const isOdd = (column & 1) !== 0;
  const inChunk: u32 = 4 * (column >> 1);
  const at = line * LINE_BYTES + inChunk;

  let sum: f64 = 0;
  sum += trunc(<f64>load<f32>((isOdd ? sums.oddC : sums.evenC) + at) * scale);
  for (let index: u32 = 0; index < sums.termCount; index++) {
    const value = sums.row + line * ROW_BYTES + 4 * index;
    const term = partnerOf(value, sums.term + index * TERM_BYTES, sums.sparse !== 0);
    sum += trunc(<f64>load<f32>(value) * <f64>load<f32>(term + (isOdd ? TERM_ODD : 0) + inChunk) * scale);
  }
  store<u32>((isOdd ? sums.oddD : sums.evenD) + at, roundedBits(sums, sum / scale));
}

/** Needs the line's alignments in the scratch record. */
export function sumLineByRule(sums: TileSums, line: u32): void {
  for (let column: u32 = 0; column < TILE_LINES; column++) sumColumn(sums, line, column);
}
