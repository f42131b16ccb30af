import { F32_INFINITY, Rounding } from "../../generated/abi";
import { isNaNF64 } from "../math/double";
import { highWords, lowWords, predicatesOf, signBit } from "../math/lanes";
import { decode, encode } from "../math/narrow";
import { roundedSum } from "../math/rounding";
import { canonical, isNaNF32, nanWhere, roundToF32 } from "../math/single";

export function s32ToF32(a: v128): v128 {
  return f32x4.convert_i32x4_s(a);
}

export function u32ToF32(a: v128): v128 {
  return f32x4.convert_i32x4_u(a);
}

export function s32ToF64(a: v128): v128 {
  return f64x2.convert_low_i32x4_s(a);
}

export function u32ToF64(a: v128): v128 {
  return f64x2.convert_low_i32x4_u(a);
}

function joinWords(high: v128, a: v128, rounding: Rounding): v128 {
  return roundedSum(f64x2.mul(high, f64x2.splat(4294967296)), u32ToF64(lowWords(a, a)), rounding);
}

export function s64ToF64(a: v128, rounding: u32): v128 {
  return joinWords(s32ToF64(highWords(a, a)), a, rounding);
}

export function u64ToF64(a: v128, rounding: u32): v128 {
  return joinWords(u32ToF64(highWords(a, a)), a, rounding);
}

export function f32ToS32(a: v128): v128 {
  return i32x4.trunc_sat_f32x4_s(a);
}

export function f32ToU32(a: v128): v128 {
  return i32x4.trunc_sat_f32x4_u(a);
}

function topBitWhereNaN(integers: v128, a: v128): v128 {
  return v128.or(integers, signBit(predicatesOf(isNaNF64(a))));
}

export function f64ToS32(a: v128): v128 {
  return topBitWhereNaN(i32x4.trunc_sat_f64x2_s_zero(a), a);
}

export function f64ToU32(a: v128): v128 {
  return topBitWhereNaN(i32x4.trunc_sat_f64x2_u_zero(a), a);
}

export function f64ToS64(bits: u64): u64 {
  const a = reinterpret<f64>(bits);
  return isNaN(a) ? i64.MIN_VALUE : i64(a);
}

export function f64ToU64(bits: u64): u64 {
  const a = reinterpret<f64>(bits);
  return isNaN(a) ? u64(i64.MIN_VALUE) : u64(a);
}

/** Wasm leaves the bits of a converted NaN open, so they are spelt out. */
export function f32ToF64(a: v128): v128 {
  const wide = f64x2.promote_low_f32x4(a);
  const lanes = isNaNF64(wide);
  if (!v128.any_true(lanes)) return wide;
  const payload = i64x2.shl(i64x2.extend_low_i32x4_s(a), 29);
  return v128.bitselect(v128.or(payload, i64x2.splat(i64(0x7ff8) << 48)), wide, lanes);
}

function keepPayload(narrow: v128, a: v128): v128 {
  const lanes = isNaNF32(narrow);
  if (!v128.any_true(lanes)) return narrow;
  const payload = i32x4.shr_u(highWords(i64x2.shl(a, 12), a), 9);
  const nan = v128.or(v128.or(payload, signBit(highWords(a, a))), i32x4.splat(F32_INFINITY | 0x400000));
  return v128.bitselect(nan, narrow, lanes);
}

export function f64ToF32(a: v128): v128 {
  return inline.always(keepPayload(f32x4.demote_f64x2_zero(a), a));
}

export function f64ToF32Rounded(a: v128, rounding: u32, flush: u32): v128 {
  return keepPayload(roundToF32(a, a, rounding, flush !== 0), a);
}

export function f16ToF32(a: v128): v128 {
  return canonical(inline.always(decode(a, 5, 10, 0x7bff)));
}

export function f32ToF16(a: v128): v128 {
  return inline.always(encode(a, 5, 10, 0x7bff, Rounding.nearest));
}

export function f32ToBf16(a: v128): v128 {
  const belowHalf = i32x4.add(i32x4.splat(0x7fff), i32x4.shr_u(i32x4.shl(a, 15), 31));
  return i32x4.shr_u(nanWhere(i32x4.add(a, belowHalf), isNaNF32(a)), 16);
}

export function narrowToF32(a: v128, exponentBits: u32, fractionBits: u32, largest: u32): v128 {
  return decode(a, exponentBits, fractionBits, largest);
}

export function f32ToNarrow(a: v128, exponentBits: u32, fractionBits: u32, largest: u32, rounding: u32): v128 {
  return encode(a, exponentBits, fractionBits, largest, rounding);
}
