import {
  BranchImmediate,
  BranchIndexedImmediate,
  CallImmediate,
  CallIndirectImmediate,
  EnterImmediate,
  FaultKind,
  FUNCTION_ADDRESS_STEP,
  LINK_WORDS,
  Operation,
  PathState,
  PLANE_BYTES,
  Status,
  UnsetImmediate,
  WarpState,
} from "../../generated/abi";
import { spend } from "../budget";
import { growStack } from "../host";
import { settleMeetings } from "../meeting";
import { destination, immediate, pcAfter, pcOf, source } from "../operands";
import { frameOffset, park, parkIn, spin } from "../paths";
import { copyLanes, fillLanes, laneOf, lanesEqualTo } from "../planes";
import { fault, worker } from "../worker";
import { releaseCompleteBarriers } from "./barriers";

/** `nanosleep` waits for a millisecond at most. */
const LONGEST_SLEEP: u32 = 1_000_000;

export function skip(_operation: Operation, _mask: u32): Status {
  return Status.running;
}

export function unset(operation: Operation, mask: u32): Status {
  if (!spend(<u32>operation.destinationCount * PLANE_BYTES)) return fault(FaultKind.overBudget, operation, ctz(mask));
  const bits = immediate(operation, UnsetImmediate.bits);
  for (let index: u32 = 0; index < <u32>operation.destinationCount; index++) {
    fillLanes(destination(operation, index), bits, mask);
  }
  return Status.running;
}

/** The interpreter's loop takes a branch itself unless it diverges or may end a spin. */
export function branch(operation: Operation, taken: u32): Status {
  const target = immediate(operation, BranchImmediate.target);
  const rest = worker.pathMask & ~taken;
  if (rest) park(pcAfter(operation), rest);
  return target <= pcOf(operation) && worker.warp.polled ? spin(target, taken) : park(target, taken);
}

export function branchIndexed(operation: Operation, mask: u32): Status {
  const indices = source(operation, 0);
  const count = immediate(operation, BranchIndexedImmediate.targetCount);
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    if (laneOf(indices, ctz(lanes)) >= count) return fault(FaultKind.badBranchIndex, operation, ctz(lanes));
  }
  for (let rest = mask; rest !== 0; ) {
    const index = laneOf(indices, ctz(rest));
    const group = lanesEqualTo(indices, index) & rest;
    park(immediate(operation, BranchIndexedImmediate.targetCount + 1 + index), group);
    rest &= ~group;
  }
  return Status.parked;
}

/** Neither a barrier nor a member mask waits for a thread that has exited. */
export function exit(_operation: Operation, mask: u32): Status {
  const warp = worker.warp;
  warp.live &= ~mask;
  if (warp.live !== 0) return settleMeetings();
  warp.state = WarpState.finished;
  worker.block.liveWarps -= 1;
  releaseCompleteBarriers();
  return Status.finished;
}

export function trap(operation: Operation, mask: u32): Status {
  return fault(FaultKind.trap, operation, ctz(mask));
}

export function sleep(operation: Operation, mask: u32): Status {
  worker.clockAtPause += min(laneOf(source(operation, 0), ctz(mask)), LONGEST_SLEEP);
  return spin(pcAfter(operation), mask);
}

/** Arguments and results travel in the planes at the bottom of the stack. */
function transferPlane(index: u32): usize {
  return worker.warp.stack + index * PLANE_BYTES;
}

function send(operation: Operation, firstSource: u32, firstPlane: u32, mask: u32): void {
  for (let index = firstSource; index < <u32>operation.sourceCount; index++) {
    copyLanes(transferPlane(firstPlane + index - firstSource), source(operation, index), mask);
  }
}

function sendArguments(operation: Operation, firstSource: u32, mask: u32): void {
  fillLanes(transferPlane(0), pcAfter(operation), mask);
  fillLanes(transferPlane(1), frameOffset(), mask);
  send(operation, firstSource, LINK_WORDS, mask);
}

export function receive(operation: Operation, mask: u32): Status {
  for (let index: u32 = 0; index < <u32>operation.destinationCount; index++) {
    copyLanes(destination(operation, index), transferPlane(index), mask);
  }
  return Status.running;
}

export function call(operation: Operation, mask: u32): Status {
  sendArguments(operation, 0, mask);
  const frame = frameOffset() + immediate(operation, CallImmediate.frameBytes);
  parkIn(frame, immediate(operation, CallImmediate.target), mask, PathState.ready);
  return Status.parked;
}

/** Where the function with this address starts, or 0 if there is none. */
function functionAt(address: u32): u32 {
  const launch = worker.launch;
  const index = address / FUNCTION_ADDRESS_STEP - 1;
  if (address % FUNCTION_ADDRESS_STEP !== 0 || index >= launch.functionCount) return 0;
  return load<u32>(launch.functionTable + 4 * index);
}

/** Otherwise one side would take words that the other never sent: a return address, or what another block left. */
function fitsPrototype(call: Operation, entry: Operation): bool {
  const takes = <u32>entry.destinationCount - LINK_WORDS;
  const gives = immediate(entry, EnterImmediate.resultWords);
  return takes < <u32>call.sourceCount && gives >= immediate(call, CallIndirectImmediate.resultWords);
}

export function callIndirect(operation: Operation, mask: u32): Status {
  const addresses = source(operation, 0);
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const pc = functionAt(laneOf(addresses, lane));
    if (!pc) return fault(FaultKind.badCallTarget, operation, lane);
    if (!fitsPrototype(operation, Operation.at(worker.launch.code + pc))) {
      return fault(FaultKind.badPrototype, operation, lane);
    }
  }
  if (!spend(<u32>operation.sourceCount * PLANE_BYTES)) return fault(FaultKind.overBudget, operation, ctz(mask));
  sendArguments(operation, 1, mask);
  const frame = frameOffset() + immediate(operation, CallIndirectImmediate.frameBytes);
  for (let rest = mask; rest !== 0; ) {
    const address = laneOf(addresses, ctz(rest));
    const group = lanesEqualTo(addresses, address) & rest;
    parkIn(frame, functionAt(address), group, PathState.ready);
    rest &= ~group;
  }
  return Status.parked;
}

export function enter(operation: Operation, mask: u32): Status {
  const frame = frameOffset();
  const end = frame + immediate(operation, EnterImmediate.frameBytes);
  if (end > worker.warp.stackBytes && !growStack(end)) return fault(FaultKind.stackOverflow, operation, ctz(mask));
  const passed = <u32>operation.destinationCount + immediate(operation, EnterImmediate.resultWords);
  if (!spend(passed * PLANE_BYTES)) return fault(FaultKind.overBudget, operation, ctz(mask));
  worker.frame = worker.warp.stack + frame;
  receive(operation, mask);
  // Parking makes the interpreter's loop pick up the frame's new address.
  return park(pcAfter(operation), mask);
}

/** Lanes that came from different calls may have joined in the function, so each goes back its own way. */
export function leave(operation: Operation, mask: u32): Status {
  const pcs = source(operation, 0);
  const frames = source(operation, 1);
  send(operation, LINK_WORDS, 0, mask);
  for (let rest = mask; rest !== 0; ) {
    const pc = laneOf(pcs, ctz(rest));
    const frame = laneOf(frames, ctz(rest));
    const group = lanesEqualTo(pcs, pc) & lanesEqualTo(frames, frame) & rest;
    parkIn(frame, pc, group, PathState.ready);
    rest &= ~group;
  }
  return Status.parked;
}
