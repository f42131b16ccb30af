// 128-bit integers, held in a v128 because the interpreter allocates nothing.

export function uint128(high: u64, low: u64): v128 {
  return i64x2.replace_lane(i64x2.splat(low), 1, high);
}

export function highOf(value: v128): u64 {
  return i64x2.extract_lane(value, 1);
}

export function lowOf(value: v128): u64 {
  return i64x2.extract_lane(value, 0);
}

/** The upper 64 bits of a * b. */
export function productHigh(a: u64, b: u64): u64 {
  const aLow = u64(u32(a));
  const bLow = u64(u32(b));
  const first = (a >> 32) * bLow + ((aLow * bLow) >> 32);
  const second = aLow * (b >> 32) + u64(u32(first));
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

export function add128(a: v128, b: v128): v128 {
  const low = lowOf(a) + lowOf(b);
  return uint128(highOf(a) + highOf(b) + u64(low < lowOf(a)), low);
}

export function negate128(a: v128): v128 {
  return add128(v128.not(a), uint128(0, 1));
}

export function bitLength128(a: v128): i32 {
  return i32(highOf(a) !== 0 ? 128 - clz(highOf(a)) : 64 - clz(lowOf(a)));
}

/** Shifts right, and sets the lowest bit if any set bit fell off. */
export function shiftRightSticky(value: v128, amount: i32): v128 {
  const high = highOf(value);
  const low = lowOf(value);
  if (amount === 0) return value;
  if (amount >= 128) return uint128(0, u64((high | low) !== 0));
  if (amount >= 64) return shiftRightSticky(uint128(0, high | u64(low !== 0)), amount - 64);
  const rest = u64(64 - amount);
  return uint128(high >> u64(amount), (high << rest) | (low >> u64(amount)) | u64(low << rest !== 0));
}
