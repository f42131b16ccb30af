// The rules of f32 arithmetic: its one NaN, flushing, and the fused multiply-add.

import { F32_MIN_NORMAL, Rounding } from "../../generated/abi";
import { joinHalves, lowWords, signMask, upperHalf } from "./lanes";
import { demote, roundedSum, steer } from "./rounding";

export function isNaNF32(a: v128): v128 {
  return f32x4.ne(a, a);
}

/** Puts the canonical NaN in the lanes of a mask. */
export function nanWhere(a: v128, mask: v128): v128 {
  return v128.or(v128.andnot(a, mask), i32x4.shr_u(mask, 1));
}

export function canonical(a: v128): v128 {
  return nanWhere(a, isNaNF32(a));
}

/** Leaves only the sign in the lanes of a mask. */
export function zeroWhere(a: v128, mask: v128): v128 {
  return v128.andnot(a, i32x4.shr_u(mask, 1));
}

export function isTiny(a: v128): v128 {
  return f32x4.lt(f32x4.abs(a), i32x4.splat(F32_MIN_NORMAL));
}

export function isPositiveNormal(a: v128): v128 {
  // Adding one to the exponent makes an infinity or a NaN negative.
  return i32x4.gt_s(i32x4.add(a, i32x4.splat(F32_MIN_NORMAL)), i32x4.splat(2 * F32_MIN_NORMAL - 1));
}

export function flushed(a: v128): v128 {
  return zeroWhere(a, isTiny(a));
}

/** `.ftz` flushes what would be subnormal after rounding to 24 bits. Twice the value still has all of those. */
export function roundToF32(lower: v128, upper: v128, rounding: Rounding, flush: bool): v128 {
  const rounded = inline.always(demote(lower, upper, rounding));
  if (!flush) return rounded;
  const doubled = demote(f64x2.add(lower, lower), f64x2.add(upper, upper), rounding);
  return zeroWhere(rounded, f32x4.lt(f32x4.abs(doubled), i32x4.splat(2 * F32_MIN_NORMAL)));
}

/** The exact products of the lower two lanes. */
export function wideProduct(a: v128, b: v128): v128 {
  return f64x2.mul(f64x2.promote_low_f32x4(a), f64x2.promote_low_f32x4(b));
}

function fusedToOdd(a: v128, b: v128, c: v128, rounding: Rounding): v128 {
  // Terms that cancel give -0 when rounding down: negating the sum of their negations does that.
  const flip = i64x2.splat(rounding === Rounding.down ? i64.MIN_VALUE : 0);
  const product = v128.xor(wideProduct(a, b), flip);
  const addend = v128.xor(f64x2.promote_low_f32x4(c), flip);
  return v128.xor(inline.always(roundedSum(product, addend, Rounding.odd)), flip);
}

/** a * b + c in any rounding. `flush` applies to the result alone. */
export function fusedRounded(a: v128, b: v128, c: v128, rounding: Rounding, flush: bool): v128 {
  const lower = inline.always(fusedToOdd(a, b, c, rounding));
  const upper = inline.always(fusedToOdd(upperHalf(a), upperHalf(b), upperHalf(c), rounding));
  return inline.always(roundToF32(lower, upper, rounding, flush));
}

/** Cuts two pairs of f64 to four f32, for values in the normal range. */
export function chop(lower: v128, upper: v128): v128 {
  const lowerCut = f32x4.demote_f64x2_zero(i64x2.shl(i64x2.shr_u(lower, 29), 29));
  const upperCut = f32x4.demote_f64x2_zero(i64x2.shl(i64x2.shr_u(upper, 29), 29));
  return joinHalves(lowerCut, upperCut);
}

function isExactSum(a: v128, b: v128, sum: v128): v128 {
  return v128.and(f64x2.eq(f64x2.sub(sum, a), b), f64x2.eq(f64x2.sub(sum, b), a));
}

/** A short cut to `fusedRounded` for any rounding but to nearest. Compilers put `fma.rm` into every `expf`. */
export function fusedDirected(a: v128, b: v128, c: v128, rounding: Rounding, flush: bool): v128 {
  const lowerProduct = wideProduct(a, b);
  const upperProduct = wideProduct(upperHalf(a), upperHalf(b));
  const lowerAddend = f64x2.promote_low_f32x4(c);
  const upperAddend = f64x2.promote_low_f32x4(upperHalf(c));
  const lower = f64x2.add(lowerProduct, lowerAddend);
  const upper = f64x2.add(upperProduct, upperAddend);
  const cut = chop(lower, upper);

  // Cutting the f64 sum cuts the exact one, unless it was rounded onto an f32 or lies outside the normal range.
  const none = i32x4.splat(0);
  const inexact = i32x4.ne(i32x4.shl(lowWords(lower, upper), 3), none);
  const exact = lowWords(isExactSum(lowerProduct, lowerAddend, lower), isExactSum(upperProduct, upperAddend, upper));
  const magnitude = f32x4.abs(cut);
  const inRange = v128.and(
    f32x4.gt(magnitude, i32x4.splat(F32_MIN_NORMAL)),
    f32x4.lt(magnitude, f32x4.splat(Infinity)),
  );
  if (!i32x4.all_true(v128.and(v128.or(inexact, exact), inRange))) {
    return canonical(fusedRounded(a, b, c, rounding, flush));
  }
  return inline.always(steer<i32>(cut, signMask(cut), none, inexact, rounding));
}

export function fusedNearest(a: v128, b: v128, c: v128): v128 {
  if (RELAXED_FMA) return f32x4.relaxed_madd(a, b, c);
  const lower = f64x2.add(wideProduct(a, b), f64x2.promote_low_f32x4(c));
  const upper = f64x2.add(wideProduct(upperHalf(a), upperHalf(b)), f64x2.promote_low_f32x4(upperHalf(c)));
  const result = joinHalves(f32x4.demote_f64x2_zero(lower), f32x4.demote_f64x2_zero(upper));
  // Rounding twice goes wrong only where the first lands on a tie of the second. A subnormal's ties lie higher up.
  const tie = i32x4.eq(i32x4.shl(lowWords(lower, upper), 3), i32x4.splat(i32.MIN_VALUE));
  const subnormal = i32x4.lt_u(i32x4.sub(f32x4.abs(result), i32x4.splat(1)), i32x4.splat(F32_MIN_NORMAL));
  return v128.any_true(v128.or(tie, subnormal)) ? fusedRounded(a, b, c, Rounding.nearest, false) : result;
}

/** Only a result of exactly the smallest normal leaves open whether it is flushed. */
export function mayHaveUnderflowed(result: v128): bool {
  return v128.any_true(i32x4.eq(f32x4.abs(result), i32x4.splat(F32_MIN_NORMAL)));
}

export function flushedProduct(a: v128, b: v128): v128 {
  const left = flushed(a);
  const right = flushed(b);
  const product = f32x4.mul(left, right);
  if (!mayHaveUnderflowed(product)) return flushed(product);
  return fusedRounded(left, right, i32x4.splat(i32.MIN_VALUE), Rounding.nearest, true);
}
