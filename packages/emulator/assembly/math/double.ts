// The rules of f64 arithmetic: which NaN comes out, and the fused multiply-add.

import { Rounding } from "../../generated/abi";
import { roundedSum, steerF64, sumResidual } from "./rounding";
import { add128, bitLength128, highOf, lowOf, negate128, productHigh, shiftRightSticky, uint128 } from "./uint128";

const QUIET_BIT: u64 = u64(1) << 51;
const INVALID_OPERATION: u64 = u64(0xfff8) << 48;
const HIDDEN_BIT: u64 = u64(1) << 52;
/** The exponents of the last bit of the smallest and of the largest f64. */
const MIN_QUANTUM: i32 = -1074;
const MAX_QUANTUM: i32 = 971;

export function isNaNF64(a: v128): v128 {
  return f64x2.ne(a, a);
}

/** Where `result` is NaN, gives the first operand that is one, quieted, or else the NaN of an invalid operation. */
export function propagateNaN(result: v128, first: v128, second: v128, third: v128): v128 {
  const lanes = isNaNF64(result);
  if (!v128.any_true(lanes)) return result;
  let nan = v128.bitselect(third, i64x2.splat(INVALID_OPERATION), isNaNF64(third));
  nan = v128.bitselect(second, nan, isNaNF64(second));
  nan = v128.bitselect(first, nan, isNaNF64(first));
  return v128.bitselect(v128.or(nan, i64x2.splat(QUIET_BIT)), result, lanes);
}

/** The significand of a finite number, with its leading one at bit 52. */
function significandOf(x: f64): u64 {
  const bits = reinterpret<u64>(abs(x));
  return bits >= HIDDEN_BIT ? (bits & (HIDDEN_BIT - 1)) | HIDDEN_BIT : bits << (clz(bits) - 11);
}

/** The exponent of the last bit of `significandOf`. */
function quantumOf(x: f64): i32 {
  const bits = reinterpret<u64>(abs(x));
  return MIN_QUANTUM + (bits >= HIDDEN_BIT ? i32(bits >> 52) - 1 : 11 - i32(clz(bits)));
}

/** Rounds `magnitude` * 2^`exponent`, which is not zero. `sign` is 1 or -1. */
function roundInteger(sign: f64, magnitude: v128, exponent: i32, rounding: Rounding): f64 {
  const quantum = max(exponent + bitLength128(magnitude) - 53, MIN_QUANTUM);
  let nearest: f64 = Infinity;
  let residual: f64 = -1;
  if (quantum <= MAX_QUANTUM) {
    // Two more bits are kept: the half, and whether anything lies below it.
    const excess = quantum - exponent - 2;
    const kept = excess >= 0 ? lowOf(shiftRightSticky(magnitude, excess)) : lowOf(magnitude) << u64(-excess);
    const roundsUp = (kept & 3) === 3 || (kept & 7) === 6;
    nearest = reinterpret<f64>((u64(quantum - MIN_QUANTUM) << 52) + (kept >> 2) + u64(roundsUp));
    if (!roundsUp) residual = f64(kept & 3);
  }
  return f64x2.extract_lane(steerF64(f64x2.splat(sign * nearest), f64x2.splat(sign * residual), rounding), 0);
}

/** a * b + c in integer arithmetic, for any operands and rounding. */
export function fusedExactly(a: f64, b: f64, c: f64, rounding: Rounding): f64 {
  const cancelled: f64 = rounding === Rounding.down ? -0.0 : 0.0;
  if (!isFinite(a) || !isFinite(b) || a === 0 || b === 0) {
    const product = a * b;
    const zerosDiffer = product === 0 && c === 0 && reinterpret<u64>(product) !== reinterpret<u64>(c);
    return zerosDiffer ? cancelled : product + c;
  }
  if (!isFinite(c)) return c;

  // Both terms start just below bit 126, which leaves room for a carry and a sign.
  const left = significandOf(a) << 10;
  const right = significandOf(b) << 10;
  const productExponent = quantumOf(a) + quantumOf(b) - 20;
  const addendExponent = c === 0 ? productExponent : quantumOf(c) - 73;
  const exponent = max(productExponent, addendExponent);
  const product = shiftRightSticky(uint128(productHigh(left, right), left * right), exponent - productExponent);
  const addend = shiftRightSticky(uint128(significandOf(c) << 9, 0), exponent - addendExponent);

  const sign = copysign<f64>(1, a) * copysign<f64>(1, b);
  const sum = add128(product, sign * c < 0 ? negate128(addend) : addend);
  if (!v128.any_true(sum)) return cancelled;
  if (i64(highOf(sum)) < 0) return roundInteger(-sign, negate128(sum), exponent, rounding);
  return roundInteger(sign, sum, exponent, rounding);
}

export function fusedRoundedF64(a: v128, b: v128, c: v128, rounding: Rounding): v128 {
  const first = fusedExactly(f64x2.extract_lane(a, 0), f64x2.extract_lane(b, 0), f64x2.extract_lane(c, 0), rounding);
  const second = fusedExactly(f64x2.extract_lane(a, 1), f64x2.extract_lane(b, 1), f64x2.extract_lane(c, 1), rounding);
  return f64x2.replace_lane(f64x2.splat(first), 1, second);
}

/** The leading 26 bits (Veltkamp's split). */
function leadingHalf(a: v128): v128 {
  const scaled = f64x2.mul(a, f64x2.splat(134217729));
  return f64x2.sub(scaled, f64x2.sub(scaled, a));
}

/** What rounding took from `product`, which is a * b (Dekker's product). */
function productResidual(a: v128, b: v128, product: v128): v128 {
  const aHigh = leadingHalf(a);
  const bHigh = leadingHalf(b);
  const aLow = f64x2.sub(a, aHigh);
  const bLow = f64x2.sub(b, bHigh);
  let residual = f64x2.sub(f64x2.mul(aHigh, bHigh), product);
  residual = f64x2.add(residual, f64x2.mul(aHigh, bLow));
  residual = f64x2.add(residual, f64x2.mul(aLow, bHigh));
  return f64x2.add(residual, f64x2.mul(aLow, bLow));
}

/** Without a fused instruction, Boldo and Melquiond's emulation holds short of underflow and overflow. */
export function fusedNearestF64(a: v128, b: v128, c: v128): v128 {
  if (RELAXED_FMA) return f64x2.relaxed_madd(a, b, c);
  const product = f64x2.mul(a, b);
  const sum = f64x2.add(product, c);
  const lost = inline.always(productResidual(a, b, product));
  const tail = inline.always(roundedSum(sumResidual(product, c, sum), lost, Rounding.odd));
  const result = f64x2.add(sum, tail);

  const zero = f64x2.splat(0);
  const trivial = v128.or(f64x2.eq(a, zero), f64x2.eq(b, zero));
  const finite = f64x2.lt(f64x2.abs(result), f64x2.splat(Infinity));
  const inRange = v128.and(finite, f64x2.gt(f64x2.abs(product), f64x2.splat(1e-270)));
  if (i64x2.all_true(v128.or(trivial, inRange))) return v128.bitselect(sum, result, trivial);
  return fusedRoundedF64(a, b, c, Rounding.nearest);
}
