import { Rounding } from "../../generated/abi";
import { fusedNearestF64, fusedRoundedF64, isNaNF64, propagateNaN } from "../math/double";
import { predicatesOf } from "../math/lanes";
import { steerF64 } from "../math/rounding";

export function addF64(a: v128, b: v128): v128 {
  return inline.always(propagateNaN(f64x2.add(a, b), b, a, a));
}

export function subtractF64(a: v128, b: v128): v128 {
  return inline.always(propagateNaN(f64x2.sub(a, b), b, a, a));
}

export function multiplyF64(a: v128, b: v128): v128 {
  return inline.always(propagateNaN(f64x2.mul(a, b), b, a, a));
}

export function fmaF64(a: v128, b: v128, c: v128): v128 {
  return inline.always(propagateNaN(fusedNearestF64(a, b, c), b, c, a));
}

export function divideF64(a: v128, b: v128): v128 {
  return inline.always(propagateNaN(f64x2.div(a, b), a, b, b));
}

export function squareRootF64(a: v128): v128 {
  return inline.always(propagateNaN(f64x2.sqrt(a), a, a, a));
}

export function negateF64(a: v128): v128 {
  return inline.always(propagateNaN(f64x2.neg(a), a, a, a));
}

export function absoluteF64(a: v128): v128 {
  return inline.always(propagateNaN(f64x2.abs(a), a, a, a));
}

function numberOr(a: v128, other: v128): v128 {
  return v128.bitselect(other, a, isNaNF64(a));
}

/** Comparing both ways round settles the sign of a zero. */
export function minimumF64(a: v128, b: v128): v128 {
  const left = numberOr(a, b);
  const right = numberOr(b, left);
  return inline.always(propagateNaN(v128.or(f64x2.pmin(left, right), f64x2.pmin(right, left)), b, a, a));
}

export function maximumF64(a: v128, b: v128): v128 {
  const left = numberOr(a, b);
  const right = numberOr(b, left);
  return inline.always(propagateNaN(v128.and(f64x2.pmax(left, right), f64x2.pmax(right, left)), b, a, a));
}

export function saturateF64(a: v128): v128 {
  return f64x2.pmin(f64x2.pmax(f64x2.splat(0), a), f64x2.splat(1));
}

export function fmaRoundedF64(a: v128, b: v128, c: v128, rounding: u32): v128 {
  return propagateNaN(fusedRoundedF64(a, b, c, rounding), b, c, a);
}

/** Has the sign of c - a * b: rounding to odd never makes a zero of what is not one. */
function shortfall(a: v128, b: v128, c: v128): v128 {
  return fusedRoundedF64(f64x2.neg(a), b, c, Rounding.odd);
}

export function divideRoundedF64(a: v128, b: v128, rounding: u32): v128 {
  const nearest = divideF64(a, b);
  const signOfB = v128.and(b, i64x2.splat(i64.MIN_VALUE));
  return steerF64(nearest, v128.xor(shortfall(nearest, b, a), signOfB), rounding);
}

export function squareRootRoundedF64(a: v128, rounding: u32): v128 {
  const nearest = squareRootF64(a);
  return steerF64(nearest, shortfall(nearest, nearest, a), rounding);
}

export function roundToIntegralF64(a: v128, rounding: u32): v128 {
  if (rounding === Rounding.nearest) return propagateNaN(f64x2.nearest(a), a, a, a);
  if (rounding === Rounding.zero) return propagateNaN(f64x2.trunc(a), a, a, a);
  return propagateNaN(rounding === Rounding.down ? f64x2.floor(a) : f64x2.ceil(a), a, a, a);
}

export function equalF64(a: v128, b: v128): v128 {
  return predicatesOf(f64x2.eq(a, b));
}

export function notEqualF64(a: v128, b: v128): v128 {
  return predicatesOf(f64x2.ne(a, b));
}

export function lessF64(a: v128, b: v128): v128 {
  return predicatesOf(f64x2.lt(a, b));
}

export function notLessF64(a: v128, b: v128): v128 {
  return predicatesOf(v128.not(f64x2.lt(a, b)));
}

export function lessOrEqualF64(a: v128, b: v128): v128 {
  return predicatesOf(f64x2.le(a, b));
}

export function notLessOrEqualF64(a: v128, b: v128): v128 {
  return predicatesOf(v128.not(f64x2.le(a, b)));
}

export function unorderedF64(a: v128, b: v128): v128 {
  return predicatesOf(v128.or(isNaNF64(a), isNaNF64(b)));
}
