// How the texture unit finds and reads texels, as recordings show it.

import { AddressMode, Image, Space, TexelKind } from "../generated/abi";
import { locate } from "./addressing";
import { rowOf, texelBytes } from "./images";
import { decode } from "./math/narrow";
import { loadNarrow } from "./transfer";

/** Positions and weights are fixed-point numbers with eight fraction bits. */
export const WEIGHT_BITS: i32 = 8;
export const WHOLE_WEIGHT: i32 = 1 << WEIGHT_BITS;

/** Far enough outside any image, and still far from overflow. */
const FARTHEST: f64 = 4_000_000;

/** A normalised coordinate keeps 21 fraction bits. */
const NORMALIZED_STEPS: f64 = 2_097_152;

/** A coordinate in texels; NaN and subnormals are 0. Wrapping and mirroring repeat every two widths, so a far one can be brought near. */
export function inTexels(coordinate: f32, extent: u32, mode: AddressMode, normalized: bool): f64 {
  let position = abs(coordinate) >= f32.MIN_NORMAL_VALUE ? <f64>coordinate : 0;
  if (!normalized) return min(max(position, -FARTHEST), FARTHEST);
  position = floor(position * NORMALIZED_STEPS) / NORMALIZED_STEPS;
  if (mode <= AddressMode.mirror) position = isFinite(position) ? position - 2 * floor(position / 2) : 0;
  return min(max(position * <f64>extent, -FARTHEST), FARTHEST);
}

/** The texel to the left of a filtered position, and the weight of the next, as one fixed-point number. */
export function footprintOf(position: f64): i32 {
  return <i32>floor((position - 0.5) * <f64>WHOLE_WEIGHT + 0.5);
}

/** The index inside the image that stands for `index`, or -1 for the border. */
function addressed(index: i32, extent: i32, mode: AddressMode): i32 {
  if (<u32>index < <u32>extent) return index;
  if (mode === AddressMode.border) return -1;
  if (mode > AddressMode.mirror) return index < 0 ? 0 : extent - 1;
  const folded = ((index % (2 * extent)) + 2 * extent) % (2 * extent);
  if (folded < extent) return folded;
  return mode === AddressMode.wrap ? folded - extent : 2 * extent - 1 - folded;
}

/** A texel's channels, each extended to a word. The border, missing channels and freed memory give zeros. */
function rawTexel(image: Image, x: i32, y: i32, z: i32): v128 {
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

/** The texel at `corner` of the footprint that starts at `origin`: bit n of the corner steps along axis n. */
export function texelAt(image: Image, origin: v128, corner: u32, mode: AddressMode): v128 {
  const x = addressed(i32x4.extract_lane(origin, 0) + (corner & 1), image.width, mode);
  const y = addressed(i32x4.extract_lane(origin, 1) + ((corner >> 1) & 1), image.height, mode);
  const z = addressed(i32x4.extract_lane(origin, 2) + (corner >> 2), image.depth, mode);
  return rawTexel(image, x, y, z);
}

export function largestOf(image: Image, bytes: u32): i32 {
  return (1 << (8 * bytes - (image.texelKind === TexelKind.signed ? 1 : 0))) - 1;
}

function normalize(values: v128, largest: i32): v128 {
  return f32x4.div(f32x4.convert_i32x4_s(i32x4.max_s(values, i32x4.splat(-largest))), f32x4.splat(<f32>largest));
}

/** What an unfiltered fetch gives. */
export function converted(image: Image, raw: v128): v128 {
  if (image.texelKind === TexelKind.float) return image.channelBytes === 2 ? decode(raw, 5, 10, 0x7bff) : raw;
  return image.normalizedRead ? normalize(raw, largestOf(image, image.channelBytes)) : raw;
}
