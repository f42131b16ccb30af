// The rule of float-rule.ts for eight columns at once: a product is scaled so that its last kept bit is worth 1, and
// converting it to an integer cuts it off.

import {
  Accumulation,
  LINE_BYTES,
  MatrixElement,
  PLANE_BYTES,
  ROW_BYTES,
  ROW_EXPONENTS,
  TERM_BYTES,
  TERM_EXPONENTS,
  TERM_ODD,
  TileSums,
} from "../../generated/abi";
import { signBit } from "../math/lanes";
import { f16ToF32, f32ToF16 } from "../primitives/convert";
import { exponentsOf, F32_BIAS, F32_FRACTION_BITS, lowestExponentOf, truncate } from "./elements";
import { lowestAlignmentOf, PRODUCT_BIAS, resultMaskOf, sumLineByRule } from "./float-rule";
import { scratch } from "./tiles";
import { partnerOf } from "./unpack";

// Between these, f32 holds the result, and every product that is not cut off whole, as a normal number.
const LOWEST_ORDINARY: i32 = PRODUCT_BIAS - 100;
const HIGHEST_ORDINARY: i32 = PRODUCT_BIAS + 119;
/** 2^-25, the largest magnitude that rounds to an f16 of zero. */
const VANISHES_AS_F16: u32 = 0x33000000;

/** The exponents of the products of the `index`th value from `value` on. */
function productExponents(value: u32, dense: u32, index: u32, sparse: bool): v128 {
  const term = inline.always(partnerOf(value + 4 * index, dense + index * TERM_BYTES, sparse));
  return i16x8.add(v128.load32_splat(value + 4 * index, ROW_EXPONENTS), v128.load(term, TERM_EXPONENTS));
}

function findAlignments(sums: TileSums, sparse: bool): void {
  const lowest = lowestExponentOf(sums.accumulation === Accumulation.f16 ? MatrixElement.f16 : MatrixElement.tf32);
  const valueBytes: u32 = 4 * sums.termCount;
  const alignments = scratch().alignments;
  for (let at: u32 = 0, row = sums.row; at < PLANE_BYTES; at += LINE_BYTES, row += ROW_BYTES) {
    const ofC = inline.always(exponentsOf(v128.load(sums.evenC + at), v128.load(sums.oddC + at), lowest));
    let largest = i16x8.add(ofC, i16x8.splat(<i16>F32_BIAS));
    for (let value = row, dense = sums.term; value < row + valueBytes; value += 16, dense += 4 * TERM_BYTES) {
      const first = inline.always(productExponents(value, dense, 0, sparse));
      const second = inline.always(productExponents(value, dense, 1, sparse));
      const third = inline.always(productExponents(value, dense, 2, sparse));
      const fourth = inline.always(productExponents(value, dense, 3, sparse));
      largest = i16x8.max_s(largest, i16x8.max_s(i16x8.max_s(first, second), i16x8.max_s(third, fourth)));
    }
    v128.store(alignments + at, largest);
  }
}

function addAligned(sum: v128, a: v128, b: v128, scale: v128): v128 {
  return i32x4.add(sum, inline.always(truncate(f32x4.mul(f32x4.mul(a, b), scale))));
}

/** A bound on the magnitude of their sum. Its top bit is set if that may not fit. */
function boundOf(front: v128, back: v128): v128 {
  return i32x4.add(i32x4.abs(front), i32x4.abs(back));
}

/** The sum as an f32 that is cut off, or for an f16 accumulator rounded to odd. */
function roundSum(sum: v128, scale: v128, resultMask: v128, isHalf: bool): v128 {
  const magnitude = i32x4.abs(sum);
  // Without the first bit that does not fit, rounding to nearest rounds down.
  const cut = f32x4.convert_i32x4_s(v128.andnot(magnitude, i32x4.shr_u(magnitude, 24)));
  const signed = v128.or(f32x4.div(cut, scale), inline.always(signBit(sum)));
  if (!isHalf) return v128.and(signed, resultMask);
  return v128.or(signed, i32x4.shr_u(i32x4.ne(inline.always(truncate(cut)), magnitude), 31));
}

/** Gives a bit for each line that it leaves undone, as its exponents or its sums are extreme. */
function sumOrdinaryLines(sums: TileSums, sparse: bool): u32 {
  const valueBytes: u32 = 4 * sums.termCount;
  const alignments = scratch().alignments;
  const isHalf = sums.accumulation === Accumulation.f16;
  const resultMask = i32x4.splat(resultMaskOf(sums.keptBits));
  const lowest = i16x8.splat(<i16>lowestAlignmentOf(sums.accumulation));
  const scaleBias = i16x8.splat(<i16>(PRODUCT_BIAS + F32_BIAS + sums.keptBits));
  let undone: u32 = 0;

  for (let at: u32 = 0, row = sums.row; at < PLANE_BYTES; at += LINE_BYTES, row += ROW_BYTES) {
    const largest = v128.load(alignments + at);
    const wanted = i16x8.max_s(largest, lowest);
    const taken = i16x8.max_s(
      i16x8.min_s(wanted, i16x8.splat(<i16>HIGHEST_ORDINARY)),
      i16x8.splat(<i16>LOWEST_ORDINARY),
    );
    // Where every term is zero, any alignment will do.
    const extreme = v128.andnot(v128.xor(taken, wanted), i16x8.shr_s(largest, 15));
    const fields = i16x8.sub(scaleBias, taken);
    const evenScale = i32x4.shl(fields, F32_FRACTION_BITS);
    const oddScale = i32x4.shl(i32x4.shr_u(fields, 16), F32_FRACTION_BITS);

    // Eight products fit in an i32, and sixteen may not.
    let evenFront = inline.always(truncate(f32x4.mul(v128.load(sums.evenC + at), evenScale)));
    let oddFront = inline.always(truncate(f32x4.mul(v128.load(sums.oddC + at), oddScale)));
    let evenBack = i32x4.splat(0);
    let oddBack = evenBack;
    for (let value = row, dense = sums.term; value < row + valueBytes; value += 8, dense += 2 * TERM_BYTES) {
      const front = inline.always(partnerOf(value, dense, sparse));
      const frontA = v128.load32_splat(value);
      evenFront = inline.always(addAligned(evenFront, frontA, v128.load(front), evenScale));
      oddFront = inline.always(addAligned(oddFront, frontA, v128.load(front, TERM_ODD), oddScale));
      const back = inline.always(partnerOf(value + 4, dense + TERM_BYTES, sparse));
      const backA = v128.load32_splat(value, 4);
      evenBack = inline.always(addAligned(evenBack, backA, v128.load(back), evenScale));
      oddBack = inline.always(addAligned(oddBack, backA, v128.load(back, TERM_ODD), oddScale));
    }

    const bounds = v128.or(inline.always(boundOf(evenFront, evenBack)), inline.always(boundOf(oddFront, oddBack)));
    if (v128.any_true(v128.or(extreme, i32x4.shr_u(bounds, 31)))) {
      undone |= 1 << (at / LINE_BYTES);
      continue;
    }
    v128.store(sums.evenD + at, inline.always(roundSum(i32x4.add(evenFront, evenBack), evenScale, resultMask, isHalf)));
    v128.store(sums.oddD + at, inline.always(roundSum(i32x4.add(oddFront, oddBack), oddScale, resultMask, isHalf)));
  }
  return undone;
}

/** A sum that rounds to zero is +0, whatever its sign. */
function dropVanishing(plane: usize): void {
  for (let chunk = plane; chunk < plane + PLANE_BYTES; chunk += LINE_BYTES) {
    const values = v128.load(chunk);
    v128.store(chunk, v128.andnot(values, f32x4.le(f32x4.abs(values), i32x4.splat(VANISHES_AS_F16))));
  }
}

function sumDenseLines(sums: TileSums): u32 {
  inline.always(findAlignments(sums, false));
  return inline.always(sumOrdinaryLines(sums, false));
}

function sumSparseLines(sums: TileSums): u32 {
  inline.always(findAlignments(sums, true));
  return inline.always(sumOrdinaryLines(sums, true));
}

export function sumFloats(sums: TileSums): void {
  let undone = sums.sparse ? sumSparseLines(sums) : sumDenseLines(sums);
  for (; undone !== 0; undone &= undone - 1) sumLineByRule(sums, ctz(undone));
  if (sums.accumulation !== Accumulation.f16) return;
  dropVanishing(sums.evenD);
  dropVanishing(sums.oddD);
}

function roundToF16(plane: usize): void {
  for (let chunk = plane; chunk < plane + PLANE_BYTES; chunk += LINE_BYTES) {
    v128.store(chunk, f16ToF32(f32ToF16(v128.load(chunk))));
  }
}

/** Sums the first half of the terms, and then adds the second half to that. */
export function sumFloatsInHalves(sums: TileSums): void {
  sums.termCount /= 2;
  for (let half = 0; half < 2; half++) {
    sumFloats(sums);
    if (sums.accumulation === Accumulation.f16) {
      roundToF16(sums.evenD);
      roundToF16(sums.oddD);
    }
    sums.evenC = sums.evenD;
    sums.oddC = sums.oddD;
    sums.row += 4 * sums.termCount;
    sums.term += sums.termCount * TERM_BYTES;
  }
}
