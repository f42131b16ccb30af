// The undefined bits of registers, and where each lane's came from.

import { OPERAND_IN_POOL, Operation, OriginKind, PLANE_BYTES, Slot, Use } from "../../generated/abi";
import { operandAt, pcOf } from "../operands";
import { frameOffset } from "../paths";
import { hasLane, laneOf, setLane } from "../planes";
import { worker } from "../worker";
import { reportUndefined } from "./checker";
import { take } from "./state";

export const ALL_BITS: u32 = u32.MAX_VALUE;

/** The slots of the running warp's frame at this offset in its stack. */
export function slotsOfFrame(frame: u32): usize {
  return worker.warp.checks.slots + (frame / PLANE_BYTES) * Slot.SIZE;
}

export function runningSlots(): usize {
  return inline.always(slotsOfFrame(inline.always(frameOffset())));
}

export function slotAt(operand: u32, frameSlots: usize, poolSlots: usize): Slot {
  return Slot.at(select<usize>(poolSlots, frameSlots, operand & OPERAND_IN_POOL) + (operand / PLANE_BYTES) * Slot.SIZE);
}

export function slotOf(operand: u32): Slot {
  return inline.always(slotAt(operand, inline.always(runningSlots()), worker.checker.poolSlots));
}

export function destinationSlot(operation: Operation, index: u32): Slot {
  return slotOf(operandAt(operation, index));
}

export function sourceSlot(operation: Operation, index: u32): Slot {
  return slotOf(operandAt(operation, operation.destinationCount + index));
}

/** Gives the running warp slots for this much of a stack. */
export function reserveSlots(stackBytes: u32): void {
  const warp = worker.warp.checks;
  const needed = stackBytes / PLANE_BYTES;
  if (needed <= warp.slotCount) return;
  const count = max(needed, 2 * warp.slotCount);
  const slots = take(count * Slot.SIZE);
  memory.copy(slots, warp.slots, warp.slotCount * Slot.SIZE);
  warp.slots = slots;
  warp.slotCount = count;
}

/** Never 0, since no program starts with an access. */
export function makeOrigin(operation: Operation, kind: OriginKind, detail: u32): u64 {
  return <u64>(pcOf(operation) | kind) | ((<u64>detail) << 32);
}

export function bitsOf(slot: Slot, lane: u32): u32 {
  if (!hasLane(slot.lanes, lane)) return 0;
  return hasLane(slot.unset, lane) ? ALL_BITS : laneOf(slot.bits, lane);
}

export function originOf(slot: Slot, lane: u32): u64 {
  return hasLane(slot.unset, lane) ? slot.unsetOrigin : load<u64>(slot.origins + (lane << 3));
}

export function setUndefined(slot: Slot, lane: u32, bits: u32, origin: u64): void {
  slot.unset &= ~(1 << lane);
  slot.lanes = bits ? slot.lanes | (1 << lane) : slot.lanes & ~(1 << lane);
  setLane(slot.bits, lane, bits);
  store<u64>(slot.origins + (lane << 3), origin);
}

export function copySlot(to: Slot, from: Slot, mask: u32): void {
  to.lanes &= ~mask;
  for (let lanes = from.lanes & mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    setUndefined(to, lane, bitsOf(from, lane), originOf(from, lane));
  }
}

export function defineDestinations(operation: Operation, mask: u32): void {
  for (let index: u32 = 0; index < <u32>operation.destinationCount; index++) {
    destinationSlot(operation, index).lanes &= ~mask;
  }
}

export function spoilDestinations(operation: Operation, lane: u32, origin: u64): void {
  for (let index: u32 = 0; index < <u32>operation.destinationCount; index++) {
    setUndefined(destinationSlot(operation, index), lane, ALL_BITS, origin);
  }
}

/** The origin of the first source from `first` on that is undefined in a lane, or 0. */
export function firstOrigin(operation: Operation, first: u32, lane: u32): u64 {
  for (let index = first; index < <u32>operation.sourceCount; index++) {
    const slot = sourceSlot(operation, index);
    if (hasLane(slot.lanes, lane)) return originOf(slot, lane);
  }
  return 0;
}

/** The lanes in which any of the sources from `first` up to `end` is undefined. */
export function undefinedLanes(operation: Operation, first: u32, end: u32): u32 {
  const frameSlots = runningSlots();
  let lanes: u32 = 0;
  for (let index = first; index < end; index++) {
    const operand = operandAt(operation, operation.destinationCount + index);
    lanes |= inline.always(slotAt(operand, frameSlots, worker.checker.poolSlots)).lanes;
  }
  return lanes;
}

export function reportUse(operation: Operation, lane: u32, use: Use, origin: u64): bool {
  return reportUndefined(operation, lane, use, <u32>origin, <u32>(origin >> 32));
}
