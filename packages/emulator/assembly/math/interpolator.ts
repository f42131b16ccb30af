// The quadratic interpolator behind the approximate functions, after Oberman and Siu (2005). A table has one row of
// three coefficients for each segment. Sums are integers in units of 2^-40, which an f64 holds exactly.

import { F32_INFINITY } from "../../generated/abi";
import { joinHalves, upperHalf } from "./lanes";

const ROW_BYTES: i32 = 24;
const OFFSET_BITS: i32 = 17;

function partialProduct(x: v128, row: i32): v128 {
  const aligned = i32x4.shl(x, 14 + row);
  const lowerBits = i32x4.shr_u(i32x4.shl(aligned, 1), 16 + 2 * row);
  const ownBit = i32x4.shl(i32x4.shr_u(aligned, 31), 15 - 2 * row);
  return i32x4.add(ownBit, v128.and(lowerBits, i32x4.shr_s(aligned, 31)));
}

/** The hardware squares the low 17 bits with seven truncated rows of partial products. */
export function truncatedSquare(x: v128): v128 {
  let sum = i32x4.add(partialProduct(x, 1), partialProduct(x, 2));
  sum = i32x4.add(sum, i32x4.add(partialProduct(x, 3), partialProduct(x, 4)));
  sum = i32x4.add(sum, i32x4.add(partialProduct(x, 5), partialProduct(x, 6)));
  return i32x4.add(sum, partialProduct(x, 7));
}

/** The polynomials of the lower two lanes. A position is a row's number above a 17-bit offset into its segment. */
export function polynomial(table: usize, position: v128, square: v128): v128 {
  const first = table + (i32x4.extract_lane(position, 0) >>> OFFSET_BITS) * ROW_BYTES;
  const second = table + (i32x4.extract_lane(position, 1) >>> OFFSET_BITS) * ROW_BYTES;
  const constant = v128.load64_lane(second, v128.load64_zero(first), 1);
  const linear = v128.load64_lane(second, v128.load64_zero(first, 8), 1, 8);
  const quadratic = v128.load64_lane(second, v128.load64_zero(first, 16), 1, 16);
  const offset = f64x2.convert_low_i32x4_s(i32x4.shr_u(i32x4.shl(position, 32 - OFFSET_BITS), 32 - OFFSET_BITS));
  const curve = f64x2.mul(quadratic, f64x2.convert_low_i32x4_s(square));
  return f64x2.add(f64x2.add(constant, f64x2.mul(linear, offset)), curve);
}

/** Cuts two pairs of f64 to four f32, for values in the normal range. */
export function chop(lower: v128, upper: v128): v128 {
  const lowerCut = f32x4.demote_f64x2_zero(i64x2.shl(i64x2.shr_u(lower, 29), 29));
  const upperCut = f32x4.demote_f64x2_zero(i64x2.shl(i64x2.shr_u(upper, 29), 29));
  return joinHalves(lowerCut, upperCut);
}

/** The table's value at each position, cut to an f32 that still counts units of 2^-40. */
export function interpolate(table: usize, position: v128): v128 {
  const square = inline.always(truncatedSquare(position));
  const lower = inline.always(polynomial(table, position, square));
  const upper = inline.always(polynomial(table, upperHalf(position), upperHalf(square)));
  return chop(lower, upper);
}

/** `units` * 2^(`exponent` - 40), which is zero below the normal range and infinite above it. */
export function scaleUnits(units: v128, exponent: v128): v128 {
  const change = i32x4.sub(exponent, i32x4.splat(40));
  const field = i32x4.add(i32x4.shr_u(units, 23), change);
  const scaled = i32x4.min_u(i32x4.add(units, i32x4.shl(change, 23)), i32x4.splat(F32_INFINITY));
  return v128.and(scaled, i32x4.gt_s(field, i32x4.splat(0)));
}
