// What the observed build tells the checks, the profiler and the debugger. Every call to this file stands under
// `if (OBSERVED)`. An observer keeps its state in a record that a field of the Worker points to, null while it is off.

import { Access, Block, LOCAL_TAG, Operation, SHARED_TAG, Space } from "../generated/abi";
import {
  checkAccess,
  checkArrival,
  checkOperation,
  checkRelease,
  endBlockChecks,
  finishOperation,
  startBlockChecks,
} from "./checks/index";
import { finishMeeting } from "./checks/meetings";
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
export function onBlockStart(block: Block): void {
  if (worker.checker.address) startBlockChecks(block);
}

export function onBlockEnd(block: Block): void {
  if (worker.checker.address) endBlockChecks(block);
}

/**
 * The lanes of `mask` have reached an operation, and its guard leaves `active` on: for a branch, those that take it.
 * Gives the lanes that are to run it.
 */
export function beforeOperation(operation: Operation, mask: u32, active: u32): u32 {
  worker.operationNumber += 1;
  if (worker.siteCounts) countOperation(operation, mask, active);
  return worker.checker.address ? checkOperation(operation, mask, active) : active;
}

/** Follows an operation other than a pure one or a plain branch, unless it faulted or is to be retried. */
export function afterOperation(operation: Operation, active: u32): void {
  if (worker.checker.address) finishOperation(operation, active);
}

/** The lanes have met and run a collective. If they came from several places, the operation is a stand-in. */
export function afterMeeting(operation: Operation, lanes: u32): void {
  if (worker.checker.address) finishMeeting(operation, lanes);
}

/** Lanes of the running warp arrive at a named barrier. */
export function onBarrierArrival(operation: Operation, lanes: u32, id: u32): void {
  if (worker.checker.address) checkArrival(operation, lanes, id);
}

/** A barrier of the running block is complete. The warps that wait for it are still `atBarrier`. */
export function onBarrierRelease(id: u32): void {
  if (worker.checker.address) checkRelease(id);
}

/** Lanes are about to touch `size` bytes each, at the flat addresses in a plane. The space is never generic. */
function onAccess(operation: Operation, mask: u32, space: Space, flats: usize, size: u32, access: Access): void {
  if (worker.tapsAccesses) tapAccess(operation.address, mask, space, flats, size, access);
  // Last, because it may do part of a store early.
  if (worker.checker.address) checkAccess(operation, mask, space, flats, size, access);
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
