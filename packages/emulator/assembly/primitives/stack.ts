import {
  FaultKind,
  FRESH_BYTE,
  LOCAL_GAP,
  Operation,
  StackAllocateImmediate,
  Status,
  WINDOW_START,
} from "../../generated/abi";
import { spend } from "../budget";
import { growLocalMemory } from "../host";
import { destination, immediate, source } from "../operands";
import { copyLanes, laneOf, setLane } from "../planes";
import { fault, worker } from "../worker";

export function stackAllocate(operation: Operation, mask: u32): Status {
  const warp = worker.warp;
  const alignment = <u64>immediate(operation, StackAllocateImmediate.alignment);
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const top = laneOf(warp.localTop, lane);
    const start = (<u64>top + LOCAL_GAP + alignment - 1) & ~(alignment - 1);
    const end = start + laneOf(source(operation, 0), lane);
    const needed = <u32>min<u64>(end - WINDOW_START, u32.MAX_VALUE);
    if (needed > warp.localStride && !growLocalMemory(needed)) return fault(FaultKind.stackOverflow, operation, lane);
    if (!spend(<u32>end - top)) return fault(FaultKind.overBudget, operation, lane);
    memory.fill(warp.localMemory + lane * warp.localStride + top - WINDOW_START, <u8>FRESH_BYTE, <u32>end - top);
    setLane(warp.localTop, lane, <u32>end);
    setLane(destination(operation, 0), lane, <u32>start);
  }
  return Status.running;
}

export function stackSave(operation: Operation, mask: u32): Status {
  copyLanes(destination(operation, 0), worker.warp.localTop, mask);
  return Status.running;
}

/** The value comes from the kernel, so it may only ever lower the top. */
export function stackRestore(operation: Operation, mask: u32): Status {
  const tops = worker.warp.localTop;
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    setLane(tops, lane, max(WINDOW_START, min(laneOf(source(operation, 0), lane), laneOf(tops, lane))));
  }
  return Status.running;
}
