// One element from each of four words, as an f32 and as the exponent that the adder aligns it by.

import { F32_INFINITY, MatrixElement } from "../../generated/abi";
import { decode } from "../math/narrow";

export const F32_BIAS: i32 = 127;
export const F32_FRACTION_BITS: i32 = 23;

// Exponents have f32's bias. These two are so far out that the sum of two exponents still shows them.
/** A product with a zero has a negative exponent. */
export const ZERO_EXPONENT: i32 = -1000;
/** Of infinity and NaN; it outweighs a zero. */
export const SPECIAL_EXPONENT: i32 = 2000;

export function isFloat(element: MatrixElement): bool {
  return element <= MatrixElement.e5m2;
}

/** The log of how many values a word holds. Single bits stay packed, so a word of them is one value. */
export function valuesPerWordLog(element: MatrixElement): u32 {
  if (element === MatrixElement.tf32 || element === MatrixElement.b1) return 0;
  if (element <= MatrixElement.bf16) return 1;
  return element <= MatrixElement.u8 ? 2 : 3;
}

/** The exponent of the smallest normal number. A subnormal has it too, as the hardware does not normalise. */
export function lowestExponentOf(element: MatrixElement): i32 {
  if (element === MatrixElement.f16 || element === MatrixElement.e5m2) return F32_BIAS - 14;
  return element === MatrixElement.e4m3 ? F32_BIAS - 6 : 1;
}

function integerAt(words: v128, position: u32, bits: u32, signed: bool): v128 {
  const top = i32x4.shl(words, 32 - bits * (position + 1));
  return f32x4.convert_i32x4_s(signed ? i32x4.shr_s(top, 32 - bits) : i32x4.shr_u(top, 32 - bits));
}

export function valueAt(words: v128, position: u32, element: MatrixElement): v128 {
  switch (element) {
    case MatrixElement.f16:
      return inline.always(decode(i32x4.shr_u(words, 16 * position), 5, 10, 0x7bff));
    case MatrixElement.bf16:
      return i32x4.shl(i32x4.shr_u(words, 16 * position), 16);
    case MatrixElement.tf32:
      return i32x4.shl(i32x4.shr_u(words, 13), 13);
    case MatrixElement.e4m3:
      return inline.always(decode(i32x4.shr_u(words, 8 * position), 4, 3, 0x7e));
    case MatrixElement.e5m2:
      return inline.always(decode(i32x4.shr_u(words, 8 * position), 5, 2, 0x7b));
    case MatrixElement.s8:
    case MatrixElement.u8:
      return inline.always(integerAt(words, position, 8, element === MatrixElement.s8));
    case MatrixElement.s4:
    case MatrixElement.u4:
      return inline.always(integerAt(words, position, 4, element === MatrixElement.s4));
    default:
      return words;
  }
}

export function exponentsOf(values: v128, lowest: i32): v128 {
  const magnitudes = f32x4.abs(values);
  const finite = i32x4.max_s(i32x4.shr_u(magnitudes, F32_FRACTION_BITS), i32x4.splat(lowest));
  const special = v128.and(i32x4.gt_s(magnitudes, i32x4.splat(F32_INFINITY - 1)), i32x4.splat(SPECIAL_EXPONENT));
  const zero = v128.and(i32x4.eq(magnitudes, i32x4.splat(0)), i32x4.splat(ZERO_EXPONENT));
  return i32x4.add(finite, v128.or(special, zero));
}

/** Eight exponents of 16 bits, in the order of their columns. */
export function interleaveExponents(even: v128, odd: v128): v128 {
  return i16x8.shuffle(even, odd, 0, 8, 2, 10, 4, 12, 6, 14);
}
