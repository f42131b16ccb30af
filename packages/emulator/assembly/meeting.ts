// Collective operations. Lanes wait at one until every live lane of their member mask has reached one of the same
// kind, which from sm_70 on may be another instruction, in another frame, with other operands.

import { OPERAND_IN_POOL, Operation, Path, PathState, PLANE_BYTES, Status, WarpState } from "../generated/abi";
import { performCollective } from "../generated/dispatch";
import { afterMeeting } from "./observer";
import { operandAt, pcAfter, pcOf, planeAt, source } from "./operands";
import { frameOffset, park, parkIn, pathAt, removePath } from "./paths";
import { copyLanes, laneOf, lanesEqualTo } from "./planes";
import { worker } from "./worker";

/** The lanes of `arrived` whose live members have all arrived too, with the same member mask. */
export function completeGroups(members: usize, arrived: u32): u32 {
  let complete: u32 = 0;
  for (let rest = arrived; rest !== 0; ) {
    const named = laneOf(members, ctz(rest));
    const group = lanesEqualTo(members, named) & arrived;
    if ((named & worker.warp.live & ~group) === 0) complete |= group;
    rest &= ~group;
  }
  return complete;
}

export function meet(operation: Operation, mask: u32): Status {
  if (mask === worker.warp.live || completeGroups(source(operation, 0), mask) === mask) {
    const status = performCollective(operation, mask);
    if (OBSERVED && status !== Status.faulted) afterMeeting(operation, mask);
    if (status === Status.waiting) park(pcAfter(operation), mask);
    return status;
  }
  parkIn(frameOffset(), pcOf(operation), mask, PathState.meeting);
  return settleMeetings();
}

function operationOf(path: Path): Operation {
  return Operation.at(worker.launch.code + path.pc);
}

function operandCount(operation: Operation): u32 {
  return <u32>operation.destinationCount + operation.sourceCount;
}

function meetsAt(path: Path, model: Operation): bool {
  const operation = operationOf(path);
  if (path.state !== PathState.meeting || operation.opcode !== model.opcode) return false;
  if (operation.byteLength !== model.byteLength) return false;
  const start = Operation.SIZE + 4 * operandCount(model);
  return memory.compare(operation.address + start, model.address + start, model.byteLength - start) === 0;
}

function planeOfPath(path: Path, position: u32): usize {
  return planeAt(operandAt(operationOf(path), position), worker.warp.stack + path.frame, worker.pool);
}

function meetingPlane(position: u32): usize {
  return worker.meetingPlanes + position * PLANE_BYTES;
}

/** Copies the sources of every path that waits at an operation like `model`, and gives those paths' lanes. */
function gatherSources(model: Operation): u32 {
  const warp = worker.warp;
  let arrived: u32 = 0;
  for (let index: u32 = 0; index < warp.pathCount; index++) {
    const path = pathAt(warp, index);
    if (!meetsAt(path, model)) continue;
    arrived |= path.mask;
    for (let position: u32 = model.destinationCount; position < operandCount(model); position++) {
      copyLanes(meetingPlane(position), planeOfPath(path, position), path.mask);
    }
  }
  return arrived;
}

/** A copy of `model` whose operands are the meeting planes. */
function standInFor(model: Operation): Operation {
  const standIn = worker.meetingOperation;
  memory.copy(standIn, model.address, model.byteLength);
  for (let position: u32 = 0; position < operandCount(model); position++) {
    const operand = (<u32>meetingPlane(position) - worker.pool) | OPERAND_IN_POOL;
    store<u32>(standIn + 4 * position, operand, Operation.SIZE);
  }
  return Operation.at(standIn);
}

/** Hands the lanes of `group` their results, and moves them past their operations. */
function release(group: u32): void {
  const warp = worker.warp;
  for (let index = warp.pathCount; index-- > 0; ) {
    const path = pathAt(warp, index);
    const lanes = path.mask & group;
    if (lanes === 0) continue;
    const operation = operationOf(path);
    const frame = path.frame;
    for (let position: u32 = 0; position < <u32>operation.destinationCount; position++) {
      copyLanes(planeOfPath(path, position), meetingPlane(position), lanes);
    }
    path.mask &= ~lanes;
    if (path.mask === 0) removePath(warp, index);
    parkIn(frame, pcAfter(operation), lanes, PathState.ready);
  }
}

/** Runs every meeting of the warp that is now complete, after lanes have arrived at one or have exited. */
export function settleMeetings(): Status {
  const warp = worker.warp;
  let index: u32 = 0;
  while (index < warp.pathCount && warp.state === WarpState.ready) {
    const path = pathAt(warp, index++);
    if (path.state !== PathState.meeting) continue;
    const model = operationOf(path);
    const arrived = gatherSources(model);
    const group = completeGroups(meetingPlane(model.destinationCount), arrived);
    if (group === 0) continue;

    const status = performCollective(standInFor(model), group);
    if (status === Status.faulted) return status;
    if (OBSERVED) afterMeeting(Operation.at(worker.meetingOperation), group);
    release(group);
    if (status === Status.waiting) return status;
    index = 0;
  }
  return Status.parked;
}
