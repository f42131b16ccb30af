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

export function widenAddress(operation: Operation, mask: u32): Status {
  const generic = immediate(operation, WidenAddressImmediate.space) === Space.generic;
  const addresses = source(operation, 0);
  const lows = destination(operation, 0);
  const highs = destination(operation, 1);
  let previous = allocationOf(0);
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    let address = laneOf(addresses, lane);
    let tag: u32;
    if (generic && address - NARROW_SHARED_WINDOW < NARROW_WINDOW_BYTES) {
      address -= NARROW_SHARED_WINDOW;
      tag = SHARED_TAG;
    } else if (generic && address - NARROW_LOCAL_WINDOW < NARROW_WINDOW_BYTES) {
      address -= NARROW_LOCAL_WINDOW;
      tag = LOCAL_TAG;
    } else {
      if (address - previous.start >= previous.byteLength) previous = allocationOf(tagBelow(address));
      tag = previous.tag;
    }
    setLane(lows, lane, address);
    setLane(highs, lane, tag);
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
