import { Access, Operation, Reduction, Space, Status, UpdateMemoryImmediate } from "../../generated/abi";
import { actualSpace } from "../addressing";
import { destination, immediate, source } from "../operands";
import { laneOf, setLane, wideLaneOf } from "../planes";
import { reduce, reduceInMemory } from "../reduction";
import { FIRST_DATA_SOURCE } from "../transfer";
import { worker } from "../worker";
import { regionOf, resolveAccess, sizeOf, spaceOf } from "./memory";

/** A counter or a histogram: by far the most common atomic. */
function addWords(base: usize, addresses: usize, values: usize, olds: usize, mask: u32): void {
  let added: u32 = 0;
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const flat = base + laneOf(addresses, lane);
    const value = laneOf(values, lane);
    const old = load<u32>(flat);
    store<u32>(flat, old + value);
    setLane(olds, lane, old);
    added |= value;
  }
  if (added) worker.memoryChanges += 1;
}

/** The same beside other threads, where nothing uses the old values. Neighbours on one word add to it once. */
function addWordsAtomically(base: usize, addresses: usize, values: usize, mask: u32): void {
  let sum: u32 = 0;
  for (let lanes = mask; lanes !== 0; ) {
    const flat = laneOf(addresses, ctz(lanes));
    sum += laneOf(values, ctz(lanes));
    lanes &= lanes - 1;
    if (sum === 0 || (lanes !== 0 && laneOf(addresses, ctz(lanes)) === flat)) continue;
    atomic.add<u32>(base + flat, sum);
    worker.memoryChanges += 1;
    sum = 0;
  }
}

/**
 * Reduces a word for each lane of `mask`, at its address from `base`, with its words of the planes `b` and `c`.
 * What memory held goes to the plane `olds`.
 */
export function updateWords(
  base: usize,
  addresses: usize,
  b: usize,
  c: usize,
  olds: usize,
  reduction: Reduction,
  inGlobalMemory: bool,
  mask: u32,
): void {
  const isContended = inGlobalMemory && worker.launch.concurrent !== 0;
  if (reduction === Reduction.add) {
    if (isContended) addWordsAtomically(base, addresses, b, mask);
    else addWords(base, addresses, b, olds, mask);
    return;
  }

  let changes: u32 = 0;
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const flat = base + laneOf(addresses, lane);
    if (isContended) {
      reduceInMemory(flat, reduction, 4, laneOf(b, lane), 0, true);
      continue;
    }
    const old = load<u32>(flat);
    const updated = <u32>inline.always(reduce(reduction, 4, old, laneOf(b, lane), laneOf(c, lane), inGlobalMemory));
    store<u32>(flat, updated);
    setLane(olds, lane, old);
    changes += u32(updated !== old);
  }
  worker.memoryChanges += changes;
}

function operandOf(operation: Operation, index: u32, size: u32, lane: u32): u64 {
  if (size < 8) return laneOf(source(operation, FIRST_DATA_SOURCE + index), lane);
  const first = FIRST_DATA_SOURCE + 2 * index;
  return wideLaneOf(source(operation, first), source(operation, first + 1), lane);
}

function isInGlobalMemory(operation: Operation, lane: u32): bool {
  return actualSpace(spaceOf(operation), laneOf(source(operation, 1), lane)) === Space.global;
}

function updateLane(operation: Operation, reduction: Reduction, size: u32, lane: u32): void {
  const b = operandOf(operation, 0, size, lane);
  const c = reduction === Reduction.compareAndSwap ? operandOf(operation, 1, size, lane) : 0;
  const old = reduceInMemory(laneOf(worker.addresses, lane), reduction, size, b, c, isInGlobalMemory(operation, lane));
  for (let word: u32 = 0; word < <u32>operation.destinationCount; word++) {
    setLane(destination(operation, word), lane, <u32>(old >> (32 * word)));
  }
}

/** A vector of f32 or of halves, a word at a time. */
function updateVector(operation: Operation, reduction: Reduction, size: u32, lane: u32): void {
  for (let word: u32 = 0; word < size / 4; word++) {
    const flat = laneOf(worker.addresses, lane) + 4 * word;
    const old = reduceInMemory(
      flat,
      reduction,
      4,
      operandOf(operation, word, 4, lane),
      0,
      isInGlobalMemory(operation, lane),
    );
    if (operation.destinationCount) setLane(destination(operation, word), lane, <u32>old);
  }
}

/** The 128-bit `exch` and `cas`. */
function swapQuad(operation: Operation, reduction: Reduction, lane: u32): void {
  const flat = laneOf(worker.addresses, lane);
  const compares = reduction === Reduction.compareAndSwap;
  let matches = true;
  for (let word: u32 = 0; word < 4; word++) {
    const old = load<u32>(flat + 4 * word);
    if (operation.destinationCount) setLane(destination(operation, word), lane, old);
    if (compares && old !== laneOf(source(operation, FIRST_DATA_SOURCE + word), lane)) matches = false;
  }
  if (!matches) return;
  for (let word: u32 = 0; word < 4; word++) {
    store<u32>(flat + 4 * word, laneOf(source(operation, operation.sourceCount - 4 + word), lane));
  }
  worker.memoryChanges += 1;
}

export function updateMemory(operation: Operation, mask: u32): Status {
  const region = regionOf(operation, mask, Access.atomic);
  if (!resolveAccess(operation, mask, region, Access.atomic)) return Status.faulted;
  const reduction: Reduction = immediate(operation, UpdateMemoryImmediate.reduction);
  const size = sizeOf(operation);
  if (operation.destinationCount) worker.warp.polled = 1;

  if (size === 4 && region.address) {
    const b = source(operation, FIRST_DATA_SOURCE);
    const c = source(operation, operation.sourceCount - 1);
    const olds = operation.destinationCount ? destination(operation, 0) : worker.results;
    updateWords(0, worker.addresses, b, c, olds, reduction, isInGlobalMemory(operation, ctz(mask)), mask);
    return Status.running;
  }
  const isVector = size > 4 && reduction >= Reduction.addF32 && reduction !== Reduction.addF64;
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    if (isVector) updateVector(operation, reduction, size, ctz(lanes));
    else if (size === 16) swapQuad(operation, reduction, ctz(lanes));
    else updateLane(operation, reduction, size, ctz(lanes));
  }
  return Status.running;
}
