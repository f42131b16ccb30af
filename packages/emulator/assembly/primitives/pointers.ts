import {
  IsAllocationKindImmediate,
  LOCAL_TAG,
  NARROW_LOCAL_WINDOW,
  NARROW_SHARED_WINDOW,
  NARROW_WINDOW_BYTES,
  Operation,
  SHARED_TAG,
  Space,
  Status,
  WidenAddressImmediate,
} from "../../generated/abi";
import { allocationOf } from "../addressing";
import { destination, immediate, source } from "../operands";
import { laneOf, setLane, toPredicate } from "../planes";
import { worker } from "../worker";

/** The tag of the last allocation that starts at or below an address, so that an overrun is charged to it. */
function tagBelow(address: u32): u32 {
  const launch = worker.launch;
  let tag: u32 = 0;
  let low: u32 = 0;
  let high = launch.tagCount;
  while (low < high) {
    const middle = (low + high) >> 1;
    const candidate = load<u32>(launch.tagsByAddress + 4 * middle);
    if (allocationOf(candidate).start <= address) {
      tag = candidate;
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return tag;
}

/** A 32-bit global or generic address with its tag. */
export function widen(address: u32, space: Space): u64 {
  if (space === Space.generic && address - NARROW_SHARED_WINDOW < NARROW_WINDOW_BYTES) {
    return ((<u64>SHARED_TAG) << 32) | (address - NARROW_SHARED_WINDOW);
  }
  if (space === Space.generic && address - NARROW_LOCAL_WINDOW < NARROW_WINDOW_BYTES) {
    return ((<u64>LOCAL_TAG) << 32) | (address - NARROW_LOCAL_WINDOW);
  }
  return ((<u64>tagBelow(address)) << 32) | address;
}

export function widenAddress(operation: Operation, mask: u32): Status {
  const space: Space = immediate(operation, WidenAddressImmediate.space);
  const addresses = source(operation, 0);
  const lows = destination(operation, 0);
  const highs = destination(operation, 1);
  // Neighbouring lanes mostly point into one allocation, which saves the search.
  let previous = allocationOf(0);
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const address = laneOf(addresses, lane);
    let pointer = ((<u64>previous.tag) << 32) | address;
    if (address - previous.start >= previous.byteLength) {
      pointer = widen(address, space);
      previous = allocationOf(<u32>(pointer >> 32));
    }
    setLane(lows, lane, <u32>pointer);
    setLane(highs, lane, <u32>(pointer >> 32));
  }
  return Status.running;
}

export function isAllocationKind(operation: Operation, mask: u32): Status {
  const kind = immediate(operation, IsAllocationKindImmediate.kind);
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const allocation = allocationOf(laneOf(source(operation, 0), lane));
    setLane(destination(operation, 0), lane, toPredicate(allocation.byteLength !== 0 && allocation.kind === kind));
  }
  return Status.running;
}
