// Happens-before, for the kinds of ordering that most kernels use: program order, block barriers and lanes that
// synchronise. Each is a time before which accesses are ordered. All other ordering is in the host's clocks.

import {
  AGENT_COUNT,
  ALL_LANES,
  Barrier,
  BarrierImmediate,
  BarrierMode,
  Cell,
  KNOWLEDGE_ENTRIES,
  Knowledge,
  Operation,
  PLANE_BYTES,
  Space,
  WARP_NUMBER_SHIFT,
  WARP_SIZE,
  WarpState,
} from "../../generated/abi";
import { immediate } from "../operands";
import { CHUNK_BYTES, copyPlane, fillPlane, hasLane, laneOf, setLane } from "../planes";
import { warpAt } from "../scheduler";
import { worker } from "../worker";
import { joinLanes, passBarrier, recall, runOutOfTime, synchronize } from "./checker";
import { take } from "./state";

/** A time later than that of any access so far. */
export function tick(): u32 {
  const checker = worker.checker;
  if (checker.now === u32.MAX_VALUE) runOutOfTime();
  checker.now += 1;
  return checker.now;
}

/** Hands an operation to the host's clocks. What the running warp does from here on comes after it. */
export function synchronizeOnHost(operation: Operation, lanes: u32, space: Space, flat: u32): void {
  worker.warp.checks.time = tick();
  worker.block.checks.hasClocks = 1;
  synchronize(operation, lanes, space, flat);
}

function joinLaneTimes(group: u32, time: u32): void {
  const warp = worker.warp.checks;
  if (!warp.laneTimes) warp.laneTimes = take(WARP_SIZE * PLANE_BYTES);
  const joined = worker.checker.scratchPlanes;
  fillPlane(joined, 0);
  for (let lanes = group; lanes !== 0; lanes &= lanes - 1) {
    const times = warp.laneTimes + ctz(lanes) * PLANE_BYTES;
    for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
      v128.store(joined + at, i32x4.max_u(v128.load(joined + at), v128.load(times + at)));
    }
    setLane(joined, ctz(lanes), time);
  }
  for (let lanes = group; lanes !== 0; lanes &= lanes - 1) copyPlane(warp.laneTimes + ctz(lanes) * PLANE_BYTES, joined);
}

export function synchronizeLanes(group: u32): void {
  const warp = worker.warp.checks;
  warp.time = tick();
  if (group === ALL_LANES) warp.syncTime = warp.time;
  else joinLaneTimes(group, warp.time);
  if (worker.block.checks.hasClocks) joinLanes(group);
}

/** In lockstep, the lanes of the running path. */
export function synchronizePath(): void {
  synchronizeLanes(worker.pathMask === worker.warp.live ? ALL_LANES : worker.pathMask);
}

/** A warp that waits does nothing until the barrier is complete, so only one that goes on is noted at once. */
export function orderArrival(operation: Operation, lanes: u32, id: u32): void {
  if (immediate(operation, BarrierImmediate.mode) === BarrierMode.arrive) {
    synchronizeOnHost(operation, lanes, Space.shared, id);
  }
}

export function orderRelease(id: u32): void {
  const block = worker.block;
  const time = tick();
  let waiting: u32 = 0;
  for (let index: u32 = 0; index < worker.launch.warpCount; index++) {
    const warp = warpAt(block, index);
    if (warp.state !== WarpState.atBarrier || warp.barrier !== id) continue;
    waiting |= 1 << index;
    warp.checks.time = time;
    warp.checks.syncTime = time;
  }
  // A barrier without a thread count takes in the threads that have exited, too.
  const isCounted = Barrier.at(block.barriers + id * Barrier.SIZE).expectedWarps !== 0;
  const isWhole = popcnt(waiting) === (isCounted ? worker.launch.warpCount : block.liveWarps);
  if (isWhole) block.checks.barrierTime = time;
  else block.checks.hasClocks = 1;
  if (block.checks.hasClocks) passBarrier(id, waiting, isWhole);
}

export function agentOf(cell: Cell): u32 {
  return cell.what & (AGENT_COUNT - 1);
}

/** Whether an access is ordered before all that the running warp does now, for a reason that is quick to see. */
export function isPast(cell: Cell): bool {
  const warp = worker.warp.checks;
  if (inline.always(agentOf(cell))) return false;
  if (cell.warp === warp.number) return cell.time < warp.syncTime;
  return (cell.warp ^ warp.number) >> WARP_NUMBER_SHIFT === 0 && cell.time < worker.block.checks.barrierTime;
}

/** What a lane has learnt of an access's warp through the host's clocks. Asking is slow, so the answers are kept. */
function knownTimes(cell: Cell, lane: u32): usize {
  const asker = worker.warp.checks;
  const agent = agentOf(cell);
  const index = (cell.warp + agent * (WARP_SIZE + 1)) % KNOWLEDGE_ENTRIES;
  const entry = Knowledge.at(worker.checker.knowledge + index * Knowledge.SIZE);
  const isCurrent = entry.asker === asker.number && entry.askedAt === asker.time && hasLane(entry.askingLanes, lane);
  if (!isCurrent || entry.warp !== cell.warp || entry.agent !== agent) {
    entry.asker = asker.number;
    entry.askedAt = asker.time;
    entry.agent = agent;
    entry.warp = cell.warp;
    entry.askingLanes = recall(lane, agent, cell.warp, entry.times);
  }
  return entry.times;
}

/** Those of `owners` whose entry in a plane of times is not after `time`. */
function notKnownBy(times: usize, owners: u32, time: u32): u32 {
  let unknown = owners;
  for (let lanes = owners; lanes !== 0; lanes &= lanes - 1) {
    if (time < laneOf(times, ctz(lanes))) unknown &= ~(1 << ctz(lanes));
  }
  return unknown;
}

/** Those of `owners` whose part in an access that is not past is not ordered before what `lane` does now. */
export function unorderedLanes(cell: Cell, owners: u32, lane: u32): u32 {
  const warp = worker.warp.checks;
  let unordered = owners;
  if (cell.warp === warp.number && !agentOf(cell)) {
    unordered &= ~(1 << lane);
    if (warp.laneTimes) unordered = notKnownBy(warp.laneTimes + lane * PLANE_BYTES, unordered, cell.time);
  }
  if (unordered === 0 || !worker.block.checks.hasClocks) return unordered;
  return notKnownBy(knownTimes(cell, lane), unordered, cell.time);
}
