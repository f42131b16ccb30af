// What an access finds in memory and leaves there: undefined bytes, and the gaps between variables.

import {
  Access,
  ALL_LANES,
  LOCAL_GAP,
  MARK_DEFINED,
  MARK_OUTSIDE,
  MARK_UNDEFINED,
  Opcode,
  Operation,
  PLANE_BYTES,
  Reduction,
  SHADOW_PAGE_BYTES,
  Space,
  TILE_LINES,
  UpdateMemoryImmediate,
  Use,
  WARP_SIZE,
  WINDOW_START,
} from "../../generated/abi";
import { destination, immediate, source } from "../operands";
import { CHUNK_BYTES, laneOf } from "../planes";
import { worker } from "../worker";
import { reportOverrun } from "./checker";
import { isMarked, lengthInPage, markAt, markMemory, marksAt, offsetInPage, writableMarks } from "./marks";
import {
  bitsOf,
  destinationSlot,
  firstOrigin,
  makeOrigin,
  originOf,
  reportUse,
  setUndefined,
  sourceSlot,
  spoilDestinations,
  undefinedLanes,
} from "./slots";
import { shadowPageOf, take } from "./state";
import { LANES_PER_LINE } from "./tiles";
import { addressSources } from "./values";

/** Lanes that lie this close together are looked at as one range first. */
const COMPACT_BYTES: u32 = 1024;
const ORIGIN_BYTES_PER_BYTE: u32 = 2;

function freshMark(): u32 {
  return worker.checker.followsValues ? MARK_UNDEFINED : MARK_DEFINED;
}

function forgetOrigins(start: u32, length: u32): void {
  const end = start + length;
  for (let flat = start & ~3; flat < end; flat += lengthInPage(flat, end)) {
    const origins = shadowPageOf(flat).origins;
    const count = (lengthInPage(flat, end) + 3) & ~3;
    if (origins) memory.fill(origins + ORIGIN_BYTES_PER_BYTE * offsetInPage(flat), 0, ORIGIN_BYTES_PER_BYTE * count);
  }
}

/** Starts a block's shared memory or a thread's local memory: variables that nothing has written, with gaps between. */
export function markWindow(flat: u32, length: u32, variables: usize): void {
  let end: u32 = 0;
  for (let variable = variables; load<u32>(variable, 4) !== 0; variable += 8) {
    const start = load<u32>(variable);
    markMemory(flat + end, start - end, MARK_OUTSIDE);
    markMemory(flat + start, load<u32>(variable, 4), freshMark());
    end = start + load<u32>(variable, 4);
  }
  forgetOrigins(flat, length);
}

function localStart(lane: u32): u32 {
  return worker.warp.localMemory + lane * worker.warp.localStride - WINDOW_START;
}

export function markStackAllocation(operation: Operation, mask: u32): void {
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const address = laneOf(destination(operation, 0), lane);
    const length = laneOf(worker.warp.localTop, lane) - address;
    const flat = localStart(lane) + address;
    markMemory(flat - LOCAL_GAP, LOCAL_GAP, MARK_OUTSIDE);
    markMemory(flat, length, freshMark());
    forgetOrigins(flat, length);
  }
}

function isCompactAndClear(flats: usize, size: u32): bool {
  let lows = v128.load(flats);
  let highs = lows;
  for (let at = CHUNK_BYTES; at < PLANE_BYTES; at += CHUNK_BYTES) {
    lows = i32x4.min_u(lows, v128.load(flats + at));
    highs = i32x4.max_u(highs, v128.load(flats + at));
  }
  lows = i32x4.min_u(lows, i32x4.shuffle(lows, lows, 2, 3, 0, 1));
  highs = i32x4.max_u(highs, i32x4.shuffle(highs, highs, 2, 3, 0, 1));
  const low = min<u32>(i32x4.extract_lane(lows, 0), i32x4.extract_lane(lows, 1));
  const high = max<u32>(i32x4.extract_lane(highs, 0), i32x4.extract_lane(highs, 1));
  return high - low <= COMPACT_BYTES && !isMarked(low, high - low + size);
}

function markedLanes(mask: u32, flats: usize, size: u32): u32 {
  if (mask === ALL_LANES && isCompactAndClear(flats, size)) return 0;
  let marked: u32 = 0;
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    if (inline.always(isMarked(laneOf(flats, ctz(lanes)), size))) marked |= 1 << ctz(lanes);
  }
  return marked;
}

function touchesGap(flat: u32, size: u32): bool {
  for (let at: u32 = 0; at < size; at++) {
    if (inline.always(markAt(flat + at)) === MARK_OUTSIDE) return true;
  }
  return false;
}

/** Where the undefined bits of a byte came from: from what was stored there, or else from this very read. */
function originAt(operation: Operation, lane: u32, space: Space, flat: u32): u64 {
  const origins = space === Space.global ? 0 : shadowPageOf(flat).origins;
  const stored = origins ? load<u64>(origins + ORIGIN_BYTES_PER_BYTE * (offsetInPage(flat) & ~3)) : 0;
  return stored ? stored : makeOrigin(operation, space, space === Space.local ? flat - localStart(lane) : flat);
}

function originIn(operation: Operation, lane: u32, space: Space, start: u32): u64 {
  let flat = start;
  while (markAt(flat) === MARK_DEFINED) flat++;
  return originAt(operation, lane, space, flat);
}

/** Sets the undefined bits of up to a word. In global memory they are reported instead, so they go no further. */
function storeBits(operation: Operation, lane: u32, space: Space, flat: u32, size: u32, bits: u32, origin: u64): bool {
  const isReported = bits !== 0 && space === Space.global;
  if (isReported) reportUse(operation, lane, Use.stored, origin);
  if (bits === 0 || isReported) {
    markMemory(flat, size, MARK_DEFINED);
    return isReported;
  }
  for (let at: u32 = 0; at < size; at++) {
    const mark = (bits >> (8 * at)) & 0xff;
    store<u8>(writableMarks(flat + at), mark === MARK_OUTSIDE ? mark | 1 : mark);
  }
  const page = shadowPageOf(flat);
  if (!page.origins) page.origins = take(ORIGIN_BYTES_PER_BYTE * SHADOW_PAGE_BYTES);
  store<u64>(page.origins + ORIGIN_BYTES_PER_BYTE * (offsetInPage(flat) & ~3), origin);
  return false;
}

function bitsIn(size: u32): u32 {
  return size >= 4 ? u32.MAX_VALUE : (1 << (8 * size)) - 1;
}

function loadLane(operation: Operation, lane: u32, space: Space, flat: u32, size: u32): void {
  for (let word: u32 = 0; word < <u32>operation.destinationCount && word * 4 < size; word++) {
    const bits = marksAt(flat + 4 * word, min<u32>(size, 4));
    if (bits === 0) continue;
    setUndefined(destinationSlot(operation, word), lane, bits, originIn(operation, lane, space, flat + 4 * word));
  }
}

function storeLane(operation: Operation, lane: u32, space: Space, flat: u32, size: u32): void {
  const first = addressSources(operation);
  for (let at: u32 = 0; at < size && first + at / 4 < <u32>operation.sourceCount; at += 4) {
    const slot = sourceSlot(operation, first + at / 4);
    const bits = bitsOf(slot, lane) & bitsIn(size);
    if (storeBits(operation, lane, space, flat + at, min<u32>(size, 4), bits, originOf(slot, lane))) {
      markMemory(flat, size, MARK_DEFINED);
      return;
    }
  }
}

function updateLane(operation: Operation, lane: u32, space: Space, flat: u32, size: u32): void {
  const isAtom = operation.opcode === Opcode.updateMemory;
  const reduction: Reduction = isAtom ? immediate(operation, UpdateMemoryImmediate.reduction) : Reduction.add;
  loadLane(operation, lane, space, flat, size);
  if (reduction === Reduction.exchange) {
    storeLane(operation, lane, space, flat, size);
    return;
  }
  const origin = isMarked(flat, size)
    ? originIn(operation, lane, space, flat)
    : firstOrigin(operation, addressSources(operation), lane);
  for (let at: u32 = 0; at < size && origin !== 0; at += 4) {
    let bits = bitsIn(size);
    if (reduction === Reduction.and || reduction === Reduction.or) {
      const index = addressSources(operation) + at / 4;
      const operandBits = bitsOf(sourceSlot(operation, index), lane);
      const letsThrough = laneOf(source(operation, index), lane) ^ (reduction === Reduction.or ? bits : 0);
      bits = operandBits | (marksAt(flat + at, 4) & letsThrough);
    }
    storeBits(operation, lane, space, flat + at, min<u32>(size, 4), bits, origin);
  }
}

/** `lane` gives the address of a line of a tile, whose words other lanes hold. */
function followLine(operation: Operation, lane: u32, space: Space, start: u32, access: Access): void {
  const tile = lane / TILE_LINES;
  for (let word: u32 = 0; word < LANES_PER_LINE; word++) {
    const holder = (lane % TILE_LINES) * LANES_PER_LINE + word;
    const flat = start + 4 * word;
    if (access === Access.write) {
      const slot = sourceSlot(operation, addressSources(operation) + tile);
      storeBits(operation, holder, space, flat, 4, bitsOf(slot, holder), originOf(slot, holder));
    } else if (isMarked(flat, 4)) {
      setUndefined(destinationSlot(operation, tile), holder, marksAt(flat, 4), originIn(operation, lane, space, flat));
    }
  }
}

/** What the copy in progress last read, if any of that was undefined. */
let copiedFlat: u32 = 0;
let copiedSize: u32 = 0;
let copiedSpace: Space = Space.global;

function copyLane(operation: Operation, lane: u32, space: Space, flat: u32, size: u32, access: Access): void {
  if (access === Access.write) markMemory(flat, size, MARK_DEFINED);
  for (let at: u32 = 0; at < copiedSize; at += 4) {
    const length = min<u32>(copiedSize - at, 4);
    const bits = marksAt(copiedFlat + at, length);
    if (bits === 0) continue;
    storeBits(operation, lane, space, flat + at, length, bits, originIn(operation, lane, copiedSpace, copiedFlat + at));
  }
  copiedSize = 0;
}

function followCopy(operation: Operation, lane: u32, space: Space, flat: u32, size: u32, access: Access): void {
  if (access !== Access.read) {
    copyLane(operation, lane, space, flat, size, access);
    return;
  }
  copiedFlat = flat;
  copiedSize = isMarked(flat, size) ? size : 0;
  copiedSpace = space;
}

function followLane(operation: Operation, lane: u32, space: Space, flat: u32, size: u32, access: Access): void {
  switch (<u32>operation.opcode) {
    case Opcode.loadMemory:
    case Opcode.storeMemory:
    case Opcode.updateMemory:
    case Opcode.accessSurface:
      if (access === Access.read) loadLane(operation, lane, space, flat, size);
      else if (access === Access.write) storeLane(operation, lane, space, flat, size);
      else updateLane(operation, lane, space, flat, size);
      break;
    case Opcode.loadTiles:
    case Opcode.storeTiles:
      followLine(operation, lane, space, flat, access);
      break;
    default:
      if (access !== Access.read) markMemory(flat, size, MARK_DEFINED);
      else if (isMarked(flat, size)) spoilDestinations(operation, lane, originIn(operation, lane, space, flat));
  }
}

/** The usual first write of a buffer or a tile: all lanes side by side. */
function isOneRun(flats: usize, size: u32): bool {
  let differences = i32x4.splat(0);
  let expected = i32x4.add(i32x4.splat(laneOf(flats, 0)), i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(size)));
  for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
    differences = v128.or(differences, v128.xor(v128.load(flats + at), expected));
    expected = i32x4.add(expected, i32x4.splat(4 * size));
  }
  return !v128.any_true(differences);
}

/** Gives the lanes whose access lies inside a variable. The others' is reported, and counts for nothing else. */
export function checkContents(
  operation: Operation,
  mask: u32,
  space: Space,
  flats: usize,
  size: u32,
  access: Access,
): u32 {
  let marked = markedLanes(mask, flats, size);
  let inside = mask;
  for (let lanes = space === Space.global ? 0 : marked; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    if (!touchesGap(laneOf(flats, lane), size)) continue;
    reportOverrun(operation, lane, space, laneOf(flats, lane), size, access);
    inside &= ~(1 << lane);
  }
  if (!worker.checker.followsValues) return inside;

  const opcode: u32 = operation.opcode;
  if (opcode === Opcode.copyAsync || opcode === Opcode.copyBulk) {
    if (inside) followCopy(operation, ctz(inside), space, laneOf(flats, ctz(inside)), size, access);
    else copiedSize = 0;
    return inside;
  }

  const spoilt =
    access === Access.read ? 0 : undefinedLanes(operation, addressSources(operation), operation.sourceCount);
  if (marked && access === Access.write && (inside & ~spoilt) === ALL_LANES && isOneRun(flats, size)) {
    markMemory(laneOf(flats, 0), WARP_SIZE * size, MARK_DEFINED);
    return inside;
  }
  // What one lane leaves undefined, another may find or overwrite.
  if (spoilt) marked = inside;
  for (let lanes = marked & inside; lanes !== 0; lanes &= lanes - 1) {
    followLane(operation, ctz(lanes), space, laneOf(flats, ctz(lanes)), size, access);
  }
  return inside;
}
