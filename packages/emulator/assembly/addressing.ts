// From a lane's address to a place in Wasm memory. Nothing else turns a kernel's values into addresses, so this file
// is what keeps a kernel inside its own allocations.

import {
  Access,
  ALLOCATION_INDEX_MASK,
  AllocationKind,
  Block,
  CLUSTER_RANK_SHIFT,
  FaultKind,
  LOCAL_TAG,
  Operation,
  PLANE_BYTES,
  Region,
  SHARED_TAG,
  Space,
  WINDOW_START,
} from "../generated/abi";
import { onLaneAccess, onWarpAccess } from "./observer";
import { allHold, CHUNK_BYTES, laneOf, planeOf, setLane, wideLaneOf } from "./planes";
import { fault, worker } from "./worker";

/** The allocation that a pointer's tag names. A row of zero bytes stands for none. */
export function allocationOf(tag: u32): Region {
  const launch = worker.launch;
  const index = tag & ALLOCATION_INDEX_MASK;
  const row = Region.at(launch.allocations + index * Region.SIZE);
  return index < launch.allocationCount && row.tag === tag ? row : Region.at(launch.allocations);
}

/** The space that an address with this high word points into. */
export function actualSpace(space: Space, tag: u32): Space {
  if (space !== Space.generic) return space;
  if (tag === SHARED_TAG) return Space.shared;
  return tag === LOCAL_TAG ? Space.local : Space.global;
}

/** Whether `size` bytes at `offset` lie within `length` bytes. An offset below zero has wrapped, and so fails. */
export function fits(offset: u32, size: u32, length: u32): bool {
  return size <= length && offset <= length - size;
}

/** The block whose shared memory an address names, or null. */
export function blockOfShared(address: u32): Block {
  const launch = worker.launch;
  const rank = address >> CLUSTER_RANK_SHIFT;
  if (rank === 0) return worker.block;
  if (rank > launch.blocksPerCluster) return Block.at(0);
  return Block.at(worker.block.cluster.address + (rank - 1) * launch.blockStride);
}

function within(region: Region, address: u32, size: u32): u32 {
  const offset = address - region.start;
  return fits(offset, size, region.byteLength) ? region.flat + offset : 0;
}

/** Where `size` bytes at one lane's address lie, or 0 if they are not all inside one region. */
export function locate(space: Space, address: u64, size: u32, lane: u32): u32 {
  const low = <u32>address;
  const tag = <u32>(address >> 32);
  switch (actualSpace(space, tag)) {
    case Space.shared: {
      const block = blockOfShared(low);
      return block.address ? within(Region.at(block.shared), low & ((1 << CLUSTER_RANK_SHIFT) - 1), size) : 0;
    }
    case Space.local: {
      const warp = worker.warp;
      const offset = low - WINDOW_START;
      if (!fits(offset, size, laneOf(warp.localTop, lane) - WINDOW_START)) return 0;
      return warp.localMemory + lane * warp.localStride + offset;
    }
    default:
      return within(allocationOf(tag), low, size);
  }
}

function checkLane(
  operation: Operation,
  lane: u32,
  space: Space,
  address: u64,
  size: u32,
  alignment: u32,
  access: Access,
): u32 {
  const tag = <u32>(address >> 32);
  const flat = locate(space, address, size, lane);
  const isGlobal = actualSpace(space, tag) === Space.global;
  let kind: FaultKind;
  if ((<u32>address & (alignment - 1)) !== 0) kind = FaultKind.misaligned;
  else if (flat === 0) kind = FaultKind.outOfBounds;
  else if (isGlobal && !permits(allocationOf(tag), access)) kind = FaultKind.readOnly;
  else return flat;

  fault(kind, operation, lane);
  worker.faultSpace = space;
  worker.faultAccess = access;
  worker.faultSize = size;
  worker.faultAddress = address;
  return 0;
}

/** As `locate`, but checks alignment and write access too, and records the fault when it gives 0. */
export function resolveLane(
  operation: Operation,
  lane: u32,
  space: Space,
  address: u64,
  size: u32,
  alignment: u32,
  access: Access,
): u32 {
  const flat = checkLane(operation, lane, space, address, size, alignment, access);
  if (OBSERVED && flat) onLaneAccess(operation, lane, actualSpace(space, <u32>(address >> 32)), flat, size, access);
  return flat;
}

export function permits(region: Region, access: Access): bool {
  return access === Access.read || region.kind === AllocationKind.global;
}

/** The one region that all the lanes' addresses should lie in, or null if they have to be taken one by one. */
export function commonRegion(space: Space, high: usize, mask: u32, access: Access): Region {
  if (space === Space.shared) return Region.at(worker.block.shared);
  if (space === Space.local) return Region.at(0);

  const tag = laneOf(high, ctz(mask));
  if (!inline.always(allHold(high, tag, mask))) return Region.at(0);

  const actual = actualSpace(space, tag);
  if (actual === Space.shared) return Region.at(worker.block.shared);
  const region = inline.always(allocationOf(tag));
  return actual === Space.global && permits(region, access) ? region : Region.at(0);
}

/** Checks and translates four lanes at a time. Regions start at multiples of the largest access. */
function resolveInRegion(region: Region, low: usize, offset: i32, size: u32, mask: u32, into: usize): bool {
  if (size > region.byteLength) return false;
  const lanes = inline.always(planeOf(mask));
  const standIn = i32x4.splat(laneOf(low, ctz(mask)));
  const toOffset = i32x4.splat(offset - region.start);
  const toFlat = i32x4.splat(region.flat);
  let highest = i32x4.splat(0);
  let anyBits = i32x4.splat(0);
  for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
    const offsets = i32x4.add(v128.bitselect(v128.load(low + at), standIn, v128.load(lanes + at)), toOffset);
    highest = i32x4.max_u(highest, offsets);
    anyBits = v128.or(anyBits, offsets);
    v128.store(into + at, i32x4.add(offsets, toFlat));
  }
  const beyond = i32x4.gt_u(highest, i32x4.splat(region.byteLength - size));
  return !v128.any_true(v128.or(beyond, v128.and(anyBits, i32x4.splat(size - 1))));
}

/**
 * Puts into the plane `into` the flat address of each lane's aligned access of `size` bytes, or records the lowest
 * lane's fault. `region` is from `commonRegion`. Lanes outside the mask get an address that is safe to read.
 */
export function resolve(
  operation: Operation,
  mask: u32,
  region: Region,
  space: Space,
  low: usize,
  high: usize,
  offset: i32,
  size: u32,
  access: Access,
  into: usize,
): bool {
  if (!region.address || !inline.always(resolveInRegion(region, low, offset, size, mask, into))) {
    memory.fill(into, 0, PLANE_BYTES);
    for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
      const lane = ctz(lanes);
      const address = wideLaneOf(low, high, lane) + <u64>(<i64>offset);
      const flat = checkLane(operation, lane, space, address, size, size, access);
      if (flat === 0) return false;
      setLane(into, lane, flat);
    }
  }
  if (OBSERVED) onWarpAccess(operation, mask, space, high, into, size, access);
  return true;
}
