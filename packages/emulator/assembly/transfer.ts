// Moves data between memory and planes, at flat addresses that have been checked.

import { ALL_LANES, Operation, PLANE_BYTES } from "../generated/abi";
import { destination, source } from "./operands";
import { blendChunk, CHUNK_BYTES, copyPlane, fillLanes, laneOf, planeOf } from "./planes";

/** The first source of a store that is data, after the two words of the address. */
export const FIRST_DATA_SOURCE: u32 = 2;

/** Up to a word, zero-extended. */
export function loadNarrow(flat: usize, size: u32): u32 {
  if (size === 1) return load<u8>(flat);
  return size === 2 ? load<u16>(flat) : load<u32>(flat);
}

/** Up to two words, zero-extended. */
export function loadValue(flat: usize, size: u32): u64 {
  return size === 8 ? load<u64>(flat) : <u64>loadNarrow(flat, size);
}

export function storeNarrow(flat: usize, size: u32, value: u32): void {
  if (size === 1) store<u8>(flat, value);
  else if (size === 2) store<u16>(flat, value);
  else store<u32>(flat, value);
}

/** Every lane reads the same bytes. */
export function broadcast(operation: Operation, flat: usize, size: u32, mask: u32): void {
  for (let word: u32 = 0; word < <u32>operation.destinationCount; word++) {
    inline.always(fillLanes(destination(operation, word), loadNarrow(flat + 4 * word, size), mask));
  }
}

/** The 32 lanes read values of up to a word that lie side by side. */
export function loadContiguous(plane: usize, flat: usize, size: u32): void {
  if (size === 4) {
    inline.always(copyPlane(plane, flat));
    return;
  }
  for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
    const halves = size === 2 ? v128.load64_zero(flat + at / 2) : v128.load8x8_u(flat + at / 4);
    v128.store(plane + at, i32x4.extend_low_i16x8_u(halves));
  }
}

export function gatherWords(addresses: usize, offset: u32): v128 {
  let chunk = v128.load32_zero(load<u32>(addresses) + offset);
  chunk = v128.load32_lane(load<u32>(addresses, 4) + offset, chunk, 1);
  chunk = v128.load32_lane(load<u32>(addresses, 8) + offset, chunk, 2);
  return v128.load32_lane(load<u32>(addresses, 12) + offset, chunk, 3);
}

/** A load may run past a narrow value's end: memory always goes on for a word, and the excess is masked off. */
function gatherNarrow(plane: usize, addresses: usize, size: u32, lanes: usize): void {
  const keep = i32x4.splat(u32.MAX_VALUE >> (32 - 8 * size));
  for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
    inline.always(blendChunk(plane, at, v128.and(inline.always(gatherWords(addresses + at, 0)), keep), lanes));
  }
}

/** Four words for each lane: four loads and a transpose for every four lanes. */
function gatherQuads(operation: Operation, addresses: usize, lanes: usize): void {
  const x = destination(operation, 0);
  const y = destination(operation, 1);
  const z = destination(operation, 2);
  const w = destination(operation, 3);
  for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
    const a = v128.load(load<u32>(addresses + at));
    const b = v128.load(load<u32>(addresses + at, 4));
    const c = v128.load(load<u32>(addresses + at, 8));
    const d = v128.load(load<u32>(addresses + at, 12));
    const abFront = i32x4.shuffle(a, b, 0, 4, 1, 5);
    const cdFront = i32x4.shuffle(c, d, 0, 4, 1, 5);
    const abBack = i32x4.shuffle(a, b, 2, 6, 3, 7);
    const cdBack = i32x4.shuffle(c, d, 2, 6, 3, 7);
    inline.always(blendChunk(x, at, i64x2.shuffle(abFront, cdFront, 0, 2), lanes));
    inline.always(blendChunk(y, at, i64x2.shuffle(abFront, cdFront, 1, 3), lanes));
    inline.always(blendChunk(z, at, i64x2.shuffle(abBack, cdBack, 0, 2), lanes));
    inline.always(blendChunk(w, at, i64x2.shuffle(abBack, cdBack, 1, 3), lanes));
  }
}

/** Loads `size` bytes for each lane into the operation's destinations. */
export function gather(operation: Operation, addresses: usize, size: u32, mask: u32): void {
  if (size === 4 && mask === ALL_LANES) {
    const plane = destination(operation, 0);
    for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
      v128.store(plane + at, inline.always(gatherWords(addresses + at, 0)));
    }
    return;
  }
  const lanes = inline.always(planeOf(mask));
  if (size <= 4) {
    gatherNarrow(destination(operation, 0), addresses, size, lanes);
  } else if (size === 16) {
    gatherQuads(operation, addresses, lanes);
  } else {
    for (let word: u32 = 0; word < size / 4; word++) {
      const plane = destination(operation, word);
      for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
        inline.always(blendChunk(plane, at, inline.always(gatherWords(addresses + at, 4 * word)), lanes));
      }
    }
  }
}

/** Stores `size` bytes for each lane from the operation's sources. Where lanes collide, the highest wins. */
export function scatter(operation: Operation, addresses: usize, size: u32, mask: u32): void {
  for (let offset: u32 = 0; offset < size; offset += 4) {
    const plane = source(operation, FIRST_DATA_SOURCE + offset / 4);
    for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
      const lane = ctz(lanes);
      inline.always(storeNarrow(laneOf(addresses, lane) + offset, size, laneOf(plane, lane)));
    }
  }
}
