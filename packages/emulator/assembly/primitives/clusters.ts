// The cluster's barrier needs no counters: it is complete when every live lane of the cluster is marked as arrived.

import { Block, Operation, Status, Warp } from "../../generated/abi";
import { warpAt } from "../scheduler";
import { worker } from "../worker";

function warpOfCluster(index: u32): Warp {
  const launch = worker.launch;
  const block = Block.at(worker.block.cluster.address + (index / launch.warpCount) * launch.blockStride);
  return warpAt(block, index % launch.warpCount);
}

function completeIfAllArrived(): bool {
  const warps = worker.launch.blocksPerCluster * worker.launch.warpCount;
  for (let index: u32 = 0; index < warps; index++) {
    const warp = warpOfCluster(index);
    if (warp.live & ~warp.arrivedAtCluster) return false;
  }
  for (let index: u32 = 0; index < warps; index++) warpOfCluster(index).arrivedAtCluster = 0;
  return true;
}

export function arriveAtCluster(_operation: Operation, mask: u32): Status {
  worker.warp.arrivedAtCluster |= mask;
  return Status.running;
}

export function waitForCluster(_operation: Operation, mask: u32): Status {
  const stillWaiting = (worker.warp.arrivedAtCluster & mask) !== 0;
  return stillWaiting && !completeIfAllArrived() ? Status.retry : Status.running;
}
