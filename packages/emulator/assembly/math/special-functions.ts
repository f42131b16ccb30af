// The H100's special function unit, bit for bit. It reads a subnormal as zero and never gives one.
// docs/exactness.md describes the model.

import { F32_INFINITY } from "../../generated/abi";
import { EX2, LG2, RCP, RSQRT, SIN, SQRT, TANH, TANH_RANGES } from "../../generated/approximations";
import { interpolate, polynomial, scaleInRange, scaleUnits, truncatedSquare } from "./interpolator";
import { signBit, signMask, upperHalf } from "./lanes";
import { chop, flushed, isNaNF32, isPositiveNormal, isTiny, nanWhere, wideProduct } from "./single";

const TWO_TO_23: f32 = 8388608;
const TWO_TO_40: f64 = 1099511627776;
const TURNS_PER_RADIAN: f32 = 0.15915493667;

function exponentOf(a: v128): v128 {
  return i32x4.sub(i32x4.shr_u(i32x4.shl(a, 1), 24), i32x4.splat(127));
}

function lowBits(a: v128, count: i32): v128 {
  return i32x4.shr_u(i32x4.shl(a, 32 - count), 32 - count);
}

function infinityWhere(a: v128, mask: v128): v128 {
  return v128.bitselect(i32x4.splat(F32_INFINITY), a, mask);
}

function isInfinite(a: v128): v128 {
  return i32x4.eq(f32x4.abs(a), i32x4.splat(F32_INFINITY));
}

/** Makes NaN of a function's result where its argument is negative or NaN. */
function onlyNonNegative(result: v128, a: v128): v128 {
  return nanWhere(result, v128.not(f32x4.ge(flushed(a), f32x4.splat(0))));
}

/** 1 / 1.`fraction`, for 23 bits of fraction. */
function reciprocalUnits(fraction: v128): v128 {
  return inline.always(interpolate(RCP, i32x4.shl(fraction, 1)));
}

/** The tables of both roots cover [1, 4): a position is the exponent's last bit, then the fraction. */
function rootPosition(a: v128): v128 {
  return lowBits(i32x4.sub(a, f32x4.splat(1)), 24);
}

function reciprocalRootUnits(position: v128): v128 {
  const isOne = i32x4.eq(position, i32x4.splat(0));
  return v128.bitselect(f32x4.splat(f32(TWO_TO_40)), inline.always(interpolate(RSQRT, position)), isOne);
}

export function unitReciprocal(a: v128): v128 {
  const magnitude = scaleUnits(reciprocalUnits(lowBits(a, 23)), i32x4.neg(exponentOf(a)));
  return nanWhere(v128.or(infinityWhere(magnitude, isTiny(a)), signBit(a)), isNaNF32(a));
}

export function unitReciprocalRoot(a: v128): v128 {
  const units = inline.always(reciprocalRootUnits(rootPosition(a)));
  const finite = scaleInRange(units, i32x4.neg(i32x4.shr_s(exponentOf(a), 1)));
  if (i32x4.all_true(isPositiveNormal(a))) return finite;
  const magnitude = v128.andnot(infinityWhere(finite, isTiny(a)), isInfinite(a));
  return onlyNonNegative(v128.or(magnitude, signBit(a)), a);
}

export function unitRoot(a: v128): v128 {
  const finite = scaleInRange(interpolate(SQRT, rootPosition(a)), i32x4.shr_s(exponentOf(a), 1));
  const magnitude = v128.andnot(infinityWhere(finite, isInfinite(a)), isTiny(a));
  return onlyNonNegative(v128.or(magnitude, signBit(a)), a);
}

export function unitExp2(a: v128): v128 {
  const magnitude = f32x4.abs(a);
  const fixed = i32x4.trunc_sat_f32x4_s(f32x4.mul(magnitude, f32x4.splat(TWO_TO_23)));
  // A negative argument is only complemented, unless it is an integer.
  const negative = signMask(a);
  const isInteger = i32x4.eq(lowBits(fixed, 23), i32x4.splat(0));
  const power = i32x4.sub(v128.xor(fixed, negative), v128.and(negative, isInteger));
  const exponent = i32x4.sub(i32x4.shr_s(power, 23), i32x4.splat(1));
  const units = inline.always(interpolate(EX2, lowBits(power, 23)));
  if (i32x4.all_true(f32x4.lt(magnitude, f32x4.splat(125)))) return scaleInRange(units, exponent);
  return nanWhere(scaleUnits(units, exponent), isNaNF32(a));
}

/** The magnitudes of the lower two lanes, in units of 2^-36. A negative sum is complemented, not negated. */
function logarithmUnits(position: v128, square: v128, exponent: v128): v128 {
  const whole = f64x2.mul(f64x2.convert_low_i32x4_s(i32x4.sub(exponent, i32x4.splat(1))), f64x2.splat(TWO_TO_40));
  const sum = f64x2.floor(f64x2.mul(f64x2.add(polynomial(LG2, position, square), whole), f64x2.splat(1.0 / 16)));
  return f64x2.pmax(sum, f64x2.sub(f64x2.splat(-1), sum));
}

export function unitLog2(a: v128): v128 {
  const position = lowBits(a, 23);
  const square = truncatedSquare(position);
  const exponent = exponentOf(a);
  const lower = logarithmUnits(position, square, exponent);
  const upper = logarithmUnits(upperHalf(position), upperHalf(square), upperHalf(exponent));
  const finite = v128.andnot(scaleUnits(chop(lower, upper), i32x4.splat(4)), f32x4.eq(a, f32x4.splat(1)));
  const magnitude = infinityWhere(finite, v128.or(isTiny(a), isInfinite(a)));
  return onlyNonNegative(v128.or(magnitude, signBit(exponent)), a);
}

/** The sine of the angle's magnitude, `quarters` quarter turns later. */
export function unitSine(radians: v128, quarters: i32): v128 {
  const factor = f32x4.splat(TURNS_PER_RADIAN);
  const magnitude = f32x4.abs(flushed(radians));
  const turns = chop(wideProduct(magnitude, factor), wideProduct(upperHalf(magnitude), factor));
  const fraction = f32x4.mul(f32x4.sub(turns, f32x4.floor(turns)), f32x4.splat(4 * TWO_TO_23));
  const phase = i32x4.add(i32x4.trunc_sat_f32x4_s(fraction), i32x4.splat(quarters << 23));
  const position = lowBits(v128.xor(phase, signMask(i32x4.shl(phase, 8))), 23);
  const sine = v128.or(scaleUnits(interpolate(SIN, position), i32x4.splat(0)), signBit(i32x4.shl(phase, 7)));
  return nanWhere(sine, isNaNF32(fraction));
}

/** One column of TANH_RANGES, for each lane's range. */
function rangeColumn(range: v128, column: i32): v128 {
  const bytes = i8x16.swizzle(v128.load(TANH_RANGES + 16 * column), range);
  return i32x4.shr_s(i32x4.shl(bytes, 24), 24);
}

/** Each binade from 2^-8 to 2^2 has its own first row, its own number of rows, and its own scale. */
export function unitTanh(a: v128): v128 {
  const range = i32x4.add(exponentOf(a), i32x4.splat(8));
  const within = i32x4.shr_u(i32x4.mul(lowBits(a, 23), rangeColumn(range, 1)), 6);
  const position = i32x4.add(i32x4.shl(rangeColumn(range, 0), 17), within);
  const magnitude = scaleUnits(interpolate(TANH, position), rangeColumn(range, 2));
  const bounded = v128.bitselect(f32x4.splat(1), magnitude, i32x4.gt_s(range, i32x4.splat(10)));
  const signed = v128.or(bounded, signBit(a));
  return nanWhere(v128.bitselect(a, signed, signMask(range)), isNaNF32(a));
}

// The high word of an f64 has 11 bits of exponent and 20 of fraction. The unit reads it with the same tables.

const HIGH_INFINITY: u32 = 0x7ff00000;

function highExponentOf(high: v128): v128 {
  return i32x4.sub(i32x4.shr_u(i32x4.shl(high, 1), 21), i32x4.splat(1023));
}

/** Packs `units` * 2^(`exponent` - 40) as the reciprocal, or its root, of `high`. */
function packHighReciprocal(units: v128, exponent: v128, high: v128): v128 {
  const change = i32x4.add(exponent, i32x4.splat(1023 - 127 - 40));
  const scaled = i32x4.add(i32x4.shr_u(units, 3), i32x4.shl(change, 20));
  const magnitude = f32x4.abs(high);
  const normal = i32x4.splat(1 << 20);
  const infinity = i32x4.splat(HIGH_INFINITY);
  const finite = v128.andnot(scaled, v128.or(i32x4.lt_s(scaled, normal), i32x4.eq(magnitude, infinity)));
  const signed = v128.or(v128.bitselect(infinity, finite, i32x4.lt_s(magnitude, normal)), signBit(high));
  return nanWhere(signed, i32x4.gt_s(magnitude, infinity));
}

export function unitReciprocalHigh(high: v128): v128 {
  const units = reciprocalUnits(lowBits(i32x4.shl(high, 3), 23));
  return packHighReciprocal(units, i32x4.neg(highExponentOf(high)), high);
}

export function unitReciprocalRootHigh(high: v128): v128 {
  const units = reciprocalRootUnits(rootPosition(i32x4.shl(high, 3)));
  const result = packHighReciprocal(units, i32x4.neg(i32x4.shr_s(highExponentOf(high), 1)), high);
  return nanWhere(result, v128.and(signMask(high), i32x4.gt_s(highExponentOf(high), i32x4.splat(-1023))));
}
