// Named barriers count warps. With independent threads, a warp arrives once all its live lanes have met at the
// operation; in lockstep the member mask is empty, so any lane's arrival counts for its whole warp.

import {
  BARRIER_COUNT,
  Barrier,
  BarrierImmediate,
  BarrierMode,
  FaultKind,
  Operation,
  Status,
  WARP_SIZE,
  WARPGROUP_WARPS,
  WarpState,
} from "../../generated/abi";
import { onBarrierArrival, onBarrierRelease } from "../observer";
import { destination, immediate, source } from "../operands";
import { allHold, fillLanes, laneOf, maskOf } from "../planes";
import { warpAt } from "../scheduler";
import { fault, worker } from "../worker";

function barrierAt(id: u32): Barrier {
  return Barrier.at(worker.block.barriers + id * Barrier.SIZE);
}

function releaseIfComplete(id: u32): void {
  const block = worker.block;
  const state = barrierAt(id);
  if (state.arrivedWarps < (state.expectedWarps ? state.expectedWarps : block.liveWarps)) return;
  if (OBSERVED) onBarrierRelease(id);
  for (let index: u32 = 0; index < worker.launch.warpCount; index++) {
    const warp = warpAt(block, index);
    if (warp.state !== WarpState.atBarrier || warp.barrier !== id) continue;
    warp.state = WarpState.ready;
    warp.barrierThreads = state.threads;
    warp.barrierVotes = state.votes;
  }
  block.barriersInUse &= ~(1 << id);
  state.arrivedWarps = 0;
  state.threads = 0;
  state.votes = 0;
}

/** A warp that exits may be the last one that a barrier was waiting for. */
export function releaseCompleteBarriers(): void {
  for (let ids = worker.block.barriersInUse; ids !== 0; ids &= ids - 1) releaseIfComplete(ctz(ids));
}

/** `warps` is 0 for all that have not exited. */
function arrive(operation: Operation, mask: u32, id: u32, warps: u32): Status {
  if (OBSERVED) onBarrierArrival(operation, mask, id);
  const state = barrierAt(id);
  worker.block.barriersInUse |= 1 << id;
  state.arrivedWarps += 1;
  state.expectedWarps = warps;
  state.threads += popcnt(mask);
  state.votes += popcnt(mask & inline.always(maskOf(source(operation, 3))));

  const waits = immediate(operation, BarrierImmediate.mode) !== BarrierMode.arrive;
  if (waits) {
    worker.warp.state = WarpState.atBarrier;
    worker.warp.barrier = id;
    worker.warp.barrierSite = operation.site;
  }
  releaseIfComplete(id);
  return waits ? Status.waiting : Status.running;
}

export function barrier(operation: Operation, mask: u32): Status {
  if (immediate(operation, BarrierImmediate.mode) === BarrierMode.warpgroup) {
    const group = worker.warp.index / WARPGROUP_WARPS;
    const warps = min(WARPGROUP_WARPS, worker.launch.warpCount - group * WARPGROUP_WARPS);
    return arrive(operation, mask, BARRIER_COUNT + group, warps);
  }
  const lane = ctz(mask);
  const ids = source(operation, 1);
  const id = laneOf(ids, lane);
  const threads = laneOf(source(operation, 2), lane);
  if (id >= BARRIER_COUNT || threads % WARP_SIZE !== 0 || !inline.always(allHold(ids, id, mask))) {
    return fault(FaultKind.badBarrier, operation, lane);
  }
  return inline.always(arrive(operation, mask, id, threads / WARP_SIZE));
}

export function barrierVotes(operation: Operation, mask: u32): Status {
  fillLanes(destination(operation, 0), worker.warp.barrierThreads, mask);
  fillLanes(destination(operation, 1), worker.warp.barrierVotes, mask);
  return Status.running;
}
