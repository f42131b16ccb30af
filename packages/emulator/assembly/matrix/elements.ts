// One element from each of four words, as an f32 and as the exponent that the adder aligns it by.

import { MatrixElement } from "../../generated/abi";
import { decode } from "../math/narrow";

export const F32_BIAS: i32 = 127;
export const F32_FRACTION_BITS: i32 = 23;

// Exponents have f32's bias, in 16 bits. These marks are so far out that the sum of two exponents still shows them.
/** A product with a zero has a negative exponent. */
const ZERO_MARK: i16 = -1024;
/** Of infinity and NaN; it outweighs a zero. */
const SPECIAL_MARK: i16 = 2048;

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
export function lowestExponentOf(element: MatrixElement): v128 {
  if (element === MatrixElement.f16 || element === MatrixElement.e5m2) return i16x8.splat(<i16>(F32_BIAS - 14));
  return i16x8.splat(<i16>(element === MatrixElement.e4m3 ? F32_BIAS - 6 : 1));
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

/** The low half of each word from the first, and the high half from the second. */
export function blendHalves(low: v128, high: v128): v128 {
  return i16x8.shuffle(low, high, 0, 9, 2, 11, 4, 13, 6, 15);
}

/** The exponents of eight values: those of `even` in the low halves of the words, those of `odd` in the high ones. */
export function exponentsOf(even: v128, odd: v128, lowest: v128): v128 {
  const zero = f32x4.splat(0);
  const isZero = inline.always(blendHalves(f32x4.eq(even, zero), f32x4.eq(odd, zero)));
  const fields = i16x8.shr_u(i16x8.shl(inline.always(blendHalves(i32x4.shr_u(even, 16), odd)), 1), 8);
  const special = v128.and(i16x8.eq(fields, i16x8.splat(0xff)), i16x8.splat(SPECIAL_MARK));
  return v128.or(i16x8.max_s(fields, lowest), v128.or(special, v128.and(isZero, i16x8.splat(ZERO_MARK))));
}

/** Toward zero. Only for values that fit, on which the relaxed instruction agrees with the strict one. */
export function truncate(values: v128): v128 {
  if (RELAXED_FMA) return i32x4.relaxed_trunc_f32x4_s(values);
  return i32x4.trunc_sat_f32x4_s(values);
}
