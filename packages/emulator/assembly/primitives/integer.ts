export function add32(a: v128, b: v128): v128 {
  return i32x4.add(a, b);
}

export function subtract32(a: v128, b: v128): v128 {
  return i32x4.sub(a, b);
}

export function multiply32(a: v128, b: v128): v128 {
  return i32x4.mul(a, b);
}

export function add64(a: v128, b: v128): v128 {
  return i64x2.add(a, b);
}

export function equal32(a: v128, b: v128): v128 {
  return i32x4.eq(a, b);
}
