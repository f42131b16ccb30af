// The quadratic interpolator behind the approximate functions, after Oberman and Siu (2005). A table has one row of
// three coefficients for each segment. Sums are integers in units of 2^-40, which an f64 holds exactly.

import { F32_INFINITY } from "../../generated/abi";
import { SQUARER } from "../../generated/approximations";
import { upperHalf } from "./lanes";
import { chop } from "./single";

const ROW_BYTES: i32 = 24;
const OFFSET_BITS: i32 = 17;

/** Two rows of the squarer, one in each half of a lane. */
function partialProducts(twice: v128, pair: i32): v128 {
  const masks = SQUARER + 48 * pair;
  const multiplicands = i16x8.add(v128.and(twice, v128.load(masks, 16)), v128.load(masks, 32));
  return i32x4.dot_i16x8_s(v128.and(twice, v128.load(masks)), multiplicands);
}

/** The hardware squares the low 17 bits with seven truncated rows of partial products. */
export function truncatedSquare(x: v128): v128 {
  const upperBits = i32x4.shr_u(x, 2);
  const twice = i16x8.shuffle(upperBits, upperBits, 0, 0, 2, 2, 4, 4, 6, 6);
  const first = i32x4.add(partialProducts(twice, 0), partialProducts(twice, 1));
  return i32x4.shr_u(i32x4.add(first, i32x4.add(partialProducts(twice, 2), partialProducts(twice, 3))), 14);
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

/** The table's value at each position, cut to an f32 that still counts units of 2^-40. */
export function interpolate(table: usize, position: v128): v128 {
  const square = inline.always(truncatedSquare(position));
  const lower = inline.always(polynomial(table, position, square));
  const upper = inline.always(polynomial(table, upperHalf(position), upperHalf(square)));
  return chop(lower, upper);
}

/** `units` * 2^(`exponent` - 40), where that is known to be a normal number. */
export function scaleInRange(units: v128, exponent: v128): v128 {
  return i32x4.add(units, i32x4.shl(i32x4.sub(exponent, i32x4.splat(40)), 23));
}

/** The same for any exponent: zero below the normal range, and infinite above it. */
export function scaleUnits(units: v128, exponent: v128): v128 {
  const isNormal = i32x4.gt_s(i32x4.add(i32x4.shr_u(units, 23), exponent), i32x4.splat(40));
  return v128.and(i32x4.min_u(scaleInRange(units, exponent), i32x4.splat(F32_INFINITY)), isNormal);
}
