import { Rounding } from "../../generated/abi";
import {
  canonical,
  flushed,
  flushedProduct,
  fusedDirected,
  fusedNearest,
  fusedRounded,
  isNaNF32,
  mayHaveUnderflowed,
  zeroWhere,
} from "../math/single";

export function addF32(a: v128, b: v128): v128 {
  return canonical(f32x4.add(a, b));
}

export function subtractF32(a: v128, b: v128): v128 {
  return canonical(f32x4.sub(a, b));
}

export function multiplyF32(a: v128, b: v128): v128 {
  return canonical(f32x4.mul(a, b));
}

export function fmaF32(a: v128, b: v128, c: v128): v128 {
  return canonical(inline.always(fusedNearest(a, b, c)));
}

export function divideF32(a: v128, b: v128): v128 {
  return canonical(f32x4.div(a, b));
}

export function squareRootF32(a: v128): v128 {
  return canonical(f32x4.sqrt(a));
}

export function negateF32(a: v128): v128 {
  return canonical(f32x4.neg(a));
}

export function absoluteF32(a: v128): v128 {
  return canonical(f32x4.abs(a));
}

function numberOr(a: v128, other: v128): v128 {
  return v128.bitselect(other, a, isNaNF32(a));
}

/** Comparing both ways round settles the sign of a zero. */
export function minimumF32(a: v128, b: v128): v128 {
  const left = numberOr(a, b);
  const right = numberOr(b, left);
  return canonical(v128.or(f32x4.pmin(left, right), f32x4.pmin(right, left)));
}

export function maximumF32(a: v128, b: v128): v128 {
  const left = numberOr(a, b);
  const right = numberOr(b, left);
  return canonical(v128.and(f32x4.pmax(left, right), f32x4.pmax(right, left)));
}

export function saturateF32(a: v128): v128 {
  return f32x4.pmin(f32x4.pmax(f32x4.splat(0), a), f32x4.splat(1));
}

export function flushBelowF32(a: v128, limit: v128): v128 {
  return zeroWhere(a, f32x4.lt(f32x4.abs(a), limit));
}

/** A subnormal sum is exact, so flushing it needs no second look. */
export function addFlushedF32(a: v128, b: v128): v128 {
  return flushed(addF32(flushed(a), flushed(b)));
}

export function subtractFlushedF32(a: v128, b: v128): v128 {
  return flushed(subtractF32(flushed(a), flushed(b)));
}

export function multiplyFlushedF32(a: v128, b: v128): v128 {
  return canonical(inline.always(flushedProduct(a, b)));
}

export function fmaFlushedF32(a: v128, b: v128, c: v128): v128 {
  const left = flushed(a);
  const right = flushed(b);
  const addend = flushed(c);
  const result = inline.always(fusedNearest(left, right, addend));
  if (!mayHaveUnderflowed(result)) return canonical(flushed(result));
  return canonical(fusedRounded(left, right, addend, Rounding.nearest, true));
}

export function fmaRoundedF32(a: v128, b: v128, c: v128, rounding: u32, flush: u32): v128 {
  if (flush) return fusedDirected(flushed(a), flushed(b), flushed(c), rounding, true);
  // Half-precision data, which is rounded to odd, holds too many zeros for the short cut.
  if (rounding === Rounding.odd) return canonical(fusedRounded(a, b, c, rounding, false));
  return inline.always(fusedDirected(a, b, c, rounding, false));
}

export function roundToIntegralF32(a: v128, rounding: u32): v128 {
  if (rounding === Rounding.nearest) return canonical(f32x4.nearest(a));
  if (rounding === Rounding.zero) return canonical(f32x4.trunc(a));
  return canonical(rounding === Rounding.down ? f32x4.floor(a) : f32x4.ceil(a));
}

export function equalF32(a: v128, b: v128): v128 {
  return f32x4.eq(a, b);
}

export function notEqualF32(a: v128, b: v128): v128 {
  return f32x4.ne(a, b);
}

export function lessF32(a: v128, b: v128): v128 {
  return f32x4.lt(a, b);
}

export function notLessF32(a: v128, b: v128): v128 {
  return v128.not(f32x4.lt(a, b));
}

export function lessOrEqualF32(a: v128, b: v128): v128 {
  return f32x4.le(a, b);
}

export function notLessOrEqualF32(a: v128, b: v128): v128 {
  return v128.not(f32x4.le(a, b));
}

export function unorderedF32(a: v128, b: v128): v128 {
  return v128.or(isNaNF32(a), isNaNF32(b));
}
