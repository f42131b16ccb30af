// Linear filtering, bit for bit as a Hopper GPU does it. The rules were fitted to tests/cases/execution/sampling.json.

import { AddressMode, Image, TexelKind } from "../generated/abi";
import { extentsOf } from "./images";
import { flushed } from "./math/single";
import { converted, largestOf, texelAt, WEIGHT_BITS, WHOLE_WEIGHT } from "./sampling";

const CORNERS_PER_SLICE: u32 = 4;
const EXPONENT_FIELD: u64 = 0x7ff0_0000_0000_0000;
/** Texels are aligned to the largest of their slice, and keep this many bits below its last. */
const GUARD_BITS: i32 = 4;

function share(weight: i32, fraction: i32): i32 {
  return (weight * fraction + WHOLE_WEIGHT / 2) >> WEIGHT_BITS;
}

/** The whole weight is split along z, then x, then y, rounding each time, so the parts always add up. */
function weightOf(fractions: v128, corner: u32): i32 {
  const a = i32x4.extract_lane(fractions, 0);
  const b = i32x4.extract_lane(fractions, 1);
  const c = i32x4.extract_lane(fractions, 2);
  const slice = corner & 4 ? c : WHOLE_WEIGHT - c;
  const right = share(slice, a);
  const side = corner & 1 ? right : slice - right;
  const upper = corner & 1 ? share(side, b) : side - share(side, WHOLE_WEIGHT - b);
  return corner & 2 ? upper : side - upper;
}

function blendIntegers(image: Image, origin: v128, fractions: v128, mode: AddressMode): v128 {
  let sum = i32x4.splat(0);
  for (let corner: u32 = 0; corner < 2 * CORNERS_PER_SLICE; corner++) {
    const weight = weightOf(fractions, corner);
    if (weight !== 0) sum = i32x4.add(sum, i32x4.mul(i32x4.splat(weight), texelAt(image, origin, corner, mode)));
  }

  // The result has 16 bits, so bytes are stretched to that range.
  if (image.channelBytes === 1 && image.texelKind === TexelKind.signed) {
    const excess = i32x4.add(i32x4.mul(i32x4.shr_s(sum, 4), i32x4.splat(257)), i32x4.splat(1024));
    sum = i32x4.add(sum, i32x4.shr_s(excess, 11));
  } else {
    if (image.channelBytes === 1) sum = i32x4.mul(sum, i32x4.splat(257));
    sum = i32x4.shr_s(i32x4.add(sum, i32x4.splat(WHOLE_WEIGHT / 2)), WEIGHT_BITS);
  }
  const largest = largestOf(image, 2);
  return f32x4.div(f32x4.convert_i32x4_s(i32x4.max_s(sum, i32x4.splat(-largest))), f32x4.splat(<f32>largest));
}

/** What the last of `digits` bits is worth in a number of this size, in a format whose normal range starts there. */
function lastPlace(values: v128, digits: i32, smallestNormal: f64): v128 {
  const leading = f64x2.max(v128.and(values, i64x2.splat(EXPONENT_FIELD)), f64x2.splat(smallestNormal));
  return f64x2.div(f64x2.min(leading, f64x2.splat(<f64>f32.MAX_VALUE)), f64x2.splat(<f64>(1 << (digits - 1))));
}

/** Two channels of a texel. */
function pairAt(image: Image, origin: v128, corner: u32, mode: AddressMode, isBack: bool): v128 {
  const texel = flushed(converted(image, texelAt(image, origin, corner, mode)));
  return f64x2.promote_low_f32x4(isBack ? i64x2.shuffle(texel, texel, 1, 1) : texel);
}

function blendPair(image: Image, origin: v128, fractions: v128, mode: AddressMode, isBack: bool): v128 {
  const isHalf = image.channelBytes === 2;
  const digits = isHalf ? 11 : 24;
  const smallestNormal = isHalf ? 1.0 / 16_384 : <f64>f32.MIN_NORMAL_VALUE;
  let sum = f64x2.splat(-0.0);
  for (let first: u32 = 0; first < 2 * CORNERS_PER_SLICE; first += CORNERS_PER_SLICE) {
    let largest = f64x2.splat(0);
    for (let corner = first; corner < first + CORNERS_PER_SLICE; corner++) {
      if (weightOf(fractions, corner) === 0) continue;
      largest = f64x2.pmax(largest, f64x2.abs(pairAt(image, origin, corner, mode, isBack)));
    }
    const unit = lastPlace(largest, digits + GUARD_BITS, smallestNormal);
    for (let corner = first; corner < first + CORNERS_PER_SLICE; corner++) {
      const weight = weightOf(fractions, corner);
      if (weight === 0) continue;
      const aligned = f64x2.mul(f64x2.trunc(f64x2.div(pairAt(image, origin, corner, mode, isBack), unit)), unit);
      sum = f64x2.add(sum, f64x2.mul(aligned, f64x2.splat(<f64>weight / <f64>WHOLE_WEIGHT)));
    }
  }

  // Ties round away from zero.
  const step = lastPlace(sum, digits, smallestNormal);
  const magnitude = f64x2.mul(f64x2.floor(f64x2.add(f64x2.div(f64x2.abs(sum), step), f64x2.splat(0.5))), step);
  return f32x4.demote_f64x2_zero(v128.bitselect(sum, magnitude, f64x2.splat(-0.0)));
}

/** The four channels at a position in fixed point. */
export function blend(image: Image, footprint: v128, mode: AddressMode): v128 {
  let position = footprint;
  if (mode === AddressMode.clamp) {
    const last = i32x4.shl(i32x4.sub(extentsOf(image), i32x4.splat(1)), WEIGHT_BITS);
    position = i32x4.max_s(i32x4.min_s(position, last), i32x4.splat(0));
  }
  const origin = i32x4.shr_s(position, WEIGHT_BITS);
  const fractions = v128.and(position, i32x4.splat(WHOLE_WEIGHT - 1));
  if (image.texelKind !== TexelKind.float) return blendIntegers(image, origin, fractions, mode);

  const front = blendPair(image, origin, fractions, mode, false);
  const back = image.channels > 2 ? blendPair(image, origin, fractions, mode, true) : i32x4.splat(0);
  const result = flushed(i64x2.shuffle(front, back, 0, 2));
  const nan = i32x4.splat(image.channelBytes === 2 ? 0x7fff_e000 : 0x7fff_ffff);
  return v128.bitselect(nan, result, f32x4.ne(result, result));
}
