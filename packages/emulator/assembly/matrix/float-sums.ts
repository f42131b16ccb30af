// How a tensor core adds. The products are exact and are not normalised. They and C are aligned to the largest
// exponent among them and cut off a fixed number of bits below it, then summed exactly, and the sum is rounded once.
// docs/matrix-instructions.md has the measurements.

import {
  Accumulation,
  F32_NAN,
  F32_SIGN,
  LINE_BYTES,
  MatrixElement,
  MatrixRow,
  MatrixTerm,
  PLANE_BYTES,
  Rounding,
  TILE_LINES,
} from "../../generated/abi";
import { signBit } from "../math/lanes";
import { demote } from "../math/rounding";
import { f16ToF32, f32ToF16 } from "../primitives/convert";
import { exponentsOf, F32_BIAS, F32_FRACTION_BITS, interleaveExponents, lowestExponentOf } from "./elements";
import { scratch } from "./tiles";
import { partnerOf, rowAt } from "./unpack";

/** The bias of a product's exponent. */
const PRODUCT_BIAS: i32 = 2 * F32_BIAS;
/** Terms are never aligned to less. */
const LOWEST_ALIGNMENT: i32 = PRODUCT_BIAS - 133;
// Between these, f32 holds the result, and every product that is not cut off whole, as a normal number.
const LOWEST_ORDINARY: i32 = PRODUCT_BIAS - 100;
const HIGHEST_ORDINARY: i32 = PRODUCT_BIAS + 119;
/** 2^128: a smaller sum is cut off to a finite number. */
const F32_OVERFLOW: f64 = 3.402823669209385e38;

/** The bits kept below the largest exponent. */
export function keptBitsOf(element: MatrixElement): i32 {
  return element === MatrixElement.e4m3 || element === MatrixElement.e5m2 ? 13 : 25;
}

/** The bits of an f32 result that are filled in: it has no more fraction bits than were kept. */
function resultMaskOf(keptBits: i32): u32 {
  return u32.MAX_VALUE << max(F32_FRACTION_BITS - keptBits, 0);
}

/** The rule itself, for one column and any operands. */
function sumColumn(
  row: MatrixRow,
  terms: usize,
  column: u32,
  count: u32,
  largest: i32,
  keptBits: i32,
  accumulation: Accumulation,
  sparse: bool,
  place: usize,
): void {
  const quantum = min(max(largest, LOWEST_ALIGNMENT), 2 * PRODUCT_BIAS) - PRODUCT_BIAS - keptBits;
  const scale = reinterpret<f64>((<u64>(1023 - quantum)) << 52);
  let sum: f64 = 0;
  sum += trunc(<f64>load<f32>(place) * scale);
  for (let at: u32 = 0, dense = terms; at < 4 * count; at += 4, dense += MatrixTerm.SIZE) {
    const term = partnerOf(row, at, dense, sparse);
    const b = load<f32>((column & 1 ? term.odd : term.even) + 4 * (column >> 1));
    sum += trunc(<f64>load<f32>(row.values + at) * <f64>b * scale);
  }
  sum /= scale;

  const wide = f64x2.splat(sum);
  let bits: u32 = i32x4.extract_lane(demote(wide, wide, Rounding.zero), 0);
  if (abs(sum) >= F32_OVERFLOW) bits = reinterpret<u32>(<f32>sum);
  if (accumulation === Accumulation.f32) bits &= resultMaskOf(keptBits);
  else if (<f64>reinterpret<f32>(bits) !== sum) bits |= <u32>isFinite(reinterpret<f32>(bits));
  if (bits === F32_SIGN) bits = 0;
  store<u32>(place, Number.isNaN(sum) ? F32_NAN : bits);
}

function sumColumns(
  row: MatrixRow,
  terms: usize,
  count: u32,
  largest: v128,
  keptBits: i32,
  accumulation: Accumulation,
  sparse: bool,
  place: usize,
): void {
  const exponents = scratch().cleared;
  v128.store(exponents, largest);
  for (let column: u32 = 0; column < TILE_LINES; column++) {
    const own = place + (column & 1) * PLANE_BYTES + 4 * (column >> 1);
    sumColumn(row, terms, column, count, load<i16>(exponents + 2 * column), keptBits, accumulation, sparse, own);
  }
}

/** Toward zero, for values that fit. */
function truncate(values: v128): v128 {
  if (RELAXED_FMA) return i32x4.relaxed_trunc_f32x4_s(values);
  return i32x4.trunc_sat_f32x4_s(values);
}

function alignedProduct(a: v128, b: usize, scale: v128): v128 {
  return inline.always(truncate(f32x4.mul(f32x4.mul(a, v128.load(b)), scale)));
}

/** The sum as an f32 that is cut off, or rounded to odd; still to be divided by the scale. */
function roundSum(sum: v128, keptBits: i32, accumulation: Accumulation): v128 {
  const magnitude = i32x4.abs(sum);
  // Without the first bit that does not fit, rounding to nearest rounds down.
  const cut = f32x4.convert_i32x4_s(v128.andnot(magnitude, i32x4.shr_u(magnitude, 24)));
  const signed = v128.or(cut, inline.always(signBit(sum)));
  if (accumulation === Accumulation.f32) return v128.and(signed, i32x4.splat(resultMaskOf(keptBits)));
  return v128.or(signed, i32x4.shr_u(i32x4.ne(inline.always(truncate(cut)), magnitude), 31));
}

/** Whether adding them overflows, or gives the one number whose magnitude does. */
function overflows(front: v128, back: v128): v128 {
  return i32x4.shr_s(i32x4.add(i32x4.abs(front), i32x4.abs(back)), 31);
}

/** The rule for eight columns at once, in i32. It leaves extreme exponents to `sumColumn`. */
function sumRow(
  row: MatrixRow,
  terms: usize,
  count: u32,
  keptBits: i32,
  accumulation: Accumulation,
  sparse: bool,
  place: usize,
): void {
  const evenC = v128.load(place);
  const oddC = v128.load(place, PLANE_BYTES);
  const lowest = lowestExponentOf(accumulation === Accumulation.f16 ? MatrixElement.f16 : MatrixElement.tf32);
  const ofC = interleaveExponents(inline.always(exponentsOf(evenC, lowest)), inline.always(exponentsOf(oddC, lowest)));
  let largest = i16x8.add(ofC, i16x8.splat(<i16>F32_BIAS));
  for (let at: u32 = 0, dense = terms; at < 4 * count; at += 4, dense += MatrixTerm.SIZE) {
    const term = inline.always(partnerOf(row, at, dense, sparse));
    largest = i16x8.max_s(largest, i16x8.add(v128.load32_splat(row.exponents + at), v128.load(term.exponents)));
  }

  const ordinary = i16x8.max_s(
    i16x8.min_s(largest, i16x8.splat(<i16>HIGHEST_ORDINARY)),
    i16x8.splat(<i16>LOWEST_ORDINARY),
  );
  const extreme = v128.and(i16x8.ne(ordinary, largest), i16x8.gt_s(largest, i16x8.splat(0)));
  const fields = i16x8.sub(i16x8.splat(<i16>(PRODUCT_BIAS + F32_BIAS + keptBits)), ordinary);
  const evenScale = i32x4.shl(fields, F32_FRACTION_BITS);
  const oddScale = i32x4.shl(i32x4.shr_u(fields, 16), F32_FRACTION_BITS);

  // Eight products fit in an i32, and sixteen may not.
  let evenFront = inline.always(truncate(f32x4.mul(evenC, evenScale)));
  let oddFront = inline.always(truncate(f32x4.mul(oddC, oddScale)));
  let evenBack = i32x4.splat(0);
  let oddBack = i32x4.splat(0);
  for (let at: u32 = 0, dense = terms; at < 4 * count; at += 8, dense += 2 * MatrixTerm.SIZE) {
    const front = inline.always(partnerOf(row, at, dense, sparse));
    const frontA = v128.load32_splat(row.values + at);
    evenFront = i32x4.add(evenFront, inline.always(alignedProduct(frontA, front.even, evenScale)));
    oddFront = i32x4.add(oddFront, inline.always(alignedProduct(frontA, front.odd, oddScale)));
    const back = inline.always(partnerOf(row, at + 4, dense + MatrixTerm.SIZE, sparse));
    const backA = v128.load32_splat(row.values + at + 4);
    evenBack = i32x4.add(evenBack, inline.always(alignedProduct(backA, back.even, evenScale)));
    oddBack = i32x4.add(oddBack, inline.always(alignedProduct(backA, back.odd, oddScale)));
  }

  const large = v128.or(inline.always(overflows(evenFront, evenBack)), inline.always(overflows(oddFront, oddBack)));
  if (v128.any_true(v128.or(extreme, large))) {
    sumColumns(row, terms, count, largest, keptBits, accumulation, sparse, place);
    return;
  }
  const even = inline.always(roundSum(i32x4.add(evenFront, evenBack), keptBits, accumulation));
  const odd = inline.always(roundSum(i32x4.add(oddFront, oddBack), keptBits, accumulation));
  v128.store(place, f32x4.div(even, evenScale));
  v128.store(place, f32x4.div(odd, oddScale), PLANE_BYTES);
}

/** Turns a tile of C, in `scratch().results`, into that tile of D. */
export function sumFloats(
  rowTile: u32,
  first: u32,
  count: u32,
  keptBits: i32,
  accumulation: Accumulation,
  sparse: bool,
): void {
  for (let line: u32 = 0; line < TILE_LINES; line++) {
    const row = MatrixRow.at(rowAt(rowTile * TILE_LINES + line).address + 4 * first);
    const terms = scratch().terms + first * MatrixTerm.SIZE;
    const place = scratch().results + line * LINE_BYTES;
    if (sparse) inline.always(sumRow(row, terms, count, keptBits, accumulation, true, place));
    else inline.always(sumRow(row, terms, count, keptBits, accumulation, false, place));
  }
  if (accumulation !== Accumulation.f16) return;
  for (let at = scratch().results; at < scratch().results + 2 * PLANE_BYTES; at += LINE_BYTES) {
    const sums = v128.load(at);
    v128.store(at, v128.andnot(sums, f32x4.le(f32x4.abs(sums), i32x4.splat(0x33000000))));
  }
}

/** Sums the first half of the terms, and then the second, as if they were f16. */
export function sumAsHalves(rowTile: u32, count: u32, accumulation: Accumulation, sparse: bool): void {
  const results = scratch().results;
  for (let first: u32 = 0; first < count; first += count / 2) {
    sumFloats(rowTile, first, count / 2, keptBitsOf(MatrixElement.f16), accumulation, sparse);
    if (accumulation !== Accumulation.f16) continue;
    for (let at: u32 = 0; at < 2 * PLANE_BYTES; at += LINE_BYTES) {
      v128.store(results + at, f16ToF32(f32ToF16(v128.load(results + at))));
    }
  }
}
