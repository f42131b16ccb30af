import { highWords, signMask } from "../math/lanes";

export function move(a: v128): v128 {
  return a;
}

export function choose(a: v128, b: v128, predicate: v128): v128 {
  return v128.bitselect(a, b, predicate);
}

export function and32(a: v128, b: v128): v128 {
  return v128.and(a, b);
}

export function or32(a: v128, b: v128): v128 {
  return v128.or(a, b);
}

export function xor32(a: v128, b: v128): v128 {
  return v128.xor(a, b);
}

export function shiftLeftBy32(a: v128, amount: u32): v128 {
  return i32x4.shl(a, amount);
}

export function shiftRightByU32(a: v128, amount: u32): v128 {
  return i32x4.shr_u(a, amount);
}

export function shiftRightByS32(a: v128, amount: u32): v128 {
  return i32x4.shr_s(a, amount);
}

export function signExtend(a: v128, width: u32): v128 {
  return i32x4.shr_s(i32x4.shl(a, 32 - width), 32 - width);
}

export function extractFieldU32(a: v128, left: u32, right: u32): v128 {
  return i32x4.shr_u(i32x4.shl(a, left), right);
}

export function extractFieldS32(a: v128, left: u32, right: u32): v128 {
  return i32x4.shr_s(i32x4.shl(a, left), right);
}

export function funnelLeftBy32(low: v128, high: v128, amount: u32): v128 {
  return v128.or(i32x4.shl(high, amount), i32x4.shr_u(low, 32 - amount));
}

export function shiftLeftBy64(a: v128, amount: u32): v128 {
  return i64x2.shl(a, amount);
}

export function shiftRightByU64(a: v128, amount: u32): v128 {
  return i64x2.shr_u(a, amount);
}

export function shiftRightByS64(a: v128, amount: u32): v128 {
  return i64x2.shr_s(a, amount);
}

/** Zero from 32 on. Wasm shifts all lanes alike, so a shift that varies is a product with this. */
function powerOfTwo(exponent: v128): v128 {
  const clamped = i32x4.min_u(exponent, i32x4.splat(32));
  const everyByte = i8x16.shuffle(clamped, clamped, 0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12);
  return i8x16.swizzle(i32x4(0x08040201, 0x80402010, 0, 0), i8x16.sub(everyByte, i32x4.splat(0x18100800)));
}

export function shiftLeft32(a: v128, amount: v128): v128 {
  return i32x4.mul(a, powerOfTwo(amount));
}

export function shiftRightU32(a: v128, amount: v128): v128 {
  const factor = powerOfTwo(v128.xor(amount, i32x4.splat(31)));
  const lower = i64x2.shl(i64x2.extmul_low_i32x4_u(a, factor), 1);
  const upper = i64x2.shl(i64x2.extmul_high_i32x4_u(a, factor), 1);
  return highWords(lower, upper);
}

export function shiftRightS32(a: v128, amount: v128): v128 {
  const sign = signMask(a);
  return v128.xor(shiftRightU32(v128.xor(a, sign), amount), sign);
}

export function shiftLeft64(a: u64, amount: u32): u64 {
  return amount < 64 ? a << amount : 0;
}

export function shiftRightU64(a: u64, amount: u32): u64 {
  return amount < 64 ? a >> amount : 0;
}

export function shiftRightS64(a: u64, amount: u32): u64 {
  return i64(a) >> min<u32>(amount, 63);
}

export function pickBytes(a: v128, b: v128, fromA: u32, fromB: u32): v128 {
  const laneStarts = i32x4(0, 0x04040404, 0x08080808, 0x0c0c0c0c);
  const bytesOfA = i8x16.swizzle(a, v128.or(i32x4.splat(fromA), laneStarts));
  return v128.or(bytesOfA, i8x16.swizzle(b, v128.or(i32x4.splat(fromB), laneStarts)));
}

export function permuteBytes(a: u32, b: u32, selectors: u32): u32 {
  const bytes = (u64(b) << 32) | a;
  let result: u32 = 0;
  for (let index: u32 = 0; index < 4; index++) {
    const selector = selectors >> (4 * index);
    const byte = i8(bytes >> (8 * (selector & 7)));
    result |= u32(u8(selector & 8 ? byte >> 7 : byte)) << (8 * index);
  }
  return result;
}

export function countOnes32(a: v128): v128 {
  return i32x4.extadd_pairwise_i16x8_u(i16x8.extadd_pairwise_i8x16_u(i8x16.popcnt(a)));
}

export function countLeadingZeros32(a: u32): u32 {
  return clz(a);
}

export function countLeadingZeros64(a: u64): u32 {
  return u32(clz(a));
}

export function reverseBits32(a: v128): v128 {
  const reversedNibbles = i8x16(0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15);
  const bytes = i8x16.shuffle(a, a, 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
  const fromLow = i8x16.swizzle(reversedNibbles, v128.and(bytes, i8x16.splat(15)));
  return v128.or(i32x4.shl(fromLow, 4), i8x16.swizzle(reversedNibbles, i8x16.shr_u(bytes, 4)));
}

export function findSetBit(mask: u32, base: u32, offset: u32): u32 {
  if (offset === 0) return base < 32 && (mask >> base) & 1 ? base : u32.MAX_VALUE;
  // The hardware gives 0 for the one offset that has no negation.
  if (i32(offset) === i32.MIN_VALUE) return 0;
  const step = i32(offset) > 0 ? 1 : -1;
  let remaining = offset;
  for (let position = base; position < 32; position += step) {
    if ((mask >> position) & 1) remaining -= step;
    if (remaining === 0) return position;
  }
  return u32.MAX_VALUE;
}
