// A plane is one word for each lane; a chunk is four lanes of it, as one v128.

import { ALL_LANES, PLANE_BYTES } from "../generated/abi";
import { worker } from "./worker";

export const CHUNK_BYTES: u32 = 16;

export function laneOf(plane: usize, lane: u32): u32 {
  return load<u32>(plane + (lane << 2));
}

export function wideLaneOf(low: usize, high: usize, lane: u32): u64 {
  return <u64>laneOf(low, lane) | ((<u64>laneOf(high, lane)) << 32);
}

export function setLane(plane: usize, lane: u32, value: u32): void {
  store<u32>(plane + (lane << 2), value);
}

export function hasLane(mask: u32, lane: u32): bool {
  return ((mask >> lane) & 1) !== 0;
}

export function toPredicate(condition: bool): u32 {
  return condition ? u32.MAX_VALUE : 0;
}

function sixteenBits(plane: usize): u32 {
  const front = i16x8.narrow_i32x4_s(v128.load(plane), v128.load(plane, 16));
  const back = i16x8.narrow_i32x4_s(v128.load(plane, 32), v128.load(plane, 48));
  return i8x16.bitmask(i8x16.narrow_i16x8_s(front, back));
}

/** The lanes in which a predicate is true. */
export function maskOf(plane: usize): u32 {
  return inline.always(sixteenBits(plane)) | (inline.always(sixteenBits(plane + 64)) << 16);
}

function spellOut(mask: u32): void {
  const plane = worker.maskPlane;
  const all = i32x4.splat(mask);
  let bits = i32x4(1, 2, 4, 8);
  for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
    v128.store(plane + at, i32x4.eq(v128.and(all, bits), bits));
    bits = i32x4.shl(bits, 4);
  }
  worker.planeMask = mask;
}

/** A plane with all ones in the lanes of `mask`. It holds until the next call. */
export function planeOf(mask: u32): usize {
  if (worker.planeMask !== mask) spellOut(mask);
  return worker.maskPlane;
}

/** Stores those lanes of a chunk that `lanes`, from `planeOf`, has on. */
export function blendChunk(plane: usize, at: u32, value: v128, lanes: usize): void {
  v128.store(plane + at, v128.bitselect(value, v128.load(plane + at), v128.load(lanes + at)));
}

export function copyLanes(to: usize, from: usize, mask: u32): void {
  if (mask === ALL_LANES) {
    inline.always(copyPlane(to, from));
    return;
  }
  const lanes = inline.always(planeOf(mask));
  for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
    inline.always(blendChunk(to, at, v128.load(from + at), lanes));
  }
}

export function fillLanes(plane: usize, value: u32, mask: u32): void {
  if (mask === ALL_LANES) {
    inline.always(fillPlane(plane, value));
    return;
  }
  const lanes = inline.always(planeOf(mask));
  const chunk = i32x4.splat(value);
  for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) inline.always(blendChunk(plane, at, chunk, lanes));
}

// The most frequent loops over a plane are written out, half a plane at a time: V8 does not unroll them fully.

function fillHalf(half: usize, chunk: v128): void {
  v128.store(half, chunk);
  v128.store(half, chunk, 16);
  v128.store(half, chunk, 32);
  v128.store(half, chunk, 48);
}

function copyHalf(to: usize, from: usize): void {
  v128.store(to, v128.load(from));
  v128.store(to, v128.load(from, 16), 16);
  v128.store(to, v128.load(from, 32), 32);
  v128.store(to, v128.load(from, 48), 48);
}

/** Nonzero unless the chunks are `first`, `first + step`, and so on. */
function differencesInHalf(half: usize, first: v128, step: v128): v128 {
  const second = i32x4.add(first, step);
  const third = i32x4.add(second, step);
  const front = v128.or(v128.xor(v128.load(half), first), v128.xor(v128.load(half, 16), second));
  const back = v128.or(v128.xor(v128.load(half, 32), third), v128.xor(v128.load(half, 48), i32x4.add(third, step)));
  return v128.or(front, back);
}

export function fillPlane(plane: usize, value: u32): void {
  const chunk = i32x4.splat(value);
  inline.always(fillHalf(plane, chunk));
  inline.always(fillHalf(plane + PLANE_BYTES / 2, chunk));
}

export function copyPlane(to: usize, from: usize): void {
  inline.always(copyHalf(to, from));
  inline.always(copyHalf(to + PLANE_BYTES / 2, from + PLANE_BYTES / 2));
}

/** Whether every lane of `mask` holds `value`. */
export function allHold(plane: usize, value: u32, mask: u32): bool {
  if (mask !== ALL_LANES) return (mask & ~lanesEqualTo(plane, value)) === 0;
  return inline.always(isProgression(plane, value, 0));
}

/** Whether lane n holds `first + n * stride`, for all 32. */
export function isProgression(plane: usize, first: u32, stride: u32): bool {
  const start = i32x4.add(i32x4.splat(first), i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(stride)));
  const step = i32x4.splat(4 * stride);
  const middle = i32x4.add(start, i32x4.splat(16 * stride));
  const front = inline.always(differencesInHalf(plane, start, step));
  return !v128.any_true(v128.or(front, inline.always(differencesInHalf(plane + PLANE_BYTES / 2, middle, step))));
}

/** The lanes, of all 32, that hold `value`. */
export function lanesEqualTo(plane: usize, value: u32): u32 {
  const wanted = i32x4.splat(value);
  let lanes: u32 = 0;
  for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
    lanes |= (<u32>i32x4.bitmask(i32x4.eq(v128.load(plane + at), wanted))) << (at >> 2);
  }
  return lanes;
}
