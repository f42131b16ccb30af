// Floats narrower than f32. A format is its fraction bits, its exponent bits, and the bits of its largest number;
// the code after that one is infinity, or NaN in a format that has no infinity.

import { F32_INFINITY, F32_MIN_NORMAL, Rounding } from "../../generated/abi";
import { signMask } from "./lanes";
import { steer } from "./rounding";
import { isNaNF32 } from "./single";

/** What to add to a format's exponent field, once it lies where f32 has its own. */
function rebiasOf(exponentBits: u32): u32 {
  return (128 - (1 << (exponentBits - 1))) << 23;
}

/** Any NaN becomes all ones without the sign. */
export function encode(a: v128, exponentBits: u32, fractionBits: u32, largest: u32, rounding: Rounding): v128 {
  const dropped = 23 - fractionBits;
  const rebias = rebiasOf(exponentBits);
  const magnitude = f32x4.abs(a);

  const rebiased = i32x4.sub(magnitude, i32x4.splat(rebias));
  const lastBit = i32x4.shr_u(i32x4.shl(rebiased, 31 - dropped), 31);
  const normal = i32x4.shr_u(i32x4.add(i32x4.add(rebiased, lastBit), i32x4.splat((1 << (dropped - 1)) - 1)), dropped);
  // Adding a number whose last bit is worth one subnormal step lets the processor round.
  const anchor = i32x4.splat(rebias + (dropped + 1) * F32_MIN_NORMAL);
  const subnormal = i32x4.sub(f32x4.add(magnitude, anchor), anchor);
  const isSubnormal = i32x4.lt_s(rebiased, i32x4.splat(F32_MIN_NORMAL));
  let code = i32x4.min_u(v128.bitselect(subnormal, normal, isSubnormal), i32x4.splat(largest + 1));

  if (rounding !== Rounding.nearest) {
    const nearest = decode(code, exponentBits, fractionBits, largest);
    code = steer<i32>(code, signMask(a), f32x4.gt(nearest, magnitude), f32x4.lt(nearest, magnitude), rounding);
  }
  const signPosition = exponentBits + fractionBits;
  const signed = v128.or(code, i32x4.shl(i32x4.shr_u(a, 31), signPosition));
  return v128.bitselect(i32x4.splat((1 << signPosition) - 1), signed, isNaNF32(a));
}

/** Ignores the bits above the format. A NaN keeps its sign and payload. */
export function decode(code: v128, exponentBits: u32, fractionBits: u32, largest: u32): v128 {
  const signPosition = exponentBits + fractionBits;
  const rebias = rebiasOf(exponentBits);
  const fields = i32x4.shr_u(i32x4.shl(code, 32 - signPosition), 9 - exponentBits);

  const normal = i32x4.add(fields, i32x4.splat(rebias));
  const smallest = i32x4.splat(rebias + F32_MIN_NORMAL);
  const subnormal = f32x4.sub(i32x4.add(fields, smallest), smallest);
  const finite = v128.bitselect(subnormal, normal, i32x4.lt_s(fields, i32x4.splat(F32_MIN_NORMAL)));
  const special = v128.and(i32x4.gt_s(fields, i32x4.splat(largest << (23 - fractionBits))), i32x4.splat(F32_INFINITY));
  return v128.or(v128.or(finite, special), i32x4.shl(i32x4.shr_u(code, signPosition), 31));
}
