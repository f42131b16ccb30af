// The arithmetic of the texture unit, as recordings show it.

import { AddressMode, Image, Space, TexelKind } from "../generated/abi";
import { locate } from "./addressing";
import { rowOf, texelBytes } from "./images";
import { canonical } from "./math/single";
import { f16ToF32 } from "./primitives/convert";
import { loadNarrow } from "./transfer";

/** Positions and weights are fixed-point numbers with eight fraction bits. */
export const WEIGHT_BITS: i32 = 8;
export const WHOLE_WEIGHT: i32 = 1 << WEIGHT_BITS;

/** Far enough outside any image, and still far from overflow. */
const FARTHEST: f64 = 4_000_000;

/** A coordinate in texels. Wrapping and mirroring repeat every two widths, so a far one can be brought near. */
export function inTexels(coordinate: f32, extent: u32, mode: AddressMode, normalized: bool): f64 {
  let position = isNaN(coordinate) ? 0 : <f64>coordinate;
  if (!normalized) return min(max(position, -FARTHEST), FARTHEST);
  if (mode <= AddressMode.mirror) position = isFinite(position) ? position - 2 * floor(position / 2) : 0;
  return min(max(position * <f64>extent, -FARTHEST), FARTHEST);
}

/** The texel to the left of a filtered position, and the weight of the next, as one fixed-point number. */
export function footprintOf(position: f64): i32 {
  return <i32>floor((position - 0.5) * <f64>WHOLE_WEIGHT + 0.5);
}

/** The index inside the image that stands for `index`, or -1 for the border. */
export function addressed(index: i32, extent: i32, mode: AddressMode): i32 {
  if (<u32>index < <u32>extent) return index;
  if (mode === AddressMode.border) return -1;
  if (mode > AddressMode.mirror) return index < 0 ? 0 : extent - 1;
  const folded = ((index % (2 * extent)) + 2 * extent) % (2 * extent);
  if (folded < extent) return folded;
  return mode === AddressMode.wrap ? folded - extent : 2 * extent - 1 - folded;
}

/** A texel's channels, each extended to a word. The border, missing channels and freed memory give zeros. */
export function rawTexel(image: Image, x: i32, y: i32, z: i32): v128 {
  let texel = i32x4.splat(0);
  if ((x | y | z) < 0) return texel;
  const size = image.channelBytes;
  const flat = locate(Space.global, rowOf(image, y, z) + <u64>(x * texelBytes(image)), texelBytes(image), 0);
  if (flat === 0) return texel;
  for (let channel = image.channels; channel-- > 0; ) {
    texel = i32x4.replace_lane(i32x4.shuffle(texel, texel, 0, 0, 1, 2), 0, loadNarrow(flat + channel * size, size));
  }
  const unused = 32 - 8 * size;
  return image.texelKind === TexelKind.signed ? i32x4.shr_s(i32x4.shl(texel, unused), unused) : texel;
}

function largestOf(image: Image, bytes: u32): i32 {
  return (1 << (8 * bytes - (image.texelKind === TexelKind.signed ? 1 : 0))) - 1;
}

function normalize(values: v128, largest: i32): v128 {
  return f32x4.div(f32x4.convert_i32x4_s(i32x4.max_s(values, i32x4.splat(-largest))), f32x4.splat(<f32>largest));
}

/** What an unfiltered fetch gives. */
export function converted(image: Image, raw: v128): v128 {
  if (image.texelKind === TexelKind.float) return image.channelBytes === 2 ? f16ToF32(raw) : raw;
  return image.normalizedRead ? normalize(raw, largestOf(image, image.channelBytes)) : raw;
}

/** What the filter blends: floats as they are, and normalised integers widened to 16 bits. */
export function filterInput(image: Image, raw: v128): v128 {
  if (image.texelKind === TexelKind.float) return converted(image, raw);
  return f32x4.nearest(
    f32x4.mul(normalize(raw, largestOf(image, image.channelBytes)), f32x4.splat(<f32>largestOf(image, 2))),
  );
}

function roundHalfAway(value: f64): f64 {
  return copysign(floor(abs(value) + 0.5), value);
}

/** Rounds to this many significant bits, and to no finer step than `finest`, with ties away from zero. */
function roundSignificant(value: f64, bits: i32, finest: f64): f32 {
  if (!isFinite(value)) return <f32>value;
  const leading = reinterpret<f64>(reinterpret<u64>(value) & 0x7ff0_0000_0000_0000);
  const step = max(leading / <f64>(1 << (bits - 1)), finest);
  return <f32>(roundHalfAway(value / step) * step);
}

/** One channel of a filtered fetch, from the weighted sum of its inputs. */
export function filterOutput(image: Image, weightedSum: f64): u32 {
  const value = weightedSum / <f64>WHOLE_WEIGHT;
  let result: f32;
  if (image.texelKind !== TexelKind.float) result = <f32>floor(value + 0.5) / <f32>largestOf(image, 2);
  else if (image.channelBytes === 2) result = roundSignificant(value, 11, 1.0 / 16_777_216);
  else result = roundSignificant(value, 24, f64.MIN_NORMAL_VALUE);
  return i32x4.extract_lane(canonical(f32x4.splat(result)), 0);
}
