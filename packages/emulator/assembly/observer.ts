// What the observed build tells the checks, the profiler and the debugger. Every call to this file stands under
// `if (OBSERVED)`. An observer keeps its state in a record that a field of the Worker points to, null while it is off.

import { Access, Block, LOCAL_TAG, Operation, SHARED_TAG, Space } from "../generated/abi";
import { tapAccess } from "./host";
import { lanesEqualTo, setLane } from "./planes";
import { countOperation } from "./profile/count";
import { worker } from "./worker";

/** Whether an observer wants the run to stop before the PTX instruction that begins here. */
function wantsPause(operation: Operation, _mask: u32): bool {
  return worker.stopTable !== 0 && load<u8>(worker.stopTable + operation.site) !== 0;
}

/** As `wantsPause`, but a run that is resumed does not stop at the same place again. */
export function pausesBefore(operation: Operation, mask: u32): bool {
  const pauses = !worker.pausedByObserver && wantsPause(operation, mask);
  worker.pausedByObserver = pauses ? 1 : 0;
  return pauses;
}

/** A block is ready to run. Its record may have served an earlier block. */
export function onBlockStart(_block: Block): void {}

export function onBlockEnd(_block: Block): void {}

/** The lanes of `mask` have reached an operation, and its guard leaves `active` on: for a branch, those that take it. */
export function beforeOperation(operation: Operation, mask: u32, active: u32): void {
  worker.operationNumber += 1;
  if (worker.siteCounts) countOperation(operation, mask, active);
}

/** Follows an operation that some lane ran and that neither faulted nor is to be retried. */
export function afterOperation(_operation: Operation, _active: u32): void {}

/** The lanes have met and run a collective. If they came from several places, the operation is a stand-in. */
export function afterMeeting(_operation: Operation, _lanes: u32): void {}

/** Lanes of the running warp arrive at a named barrier. */
export function onBarrierArrival(_operation: Operation, _lanes: u32, _id: u32): void {}

/** A barrier of the running block is complete. The warps that wait for it are still `atBarrier`. */
export function onBarrierRelease(_id: u32): void {}

/** Lanes are about to touch `size` bytes each, at the flat addresses in a plane. The space is never generic. */
function onAccess(operation: Operation, mask: u32, space: Space, flats: usize, size: u32, access: Access): void {
  if (worker.tapsAccesses) tapAccess(operation.address, mask, space, flats, size, access);
}

/** `high` is the plane with the high words of the addresses. */
export function onWarpAccess(
  operation: Operation,
  mask: u32,
  space: Space,
  high: usize,
  flats: usize,
  size: u32,
  access: Access,
): void {
  if (space !== Space.generic) {
    onAccess(operation, mask, space, flats, size, access);
    return;
  }
  const shared = mask & lanesEqualTo(high, SHARED_TAG);
  const local = mask & lanesEqualTo(high, LOCAL_TAG);
  const global = mask & ~(shared | local);
  if (shared) onAccess(operation, shared, Space.shared, flats, size, access);
  if (local) onAccess(operation, local, Space.local, flats, size, access);
  if (global) onAccess(operation, global, Space.global, flats, size, access);
}

export function onLaneAccess(
  operation: Operation,
  lane: u32,
  space: Space,
  flat: u32,
  size: u32,
  access: Access,
): void {
  setLane(worker.laneAddress, lane, flat);
  onAccess(operation, 1 << lane, space, worker.laneAddress, size, access);
}
