import { BlockFieldImmediate, Operation, PLANE_BYTES, Status, ThreadIndexImmediate } from "../../generated/abi";
import { destination, immediate } from "../operands";
import { copyLanes, fillLanes } from "../planes";
import { worker } from "../worker";

export function threadIndex(operation: Operation, mask: u32): Status {
  const plane = 3 * worker.warp.index + immediate(operation, ThreadIndexImmediate.axis);
  copyLanes(destination(operation, 0), worker.launch.threadIndices + plane * PLANE_BYTES, mask);
  return Status.running;
}

export function laneIndex(operation: Operation, mask: u32): Status {
  copyLanes(destination(operation, 0), worker.laneIndices, mask);
  return Status.running;
}

export function warpIndex(operation: Operation, mask: u32): Status {
  fillLanes(destination(operation, 0), worker.warp.index, mask);
  return Status.running;
}

export function blockField(operation: Operation, mask: u32): Status {
  const value = load<u32>(worker.block.address + immediate(operation, BlockFieldImmediate.offset));
  fillLanes(destination(operation, 0), value, mask);
  return Status.running;
}

export function readClock(operation: Operation, mask: u32): Status {
  const now = worker.clockAtPause - <u64>(<i64>worker.fuel);
  fillLanes(destination(operation, 0), <u32>now, mask);
  fillLanes(destination(operation, 1), <u32>(now >> 32), mask);
  return Status.running;
}
