// The special function unit knows no subnormals, so the forms without `.ftz` scale around it.

import { fusedNearestF64, propagateNaN } from "../math/double";
import { highWords, signBit } from "../math/lanes";
import { canonical, flushedProduct, isTiny } from "../math/single";
import {
  unitExp2,
  unitLog2,
  unitReciprocal,
  unitReciprocalHigh,
  unitReciprocalRoot,
  unitReciprocalRootHigh,
  unitRoot,
  unitSine,
  unitTanh,
} from "../math/special-functions";

const TWO_TO_12: f32 = 4096;
const TWO_TO_24: f32 = 16777216;
const TWO_TO_27: f64 = 134217728;
const TWO_TO_126: f32 = 8.507059173023462e37;

function timesWhere(a: v128, factor: f32, mask: v128): v128 {
  return f32x4.mul(a, v128.bitselect(f32x4.splat(factor), f32x4.splat(1), mask));
}

function isHuge(a: v128): v128 {
  return f32x4.gt(f32x4.abs(a), f32x4.splat(TWO_TO_126));
}

/** Whether the unit can take these lanes as they are. */
function needsNoScaling(scaled: v128, flush: u32): bool {
  return flush !== 0 || !v128.any_true(scaled);
}

export function approximateRcp(a: v128, flush: u32): v128 {
  if (needsNoScaling(v128.or(isTiny(a), isHuge(a)), flush)) return unitReciprocal(a);
  const factor = timesWhere(timesWhere(f32x4.splat(1), TWO_TO_24, isTiny(a)), 0.25, isHuge(a));
  return canonical(f32x4.mul(unitReciprocal(f32x4.mul(a, factor)), factor));
}

export function approximateRsqrt(a: v128, flush: u32): v128 {
  const tiny = isTiny(a);
  if (needsNoScaling(tiny, flush)) return inline.always(unitReciprocalRoot(a));
  return canonical(timesWhere(unitReciprocalRoot(timesWhere(a, TWO_TO_24, tiny)), TWO_TO_12, tiny));
}

export function approximateSqrt(a: v128, flush: u32): v128 {
  const tiny = isTiny(a);
  if (needsNoScaling(tiny, flush)) return unitRoot(a);
  return canonical(timesWhere(unitRoot(timesWhere(a, TWO_TO_24, tiny)), 1 / TWO_TO_12, tiny));
}

export function approximateEx2(a: v128, flush: u32): v128 {
  const underflows = f32x4.lt(a, f32x4.splat(-126));
  if (needsNoScaling(underflows, flush)) return inline.always(unitExp2(a));
  const power = unitExp2(timesWhere(a, 0.5, underflows));
  return v128.bitselect(f32x4.mul(power, power), power, underflows);
}

export function approximateLg2(a: v128, flush: u32): v128 {
  const tiny = isTiny(a);
  if (needsNoScaling(tiny, flush)) return unitLog2(a);
  return canonical(f32x4.sub(unitLog2(timesWhere(a, TWO_TO_24, tiny)), v128.and(f32x4.splat(24), tiny)));
}

export function approximateDiv(a: v128, b: v128, flush: u32, full: u32): v128 {
  let factor = f32x4.splat(1);
  if (!flush) factor = timesWhere(factor, TWO_TO_24, isTiny(b));
  if (full) factor = timesWhere(factor, 0.25, isHuge(b));
  const dividend = f32x4.mul(a, factor);
  const reciprocal = unitReciprocal(f32x4.mul(b, factor));
  return canonical(flush ? flushedProduct(dividend, reciprocal) : f32x4.mul(dividend, reciprocal));
}

export function approximateSin(a: v128): v128 {
  const sine = unitSine(a, 0);
  return canonical(v128.xor(sine, signBit(a)));
}

export function approximateCos(a: v128): v128 {
  return unitSine(a, 1);
}

export function approximateTanh(a: v128): v128 {
  return unitTanh(a);
}

export function approximateRcpHigh(high: v128): v128 {
  return unitReciprocalHigh(high);
}

export function approximateRsqrtHigh(high: v128): v128 {
  return unitReciprocalRootHigh(high);
}

/** One third-order step from the unit's estimate. */
export function approximateRsqrtF64(a: v128): v128 {
  const one = f64x2.splat(1);
  const factor = v128.bitselect(f64x2.splat(TWO_TO_27), one, f64x2.lt(f64x2.abs(a), f64x2.splat(f64.MIN_NORMAL_VALUE)));
  const x = f64x2.mul(a, f64x2.mul(factor, factor));
  const estimate = i64x2.shl(i64x2.extend_low_i32x4_u(unitReciprocalRootHigh(highWords(x, x))), 32);
  const error = fusedNearestF64(f64x2.neg(f64x2.mul(estimate, estimate)), x, one);
  const series = fusedNearestF64(error, f64x2.splat(0.375), f64x2.splat(0.5));
  const refined = f64x2.mul(fusedNearestF64(series, f64x2.mul(error, estimate), estimate), factor);
  // Zeros, infinities and NaNs have no error to correct.
  return propagateNaN(v128.bitselect(refined, estimate, f64x2.eq(error, error)), a, a, a);
}
