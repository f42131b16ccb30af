// What compiled code calls: its turns between warps and blocks, and the slow side of its fast paths.

import {
  AccessSite,
  ALL_LANES,
  CompiledRun,
  CompiledWarp,
  FRESH_BYTE,
  NARROW_WINDOW_BYTES,
  PLANE_BYTES,
  Region,
  Space,
  Status,
  TagMemo,
  WARP_SIZE,
  WarpState,
} from "../generated/abi";
import { actualSpace, allocationOf, fits, permits } from "./addressing";
import { spin } from "./paths";
import { CHUNK_BYTES, laneOf } from "./planes";
import { widen } from "./primitives/pointers";
import { endRound, startBlock, warpAt } from "./scheduler";
import { storeNarrow } from "./transfer";
import { worker } from "./worker";

const PAGE_BITS: u64 = 16;
const CACHE_LINE_BYTES: u32 = 64;
/** About as many misses as a processor serves at once. */
const STRIDES_TO_FETCH = 8;
const MAX_FETCHED_SPAN = 8 * CACHE_LINE_BYTES;

/** Puts every warp of the block in hand at the start of the kernel. */
export function startFrames(run: CompiledRun): void {
  let threads = worker.launch.threadCount;
  for (let frame = run.frames; frame < run.framesEnd; frame += run.frameBytes) {
    CompiledWarp.at(frame).segment = 0;
    CompiledWarp.at(frame).live = threads >= WARP_SIZE ? ALL_LANES : (1 << threads) - 1;
    threads -= WARP_SIZE;
  }
}

/** Reuses the block's memory for the next of the grid. Code that takes turns by itself needs no Warp records. */
export function startNextBlock(run: CompiledRun, needsRecords: bool): void {
  const launch = worker.launch;
  const block = run.block;
  block.indexX += 1;
  if (block.indexX === launch.gridX) {
    block.indexX = 0;
    block.indexY += 1;
    if (block.indexY === launch.gridY) {
      block.indexY = 0;
      block.indexZ += 1;
    }
  }
  block.clusterIndexX = block.indexX;
  block.clusterIndexY = block.indexY;
  block.clusterIndexZ = block.indexZ;
  block.multiprocessor = block.multiprocessor + 1 === run.multiprocessorCount ? 0 : block.multiprocessor + 1;
  block.liveWarps = launch.warpCount;
  worker.bulkBytes = 0;
  run.blocksLeft -= 1;

  const shared = Region.at(block.shared);
  if (needsRecords) startBlock(block);
  else if (shared.byteLength) memory.fill(shared.flat, <u8>FRESH_BYTE, shared.byteLength);
  inline.always(startFrames(run));
}

/** Ends the running warp's turn, and finds the next warp as `runBlock` would. Its index is the block's `turn`. */
export function passTurn(): Status {
  const block = worker.block;
  block.ran = 1;
  block.turn += 1;
  while (true) {
    for (; block.turn < worker.launch.warpCount; block.turn += 1) {
      if (warpAt(block, block.turn).state === WarpState.ready) return Status.running;
    }
    const status = endRound(block);
    if (status !== Status.running) return status;
  }
}

/** Counts a spin of all the running warp's live lanes. Compiled code remembers where they stand. */
export function spinTogether(mask: u32): void {
  const warp = worker.warp;
  warp.spinLanes = WARP_SIZE;
  spin(0, mask);
  warp.pathCount = 0;
  worker.block.spun = 1;
}

function regionOf(site: AccessSite, tag: u32): Region {
  const space = actualSpace(site.space, tag);
  if (space === Space.shared) return Region.at(worker.block.shared);
  const region = allocationOf(tag);
  return space === Space.global && permits(region, site.access) ? region : allocationOf(0);
}

/**
 * The flat address for a site's `address`, if the lanes of `mask` may all make their accesses and the others can be
 * read without harm; else 0. The site remembers the region.
 */
export function admitAccess(site: AccessSite, address: u32, tag: u32, mask: u32): u32 {
  const region = regionOf(site, tag);
  const reach = site.span + site.extent;
  site.tag = tag;
  site.start = region.start;
  site.count = region.byteLength < reach ? 0 : region.byteLength - reach + 1;
  site.toFlat = region.flat - region.start;

  const offset = address - region.start;
  if (mask !== 0 && (address & (site.alignment - 1)) !== 0) return 0;
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    if (!fits(offset + laneOf(worker.pool + site.distances, ctz(lanes)), site.extent, region.byteLength)) return 0;
  }
  const flat = mask === 0 ? CHUNK_BYTES : region.flat + offset;
  return <u64>flat + reach <= (<u64>memory.size()) << PAGE_BITS ? flat : 0;
}

/** Touches what a site will read if it keeps its stride, as far as its region goes. Wasm has no prefetch instruction. */
export function fetchAhead(site: AccessSite, flat: u32, stride: u32): void {
  const span = min(site.span, MAX_FETCHED_SPAN);
  const first = site.start + site.toFlat;
  let sum: u32 = 0;
  let offset = <u64>(flat - first) + stride;
  for (let turn = 0; turn < STRIDES_TO_FETCH && offset < site.count; turn++, offset += stride) {
    for (let at: u32 = 0; at <= span; at += CACHE_LINE_BYTES) sum += load<u8>(first + <u32>offset + at);
  }
  site.fetchedSum = sum;
  site.fetchedStrides = STRIDES_TO_FETCH;
}

/** Finds the tag of the lanes of `mask`, which lie at their distances from a 32-bit address. False if they differ. */
export function findTag(memo: TagMemo, address: u32, distances: usize, space: Space, mask: u32): bool {
  if (mask === 0) return true;
  const first = address + laneOf(distances, ctz(mask));
  const pointer = widen(first, space);
  const region = allocationOf(<u32>(pointer >> 32));
  memo.tag = <u32>(pointer >> 32);
  memo.window = first - <u32>pointer;
  memo.start = memo.window ? memo.window : region.start;
  memo.byteLength = memo.window ? NARROW_WINDOW_BYTES : region.byteLength;
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    if (address + laneOf(distances, ctz(lanes)) - memo.start >= memo.byteLength) return false;
  }
  return true;
}

/** Stores up to a word for each lane of `mask`, at its distance from `flat`. */
export function storeLanes(flat: usize, distances: usize, plane: usize, size: u32, mask: u32): void {
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    inline.always(storeNarrow(flat + laneOf(distances, lane), size, laneOf(plane, lane)));
  }
}

/** The lanes for which `base` plus their distance is below `limit`. */
export function lanesBelow(base: u32, distances: usize, limit: u32): u32 {
  let lanes: u32 = 0;
  for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
    const values = i32x4.add(v128.load(distances + at), i32x4.splat(base));
    lanes |= (<u32>i32x4.bitmask(i32x4.lt_u(values, i32x4.splat(limit)))) << (at >> 2);
  }
  return lanes;
}
