// Launches that would never end: who waits where.

import { type CudaException, formatDim3, lowestLane } from "@ptxkit/backend";
import { BARRIER_COUNT, Barrier, Block, Path, PathState, WARP_SIZE, Warp, WarpState, Worker } from "../abi/index.ts";
import { isLockstep } from "../lowering/instructions/synchronization.ts";
import { spell } from "../lowering/lower-function.ts";
import type { Site } from "../program/encode.ts";
import type { ResidentBlock } from "../runtime/cluster.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import { errorAt, timeoutFault } from "./faults.ts";
import { describeLine, type Place, placeOf, siteAt } from "./places.ts";

const LISTED_WAITS = 12;
const DEADLOCK_HELP = "help: a barrier's count, a mask or a flag must wait only for threads that can get there";

interface Wait {
  readonly place: Place;
  readonly doing: string;
  /** Linear thread indices. */
  readonly threads: number[];
}

function pathsOf({ heap }: LaunchState, warp: number): number[] {
  return Array.from({ length: heap.get(warp, Warp.pathCount) }, (_, index) => warp + Warp.paths + index * Path.SIZE);
}

function describeBarrier({ heap }: LaunchState, block: number, id: number): string {
  const barrier = block + Block.barriers + id * Barrier.SIZE;
  const expected = heap.get(barrier, Barrier.expectedWarps) || heap.get(block, Block.liveWarps);
  const name = id < BARRIER_COUNT ? `barrier ${id}` : "wgmma.wait_group";
  return `wait at ${name}, which ${heap.get(barrier, Barrier.arrivedWarps)} of ${expected} warps have reached`;
}

function activityOf(state: LaunchState, block: number, warp: number, path: number): { site: Site; doing: string } {
  const { heap, program } = state;
  if (heap.get(warp, Warp.state) === WarpState.atBarrier) {
    const site = program.bytecode.sites[heap.get(warp, Warp.barrierSite)];
    return { site, doing: describeBarrier(state, block, heap.get(warp, Warp.barrier)) };
  }
  const site = siteAt(state, heap.get(path, Path.pc));
  if (heap.get(path, Path.state) === PathState.meeting && site.instruction) {
    return { site, doing: `wait at ${spell(site.instruction)} for other lanes of their warp` };
  }
  // In lockstep only the first path ever runs.
  const pc = heap.get(path, Path.pc);
  const isBehind = pathsOf(state, warp).some((other) => heap.get(other, Path.pc) < pc);
  if (!isBehind || !isLockstep(program.kernel.module)) return { site, doing: "spin" };
  return { site, doing: "wait for the rest of their warp, which moves in lockstep below sm_70" };
}

function waitsOf(state: LaunchState, block: number): Wait[] {
  const { heap } = state;
  const waits = new Map<string, Wait>();
  for (let index = 0; index < state.warpCount; index++) {
    const warp = heap.get(block, Block.warps) + index * Warp.SIZE;
    for (const path of pathsOf(state, warp)) {
      const mask = heap.get(path, Path.mask);
      const { site, doing } = activityOf(state, block, warp, path);
      const place = placeOf(state, site, block, warp, lowestLane(mask));
      const key = `${place.line} ${doing}`;
      const wait = waits.get(key) ?? { place, doing, threads: [] };
      waits.set(key, wait);
      for (let lane = 0; lane < WARP_SIZE; lane++) {
        if ((mask >>> lane) & 1) wait.threads.push(index * WARP_SIZE + lane);
      }
    }
  }
  return [...waits.values()];
}

/** Such as "0-15, 32". */
export function describeRanges(numbers: readonly number[]): string {
  const present = new Set(numbers);
  const starts = numbers.filter((number) => !present.has(number - 1)).sort((a, b) => a - b);
  const ranges = starts.slice(0, 4).map((start) => {
    let end = start;
    while (present.has(end + 1)) end++;
    return end === start ? `${start}` : `${start}-${end}`;
  });
  return starts.length > ranges.length ? `${ranges.join(", ")} and more` : ranges.join(", ");
}

function describeWait({ place, doing, threads }: Wait): string {
  return `${describeLine(place)}: threads ${describeRanges(threads)} of block ${formatDim3(place.block)} ${doing}`;
}

/** A GPU would hang until its watchdog, if it has one, ended the launch with this code. */
export function deadlockError(state: LaunchState, blocks: readonly Pick<ResidentBlock, "address">[]): CudaException {
  const waits = blocks.slice(0, LISTED_WAITS).flatMap(({ address }) => waitsOf(state, address));
  const listed = waits.slice(0, LISTED_WAITS).map(describeWait);
  if (waits.length > listed.length || blocks.length > LISTED_WAITS) listed.push("and more");
  const message = ["deadlock: no thread can go on", ...listed, DEADLOCK_HELP].join("\n  ");
  return errorAt(state, waits[0].place, { code: "CUDA_ERROR_LAUNCH_TIMEOUT", kind: "sync", message });
}

/** The running block has used up its steps. Its last path to be parked is the one that was running. */
export function timeoutError(state: LaunchState, maxSteps: number): CudaException {
  const { heap, worker } = state;
  const warp = heap.get(worker, Worker.warp);
  const path = pathsOf(state, warp).at(-1) as number;
  const site = siteAt(state, heap.get(path, Path.pc));
  const place = placeOf(state, site, heap.get(worker, Worker.block), warp, lowestLane(heap.get(path, Path.mask)));
  return errorAt(state, place, timeoutFault(`the block is still running after ${maxSteps} warp instructions`));
}
