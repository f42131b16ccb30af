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

/** PTX clamps the amount to the width, where Wasm wraps it. */
export function shiftLeft32(a: u32, amount: u32): u32 {
  return amount < 32 ? a << amount : 0;
}
