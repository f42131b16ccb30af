import { PLANE_BYTES, PoolEntry, WARP_SIZE } from "../generated/abi";
import { fillPlane, setLane } from "./planes";
import { worker } from "./worker";

/** Fills `count` planes of the worker's pool from their entries, and the planes that never change. */
export function startWorker(planes: usize, entries: usize, count: u32): void {
  for (let index: u32 = 0; index < count; index++) {
    const entry = PoolEntry.at(entries + index * PoolEntry.SIZE);
    const value = entry.fromLaunch ? load<u32>(worker.launch.address + entry.value) : entry.value;
    fillPlane(planes + index * PLANE_BYTES, value);
  }
  for (let lane: u32 = 0; lane < WARP_SIZE; lane++) setLane(worker.laneIndices, lane, lane);
  fillPlane(worker.maskPlane, 0);
  worker.planeMask = 0;
}

/** Works out %tid for every lane of every warp: the same in all blocks. */
export function numberThreads(): void {
  const launch = worker.launch;
  let x: u32 = 0;
  let y: u32 = 0;
  let z: u32 = 0;
  for (let thread: u32 = 0; thread < launch.warpCount * WARP_SIZE; thread++) {
    const planes = launch.threadIndices + (thread / WARP_SIZE) * 3 * PLANE_BYTES;
    setLane(planes, thread % WARP_SIZE, x);
    setLane(planes + PLANE_BYTES, thread % WARP_SIZE, y);
    setLane(planes + 2 * PLANE_BYTES, thread % WARP_SIZE, z);
    if (++x < launch.blockX) continue;
    x = 0;
    if (++y < launch.blockY) continue;
    y = 0;
    z++;
  }
}
