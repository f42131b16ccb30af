// Turns the state of compiled code into the interpreter's, so that it can go on in the middle of a block.

import {
  BARRIER_RECORDS,
  Barrier,
  Block,
  CompiledRun,
  CompiledWarp,
  Path,
  PathState,
  WARP_SIZE,
  Warp,
  WarpState,
  Worker,
} from "../abi/index.ts";
import type { Heap } from "../runtime/heap.ts";
import type { CompiledKernel, EntryPoint } from "./compile.ts";
import { type Home, isConstant } from "./homes.ts";

/** One warp, as both engines hold it. */
interface Places {
  readonly scratch: number;
  readonly frame: number;
  readonly warp: number;
  readonly pool: number;
}

function laneReader(heap: Heap, places: Places, { shape, area, offset }: Home): (lane: number) => number {
  const address = places[area] + offset;
  if (shape.kind === "plane") return (lane) => heap.get(address, 4 * lane);
  const stored = isConstant(shape) ? 0 : heap.get(address, 0);
  if (shape.kind === "bits") return (lane) => -((stored >>> lane) & 1);
  return (lane) => stored + shape.residue + shape.pattern.distances[lane];
}

/** Parks lanes at an entry point, with their words where the interpreter looks for them. */
function park(heap: Heap, kernel: CompiledKernel, places: Places, point: EntryPoint, mask: number): void {
  const { warp, pool } = places;
  const count = heap.get(warp, Warp.pathCount);
  const path = warp + Warp.paths + count * Path.SIZE;
  heap.set(path, Path.pc, point.pc);
  heap.set(path, Path.frame, point.frame);
  heap.set(path, Path.mask, mask);
  heap.set(path, Path.state, PathState.ready);
  heap.set(warp, Warp.pathCount, count + 1);

  for (const id of point.live) {
    const { inStack, offset } = kernel.slots[id];
    const plane = (inStack ? heap.get(warp, Warp.stack) : pool) + offset;
    const read = laneReader(heap, places, kernel.homes.get(id) as Home);
    for (let lane = 0; lane < WARP_SIZE; lane++) if ((mask >>> lane) & 1) heap.set(plane, 4 * lane, read(lane));
  }
}

/** Writes the records that turns taken without them would have left: earlier warps wait at the barrier. */
function recordTurns(heap: Heap, kernel: CompiledKernel, block: number, frames: readonly number[], turn: number): void {
  const barrier = block + Block.barriers + kernel.turns.barrier * Barrier.SIZE;
  heap.bytes.fill(0, block + Block.barriers, block + Block.barriers + BARRIER_RECORDS * Barrier.SIZE);
  heap.set(block, Block.turn, turn);
  heap.set(block, Block.ran, 1);
  frames.forEach((frame, index) => {
    const warp = heap.get(frame, CompiledWarp.warp);
    const live = heap.get(frame, CompiledWarp.live);
    heap.set(warp, Warp.live, live);
    heap.set(warp, Warp.state, live === 0 ? WarpState.finished : WarpState.ready);
    if (live === 0 || index >= turn) return;
    heap.set(warp, Warp.state, WarpState.atBarrier);
    heap.set(warp, Warp.barrier, kernel.turns.barrier);
    heap.set(warp, Warp.barrierSite, kernel.entryPoints[heap.get(frame, CompiledWarp.segment) - 1].lastSite);
    heap.set(barrier, Barrier.arrivedWarps, heap.get(barrier, Barrier.arrivedWarps) + 1);
  });
}

/** `inTurn` says whether a warp is in the middle of its turn. */
export function handOver(
  heap: Heap,
  kernel: CompiledKernel,
  scratch: number,
  frames: readonly number[],
  inTurn: boolean,
): void {
  const pool = heap.get(heap.get(scratch, CompiledRun.worker), Worker.pool);
  const turn = inTurn ? frames.indexOf(heap.get(scratch, CompiledRun.frame)) : -1;
  if (!kernel.turns.byRecords) recordTurns(heap, kernel, heap.get(scratch, CompiledRun.block), frames, turn);

  frames.forEach((frame, index) => {
    const places = { scratch, frame, pool, warp: heap.get(frame, CompiledWarp.warp) };
    const parkAt = (point: EntryPoint, mask: number): void => {
      if (mask !== 0) park(heap, kernel, places, point, mask);
    };
    heap.set(places.warp, Warp.pathCount, 0);
    heap.set(places.warp, Warp.spinLanes, WARP_SIZE);
    if (index !== turn) {
      parkAt(kernel.entryPoints[heap.get(frame, CompiledWarp.segment)], heap.get(frame, CompiledWarp.live));
      return;
    }
    parkAt(kernel.entryPoints[heap.get(scratch, CompiledRun.segment)], heap.get(scratch, CompiledRun.mask));
    for (const point of kernel.entryPoints) {
      if (point.waitingLanes === undefined) continue;
      parkAt(point, heap.get(scratch, point.waitingLanes));
      heap.set(scratch, point.waitingLanes, 0);
    }
  });
}
