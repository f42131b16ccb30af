// Wasm only rounds to nearest. Every other rounding, in every format, starts from that result and from the side on
// which the exact value lies.

import { Rounding } from "../../generated/abi";
import { joinHalves, lowWords, signMask } from "./lanes";

/**
 * Corrects the bits of a result that was rounded to nearest. The masks say whether it is negative, and whether its
 * magnitude is above or below the exact one. Neighbouring floats have neighbouring bits, from zero up to infinity, so
 * underflow and overflow need no rule of their own.
 */
export function steer<Lane>(nearest: v128, negative: v128, above: v128, below: v128, rounding: Rounding): v128 {
  if (rounding === Rounding.nearest) return nearest;
  const truncated = v128.add<Lane>(nearest, above);
  if (rounding === Rounding.zero) return truncated;
  const inexact = v128.or(above, below);
  if (rounding === Rounding.odd) return v128.or(truncated, v128.neg<Lane>(inexact));
  const away = rounding === Rounding.down ? v128.and(inexact, negative) : v128.andnot(inexact, negative);
  return v128.sub<Lane>(truncated, away);
}

/** `residual` has the sign of the exact value less `nearest`. It is zero or NaN where nothing was lost. */
export function steerF64(nearest: v128, residual: v128, rounding: Rounding): v128 {
  const negative = i64x2.shr_s(nearest, 63);
  const outwards = v128.xor(residual, i64x2.shl(negative, 63));
  const zero = f64x2.splat(0);
  return inline.always(steer<i64>(nearest, negative, f64x2.lt(outwards, zero), f64x2.gt(outwards, zero), rounding));
}

/** What rounding took from `sum`, which is a + b (Knuth's two-sum). */
export function sumResidual(a: v128, b: v128, sum: v128): v128 {
  const shareOfB = f64x2.sub(sum, a);
  return f64x2.add(f64x2.sub(a, f64x2.sub(sum, shareOfB)), f64x2.sub(b, shareOfB));
}

/** For a sum that cannot overflow. */
export function roundedSum(a: v128, b: v128, rounding: Rounding): v128 {
  const sum = f64x2.add(a, b);
  return inline.always(steerF64(sum, sumResidual(a, b, sum), rounding));
}

/** Rounds two pairs of f64 to four f32. */
export function demote(lower: v128, upper: v128, rounding: Rounding): v128 {
  const nearLower = f32x4.demote_f64x2_zero(lower);
  const nearUpper = f32x4.demote_f64x2_zero(upper);
  const nearest = joinHalves(nearLower, nearUpper);
  if (rounding === Rounding.nearest) return nearest;
  const excessLower = f64x2.sub(f64x2.abs(f64x2.promote_low_f32x4(nearLower)), f64x2.abs(lower));
  const excessUpper = f64x2.sub(f64x2.abs(f64x2.promote_low_f32x4(nearUpper)), f64x2.abs(upper));
  const zero = f64x2.splat(0);
  const above = lowWords(f64x2.gt(excessLower, zero), f64x2.gt(excessUpper, zero));
  const below = lowWords(f64x2.lt(excessLower, zero), f64x2.lt(excessUpper, zero));
  return inline.always(steer<i32>(nearest, signMask(nearest), above, below, rounding));
}
