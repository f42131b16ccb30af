// Moves between four lanes of 32 bits and two pairs of lanes of 64 bits.

/** Brings lanes 2 and 3 to where `promote_low` and `extend_low` read. */
export function upperHalf(words: v128): v128 {
  return v128.shuffle<u64>(words, words, 1, 1);
}

export function joinHalves(lower: v128, upper: v128): v128 {
  return v128.shuffle<u64>(lower, upper, 0, 2);
}

export function lowWords(lower: v128, upper: v128): v128 {
  return v128.shuffle<u32>(lower, upper, 0, 2, 4, 6);
}

export function highWords(lower: v128, upper: v128): v128 {
  return v128.shuffle<u32>(lower, upper, 1, 3, 5, 7);
}

/** Turns the result of a 64-bit comparison into two predicates. */
export function predicatesOf(wide: v128): v128 {
  return lowWords(wide, wide);
}

export function signMask(words: v128): v128 {
  return i32x4.shr_s(words, 31);
}

export function signBit(words: v128): v128 {
  return i32x4.shl(i32x4.shr_u(words, 31), 31);
}
