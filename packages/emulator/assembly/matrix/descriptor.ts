// Where the lines of a matrix lie in shared memory (PTX ISA, "Shared Memory Matrix Layout").

import { LINE_BYTES } from "../../generated/abi";

/** A 14-bit field, which counts lines. */
function bytesAt(descriptor: u64, position: u64): u32 {
  return (<u32>(descriptor >> position) & 0x3fff) * LINE_BYTES;
}

/** The log of how many lines lie side by side in a row of the swizzle pattern: 3 for 128 bytes, 0 for no swizzle. */
function swizzleBitsOf(descriptor: u64): u32 {
  return -(<u32>(descriptor >> 62)) & 3;
}

/** The first line of a tile, before swizzling. `outer` counts tiles along m or n, and `depth` along k. */
export function tileStart(descriptor: u64, outer: u32, depth: u32, transposed: bool): u32 {
  const start = bytesAt(descriptor, 0);
  const leading = bytesAt(descriptor, 16);
  const stride = bytesAt(descriptor, 32);
  const swizzleBits = swizzleBitsOf(descriptor);
  // Tiles lie side by side along one axis until they fill a pattern. Without a swizzle, that axis is always k.
  const swapped = transposed && swizzleBits !== 0;
  const along = swapped ? outer : depth;
  const pattern = along >> swizzleBits;
  return (
    start + pattern * leading + (along - (pattern << swizzleBits)) * LINE_BYTES + (swapped ? depth : outer) * stride
  );
}

/** The addresses of four lines of the tile at `start`. */
export function lineAddresses(descriptor: u64, start: u32, lines: v128): v128 {
  const swizzleBits = swizzleBitsOf(descriptor);
  const plain = i32x4.add(i32x4.splat(start), i32x4.shl(lines, 4 + swizzleBits));
  const patternRow = i32x4.sub(i32x4.shr_u(plain, 7), i32x4.splat(<u32>(descriptor >> 49)));
  return v128.xor(plain, i32x4.shl(v128.and(patternRow, i32x4.splat((1 << swizzleBits) - 1)), 4));
}
