import {
  Access,
  CLUSTER_RANK_SHIFT,
  CopyAsyncImmediate,
  CopyBulkImmediate,
  FaultKind,
  Operation,
  Reduction,
  Space,
  Status,
} from "../../generated/abi";
import { resolveLane } from "../addressing";
import { spend } from "../budget";
import { immediate, source } from "../operands";
import { laneOf, wideLaneOf } from "../planes";
import { reduceInMemory } from "../reduction";
import { loadValue } from "../transfer";
import { fault, worker } from "../worker";
import { advanceMbarrier } from "./mbarriers";

const BULK_ALIGNMENT: u32 = 16;
const MBARRIER_SIZE: u32 = 8;
/** How many times longer than a copy it takes to reduce the same bytes. */
const REDUCTION_COST: u32 = 16;

export function copyAsync(operation: Operation, mask: u32): Status {
  const size = immediate(operation, CopyAsyncImmediate.size);
  const toOffset = immediate(operation, CopyAsyncImmediate.toOffset);
  const fromOffset = <i64>(<i32>immediate(operation, CopyAsyncImmediate.fromOffset));
  const targets = source(operation, 0);
  const lows = source(operation, 1);
  const highs = source(operation, 2);
  const lengths = source(operation, 3);
  worker.memoryChanges += 1;

  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const length = min(laneOf(lengths, lane), size);
    let from: u32 = 0;
    if (length !== 0) {
      const address = wideLaneOf(lows, highs, lane) + fromOffset;
      from = resolveLane(operation, lane, Space.global, address, length, size, Access.read);
      if (from === 0) return Status.faulted;
    }
    const to = resolveLane(operation, lane, Space.shared, laneOf(targets, lane) + toOffset, size, size, Access.write);
    if (to === 0) return Status.faulted;

    if (length === 16) {
      v128.store(to, v128.load(from));
    } else {
      for (let at: u32 = 0; at < size; at++) store<u8>(to + at, at < length ? load<u8>(from + at) : 0);
    }
  }
  return Status.running;
}

/** One lane's copy to one place. */
function copyRange(operation: Operation, lane: u32, target: u64, mbarrier: u32): bool {
  const toSpace: Space = immediate(operation, CopyBulkImmediate.toSpace);
  const fromSpace: Space = immediate(operation, CopyBulkImmediate.fromSpace);
  const reduction: Reduction = immediate(operation, CopyBulkImmediate.reduction);
  const step = immediate(operation, CopyBulkImmediate.elementSize);
  const size = laneOf(source(operation, 4), lane);
  if (size === 0) return true;

  const origin = wideLaneOf(source(operation, 2), source(operation, 3), lane);
  const from = resolveLane(operation, lane, fromSpace, origin, size, BULK_ALIGNMENT, Access.read);
  if (from === 0) return false;
  const access = reduction === Reduction.exchange ? Access.write : Access.atomic;
  const to = resolveLane(operation, lane, toSpace, target, size, BULK_ALIGNMENT, access);
  if (to === 0) return false;
  if (!spend(reduction === Reduction.exchange ? size : size * REDUCTION_COST)) {
    fault(FaultKind.overBudget, operation, lane);
    return false;
  }

  if (reduction === Reduction.exchange) {
    memory.copy(to, from, size);
  } else {
    for (let at: u32 = 0; at + step <= size; at += step) {
      reduceInMemory(to + at, reduction, step, loadValue(from + at, step), 0, toSpace === Space.global);
    }
  }
  worker.memoryChanges += 1;
  if (!immediate(operation, CopyBulkImmediate.signals)) return true;

  const flat = resolveLane(operation, lane, Space.shared, mbarrier, MBARRIER_SIZE, MBARRIER_SIZE, Access.atomic);
  if (flat !== 0) advanceMbarrier(flat, 0, 0, -size);
  return flat !== 0;
}

function inBlock(address: u32, rank: u32): u32 {
  return (address & ((1 << CLUSTER_RANK_SHIFT) - 1)) | ((rank + 1) << CLUSTER_RANK_SHIFT);
}

export function copyBulk(operation: Operation, mask: u32): Status {
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const target = wideLaneOf(source(operation, 0), source(operation, 1), lane);
    const mbarrier = laneOf(source(operation, 5), lane);
    if (!immediate(operation, CopyBulkImmediate.multicast)) {
      if (!copyRange(operation, lane, target, mbarrier)) return Status.faulted;
      continue;
    }
    for (let ranks = laneOf(source(operation, 6), lane); ranks !== 0; ranks &= ranks - 1) {
      const rank = ctz(ranks);
      if (!copyRange(operation, lane, inBlock(<u32>target, rank), inBlock(mbarrier, rank))) return Status.faulted;
    }
  }
  return Status.running;
}

export function commitGroup(_operation: Operation, _mask: u32): Status {
  return Status.running;
}

export function waitGroup(_operation: Operation, _mask: u32): Status {
  return Status.running;
}
