// The one order within a block: warps ascending, each to its next yield.

import {
  ALL_LANES,
  BARRIER_RECORDS,
  Barrier,
  Block,
  BUSY_BLOCK_PATIENCE,
  FRESH_BYTE,
  IDLE_BLOCK_PATIENCE,
  PathState,
  Region,
  Status,
  WARP_SIZE,
  Warp,
  WarpState,
  WINDOW_START,
} from "../generated/abi";
import { runPath } from "./interpreter";
import { onBlockEnd, onBlockStart } from "./observer";
import { parkIn, takePath } from "./paths";
import { fillPlane } from "./planes";
import { shuffleTurns, startTurns } from "./shuffling";
import { worker } from "./worker";

export function warpAt(block: Block, index: u32): Warp {
  return Warp.at(block.warps + index * Warp.SIZE);
}

function startWarp(warp: Warp, index: u32): void {
  const launch = worker.launch;
  const threads = launch.threadCount - index * WARP_SIZE;
  warp.index = index;
  warp.state = WarpState.ready;
  warp.live = threads >= WARP_SIZE ? ALL_LANES : (1 << threads) - 1;
  warp.pathCount = 0;
  warp.polled = 0;
  warp.spins = 0;
  warp.arrivedAtCluster = 0;
  worker.warp = warp;
  parkIn(launch.firstFrame, 0, warp.live, PathState.ready);

  fillPlane(warp.localTop, WINDOW_START + launch.localWindowBytes);
  if (launch.localWindowBytes === 0) return;
  for (let lane: u32 = 0; lane < min(threads, WARP_SIZE); lane++) {
    memory.fill(warp.localMemory + lane * warp.localStride, <u8>FRESH_BYTE, launch.localWindowBytes);
  }
}

/** Readies a block, whose place in the grid and whose memory the host has set, to run from the start. */
export function startBlock(block: Block): void {
  const warpCount = worker.launch.warpCount;
  const shared = Region.at(block.shared);
  if (shared.byteLength) memory.fill(shared.flat, <u8>FRESH_BYTE, shared.byteLength);
  memory.fill(block.barriers, 0, BARRIER_RECORDS * Barrier.SIZE);
  worker.bulkBytes = 0;
  block.barriersInUse = 0;
  block.liveWarps = warpCount;
  block.turn = 0;
  block.ran = 0;
  block.spun = 0;
  block.spinRounds = 0;
  block.idleRounds = 0;
  for (let index: u32 = 0; index < warpCount; index++) startWarp(warpAt(block, index), index);
  if (OBSERVED) startTurns(block);
  if (OBSERVED) onBlockStart(block);
}

/** Gives a warp its turn. */
function runWarp(block: Block, warp: Warp): Status {
  worker.warp = warp;
  while (takePath(warp)) {
    block.ran = 1;
    const status = runPath(warp);
    if (status !== Status.parked) return status;
  }
  return Status.waiting;
}

/** At the end of a round in which a warp spun: is it time for another block to run? */
function givesWay(block: Block): bool {
  block.spinRounds += 1;
  block.idleRounds = worker.memoryChanges === worker.changesBeforeRound ? block.idleRounds + 1 : 0;
  if (block.idleRounds < IDLE_BLOCK_PATIENCE && block.spinRounds < BUSY_BLOCK_PATIENCE) return false;
  block.spinRounds = 0;
  block.idleRounds = 0;
  return true;
}

/** Every warp has had its turn. `running` if another round follows. */
export function endRound(block: Block): Status {
  let status = Status.running;
  if (block.liveWarps === 0) status = Status.finished;
  else if (!block.ran) status = Status.waiting;
  else if (block.spun && givesWay(block)) status = Status.spinning;
  block.turn = 0;
  block.ran = 0;
  block.spun = 0;
  worker.changesBeforeRound = worker.memoryChanges;
  if (OBSERVED && status === Status.finished) onBlockEnd(block);
  return status;
}

/** Runs a block until it has finished, is waiting or spinning, faults, or uses up the worker's fuel. */
export function runBlock(block: Block): Status {
  const warpCount = worker.launch.warpCount;
  worker.block = block;
  while (true) {
    for (; block.turn < warpCount; block.turn += 1) {
      const warp = warpAt(block, OBSERVED ? load<u8>(block.turnOrder + block.turn) : block.turn);
      if (warp.state !== WarpState.ready) continue;
      const status = runWarp(block, warp);
      if (status === Status.paused || status === Status.faulted) return status;
      if (status === Status.spinning) block.spun = 1;
      if (OBSERVED && status === Status.spinning) worker.changesAtSpin = worker.memoryChanges;
    }

    const status = endRound(block);
    if (OBSERVED) shuffleTurns(block);
    if (status !== Status.running) return status;
  }
}
