import {
  Access,
  ALL_LANES,
  LOCAL_TAG,
  LoadMemoryImmediate,
  Operation,
  Ordering,
  Region,
  Space,
  Status,
} from "../../generated/abi";
import { commonRegion, fits, resolve } from "../addressing";
import { destination, immediate, source } from "../operands";
import { allHold, copyPlane, isProgression, laneOf } from "../planes";
import { broadcast, FIRST_DATA_SOURCE, gather, loadContiguous, scatter } from "../transfer";
import { worker } from "../worker";

// Loads, stores and atomics start with the same immediates.
export function spaceOf(operation: Operation): Space {
  return immediate(operation, LoadMemoryImmediate.space);
}

export function sizeOf(operation: Operation): u32 {
  return immediate(operation, LoadMemoryImmediate.size);
}

export function regionOf(operation: Operation, mask: u32, access: Access): Region {
  return inline.always(commonRegion(spaceOf(operation), source(operation, 1), mask, access));
}

/** Fills `worker.addresses`. */
export function resolveAccess(operation: Operation, mask: u32, region: Region, access: Access): bool {
  const low = source(operation, 0);
  const high = source(operation, 1);
  const offset = immediate(operation, LoadMemoryImmediate.offset);
  const size = sizeOf(operation);
  return resolve(operation, mask, region, spaceOf(operation), low, high, offset, size, access, worker.addresses);
}

/** The flat address of lane 0 if all 32 lanes are `stride` bytes apart, aligned and in the region; else 0. */
function resolveRun(operation: Operation, region: Region, stride: u32, size: u32): u32 {
  const low = source(operation, 0);
  const first = laneOf(low, 0);
  if (laneOf(low, 31) - first !== 31 * stride || !inline.always(isProgression(low, first, stride))) return 0;
  const offset = first + immediate(operation, LoadMemoryImmediate.offset) - region.start;
  const valid = (offset & (size - 1)) === 0 && fits(offset, 31 * stride + size, region.byteLength);
  return valid ? region.flat + offset : 0;
}

export function loadMemory(operation: Operation, mask: u32): Status {
  const size = sizeOf(operation);
  const region = inline.always(regionOf(operation, mask, Access.read));
  if (immediate(operation, LoadMemoryImmediate.ordering) !== Ordering.weak) worker.warp.polled = 1;

  if (!OBSERVED && region.address && mask === ALL_LANES) {
    const contiguous = size <= 4 ? inline.always(resolveRun(operation, region, size, size)) : 0;
    if (contiguous) {
      inline.always(loadContiguous(destination(operation, 0), contiguous, size));
      return Status.running;
    }
    const uniform = inline.always(resolveRun(operation, region, 0, size));
    if (uniform) {
      broadcast(operation, uniform, size, mask);
      return Status.running;
    }
  }

  if (!resolveAccess(operation, mask, region, Access.read)) return Status.faulted;
  gather(operation, worker.addresses, size, mask);
  return Status.running;
}

function isAllLocal(operation: Operation, mask: u32): bool {
  if (spaceOf(operation) !== Space.generic) return spaceOf(operation) === Space.local;
  return allHold(source(operation, 1), LOCAL_TAG, mask);
}

export function storeMemory(operation: Operation, mask: u32): Status {
  const size = sizeOf(operation);
  const region = inline.always(regionOf(operation, mask, Access.write));
  if (region.address || !isAllLocal(operation, mask)) worker.memoryChanges += 1;

  if (!OBSERVED && region.address && mask === ALL_LANES && size === 4) {
    const contiguous = inline.always(resolveRun(operation, region, 4, 4));
    if (contiguous) {
      inline.always(copyPlane(contiguous, source(operation, FIRST_DATA_SOURCE)));
      return Status.running;
    }
  }

  if (!resolveAccess(operation, mask, region, Access.write)) return Status.faulted;
  scatter(operation, worker.addresses, size, mask);
  return Status.running;
}

/** Every access takes effect at once and in order, so a fence has nothing to do but be observed. */
export function fence(_operation: Operation, _mask: u32): Status {
  return Status.running;
}
