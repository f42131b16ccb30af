import {
  Access,
  MBARRIER_BYTES_BITS,
  MBARRIER_COUNT_BITS,
  MbarrierAction,
  Operation,
  Status,
  UpdateMbarrierImmediate,
} from "../../generated/abi";
import { destination, immediate, source } from "../operands";
import { laneOf, setLane, toPredicate } from "../planes";
import { worker } from "../worker";
import { regionOf, resolveAccess } from "./memory";

const COUNT_MASK: u32 = (1 << MBARRIER_COUNT_BITS) - 1;
const BYTES_MASK: u32 = (1 << MBARRIER_BYTES_BITS) - 1;
const EXPECTED_SHIFT: u64 = MBARRIER_COUNT_BITS;
const BYTES_SHIFT: u64 = 2 * MBARRIER_COUNT_BITS;
const PARITY_SHIFT: u64 = 63;

function pack(pending: u32, expected: u32, bytes: u32, parity: u64): u64 {
  const counts = <u64>(pending & COUNT_MASK) | ((<u64>(expected & COUNT_MASK)) << EXPECTED_SHIFT);
  return counts | ((<u64>(bytes & BYTES_MASK)) << BYTES_SHIFT) | (parity << PARITY_SHIFT);
}

/** Counts arrivals, drops and bytes at the mbarrier at `flat`. True if that completes its phase. */
export function advanceMbarrier(flat: usize, arrivals: u32, drops: u32, moreBytes: u32): bool {
  const state = load<u64>(flat);
  const pending = (<u32>state - arrivals) & COUNT_MASK;
  const expected = <u32>(state >> EXPECTED_SHIFT) - drops;
  const bytes = (<u32>(state >> BYTES_SHIFT) + moreBytes) & BYTES_MASK;
  const parity = state >> PARITY_SHIFT;
  const completes = pending === 0 && bytes === 0 && (arrivals | moreBytes) !== 0;
  store<u64>(flat, completes ? pack(expected, expected, 0, parity ^ 1) : pack(pending, expected, bytes, parity));
  worker.memoryChanges += 1;
  return completes;
}

export function updateMbarrier(operation: Operation, mask: u32): Status {
  if (!resolveAccess(operation, mask, regionOf(operation, mask, Access.atomic), Access.atomic)) return Status.faulted;
  const action: MbarrierAction = immediate(operation, UpdateMbarrierImmediate.action);
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const flat = laneOf(worker.addresses, lane);
    const count = laneOf(source(operation, 2), lane);
    for (let word: u32 = 0; word < <u32>operation.destinationCount; word++) {
      setLane(destination(operation, word), lane, load<u32>(flat + 4 * word));
    }

    if (action === MbarrierAction.initialize) {
      store<u64>(flat, pack(count, count, 0, 0));
    } else if (action !== MbarrierAction.invalidate) {
      const drops = action === MbarrierAction.arriveAndDrop ? count : 0;
      advanceMbarrier(flat, count, drops, laneOf(source(operation, 3), lane));
    }
  }
  return Status.running;
}

export function testMbarrier(operation: Operation, mask: u32): Status {
  if (!resolveAccess(operation, mask, regionOf(operation, mask, Access.read), Access.read)) return Status.faulted;
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const inProgress = <u32>(load<u64>(laneOf(worker.addresses, lane)) >> PARITY_SHIFT);
    const complete = inProgress !== (laneOf(source(operation, 2), lane) & 1);
    setLane(destination(operation, 0), lane, toPredicate(complete));
    if (!complete) worker.warp.polled = 1;
  }
  return Status.running;
}
