import { highWords, lowWords, predicatesOf, signMask, upperHalf } from "../math/lanes";
import { productHigh } from "../math/uint128";

export function add32(a: v128, b: v128): v128 {
  return i32x4.add(a, b);
}

export function subtract32(a: v128, b: v128): v128 {
  return i32x4.sub(a, b);
}

export function multiply32(a: v128, b: v128): v128 {
  return i32x4.mul(a, b);
}

export function multiplyAdd32(a: v128, b: v128, c: v128): v128 {
  return i32x4.add(i32x4.mul(a, b), c);
}

export function multiplyHighU32(a: v128, b: v128): v128 {
  return highWords(i64x2.extmul_low_i32x4_u(a, b), i64x2.extmul_high_i32x4_u(a, b));
}

export function multiplyHighS32(a: v128, b: v128): v128 {
  return highWords(i64x2.extmul_low_i32x4_s(a, b), i64x2.extmul_high_i32x4_s(a, b));
}

export function multiplyWideU32(a: v128, b: v128): v128 {
  return i64x2.extmul_low_i32x4_u(a, b);
}

export function multiplyWideS32(a: v128, b: v128): v128 {
  return i64x2.extmul_low_i32x4_s(a, b);
}

export function multiplyAddWideU32(a: v128, b: v128, c: v128): v128 {
  return i64x2.add(i64x2.extmul_low_i32x4_u(a, b), c);
}

export function multiplyAddWideS32(a: v128, b: v128, c: v128): v128 {
  return i64x2.add(i64x2.extmul_low_i32x4_s(a, b), c);
}

/** An f64 divides 32-bit integers exactly enough. Adding 1.5 * 2^52 leaves the quotient in its low word. */
function integerQuotient(a: v128, b: v128): v128 {
  return f64x2.add(f64x2.trunc(f64x2.div(a, b)), f64x2.splat(6755399441055744));
}

function onesWhereZero(result: v128, divisor: v128): v128 {
  return v128.or(result, i32x4.eq(divisor, i32x4.splat(0)));
}

export function divideU32(a: v128, b: v128): v128 {
  const lower = integerQuotient(f64x2.convert_low_i32x4_u(a), f64x2.convert_low_i32x4_u(b));
  const upper = integerQuotient(f64x2.convert_low_i32x4_u(upperHalf(a)), f64x2.convert_low_i32x4_u(upperHalf(b)));
  return onesWhereZero(lowWords(lower, upper), b);
}

export function divideS32(a: v128, b: v128): v128 {
  const lower = integerQuotient(f64x2.convert_low_i32x4_s(a), f64x2.convert_low_i32x4_s(b));
  const upper = integerQuotient(f64x2.convert_low_i32x4_s(upperHalf(a)), f64x2.convert_low_i32x4_s(upperHalf(b)));
  return onesWhereZero(lowWords(lower, upper), b);
}

export function remainderU32(a: v128, b: v128): v128 {
  return onesWhereZero(i32x4.sub(a, i32x4.mul(divideU32(a, b), b)), b);
}

export function remainderS32(a: v128, b: v128): v128 {
  return onesWhereZero(i32x4.sub(a, i32x4.mul(divideS32(a, b), b)), b);
}

export function absolute32(a: v128): v128 {
  return i32x4.abs(a);
}

export function minimumU32(a: v128, b: v128): v128 {
  return i32x4.min_u(a, b);
}

export function minimumS32(a: v128, b: v128): v128 {
  return i32x4.min_s(a, b);
}

export function maximumU32(a: v128, b: v128): v128 {
  return i32x4.max_u(a, b);
}

export function maximumS32(a: v128, b: v128): v128 {
  return i32x4.max_s(a, b);
}

/** An overflow takes the limit on the side of the first operand. */
function saturateWhere(result: v128, a: v128, overflowSigns: v128): v128 {
  return v128.bitselect(v128.xor(signMask(a), i32x4.splat(i32.MAX_VALUE)), result, signMask(overflowSigns));
}

export function addSaturatedS32(a: v128, b: v128): v128 {
  const sum = i32x4.add(a, b);
  return saturateWhere(sum, a, v128.andnot(v128.xor(a, sum), v128.xor(a, b)));
}

export function subtractSaturatedS32(a: v128, b: v128): v128 {
  const difference = i32x4.sub(a, b);
  return saturateWhere(difference, a, v128.and(v128.xor(a, difference), v128.xor(a, b)));
}

export function carryOut(a: v128, b: v128, sum: v128): v128 {
  return i32x4.shr_u(v128.or(v128.and(a, b), v128.andnot(v128.or(a, b), sum)), 31);
}

function oddBytes(a: v128, signed: u32): v128 {
  return signed ? i16x8.shr_s(a, 8) : i16x8.shr_u(a, 8);
}

export function dotBytes(a: v128, b: v128, c: v128, aSigned: u32, bSigned: u32): v128 {
  const odd = i32x4.dot_i16x8_s(oddBytes(a, aSigned), oddBytes(b, bSigned));
  const even = i32x4.dot_i16x8_s(oddBytes(i16x8.shl(a, 8), aSigned), oddBytes(i16x8.shl(b, 8), bSigned));
  return i32x4.add(i32x4.add(odd, even), c);
}

export function add64(a: v128, b: v128): v128 {
  return i64x2.add(a, b);
}

export function subtract64(a: v128, b: v128): v128 {
  return i64x2.sub(a, b);
}

export function multiply64(a: v128, b: v128): v128 {
  return i64x2.mul(a, b);
}

export function multiplyHighU64(a: u64, b: u64): u64 {
  return productHigh(a, b);
}

export function multiplyHighS64(a: u64, b: u64): u64 {
  return productHigh(a, b) - (i64(a) < 0 ? b : 0) - (i64(b) < 0 ? a : 0);
}

export function divideU64(a: u64, b: u64): u64 {
  return b === 0 ? u64.MAX_VALUE : a / b;
}

export function divideS64(a: u64, b: u64): u64 {
  if (b === 0) return u64.MAX_VALUE;
  // Wasm traps where the quotient overflows.
  return i64(b) === -1 ? 0 - a : u64(i64(a) / i64(b));
}

export function remainderU64(a: u64, b: u64): u64 {
  return b === 0 ? u64.MAX_VALUE : a % b;
}

export function remainderS64(a: u64, b: u64): u64 {
  return b === 0 ? u64.MAX_VALUE : u64(i64(a) % i64(b));
}

export function equal32(a: v128, b: v128): v128 {
  return i32x4.eq(a, b);
}

export function notEqual32(a: v128, b: v128): v128 {
  return i32x4.ne(a, b);
}

export function lessU32(a: v128, b: v128): v128 {
  return i32x4.lt_u(a, b);
}

export function lessS32(a: v128, b: v128): v128 {
  return i32x4.lt_s(a, b);
}

export function lessOrEqualU32(a: v128, b: v128): v128 {
  return i32x4.le_u(a, b);
}

export function lessOrEqualS32(a: v128, b: v128): v128 {
  return i32x4.le_s(a, b);
}

export function equal64(a: v128, b: v128): v128 {
  return predicatesOf(i64x2.eq(a, b));
}

export function notEqual64(a: v128, b: v128): v128 {
  return predicatesOf(i64x2.ne(a, b));
}

/** Wasm compares 64-bit lanes only as signed. */
function flipSign(a: v128): v128 {
  return v128.xor(a, i64x2.splat(i64.MIN_VALUE));
}

export function lessU64(a: v128, b: v128): v128 {
  return lessS64(flipSign(a), flipSign(b));
}

export function lessS64(a: v128, b: v128): v128 {
  return predicatesOf(i64x2.lt_s(a, b));
}

export function lessOrEqualU64(a: v128, b: v128): v128 {
  return lessOrEqualS64(flipSign(a), flipSign(b));
}

export function lessOrEqualS64(a: v128, b: v128): v128 {
  return predicatesOf(i64x2.le_s(a, b));
}
