// The paths, barriers and call stacks of a block, read from its records.

import type { BarrierSnapshot, BlockSnapshot, PathSnapshot, WarpSnapshot } from "@ptxkit/backend";
import { lanesOf } from "@ptxkit/backend";
import {
  ALL_LANES,
  BARRIER_COUNT,
  Barrier,
  Block,
  Path,
  PathState,
  PLANE_BYTES,
  Warp,
  WarpState,
} from "../abi/index.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import type { Code } from "./code.ts";
import type { Frame } from "./registers.ts";

export interface ParkedPath {
  readonly pc: number;
  readonly frame: number;
  readonly mask: number;
  readonly state: PathState;
}

export interface Call extends Frame {
  readonly instruction: number;
}

export function warpOf({ heap }: LaunchState, block: number, index: number): number {
  return heap.get(block, Block.warps) + index * Warp.SIZE;
}

export function pathAt({ heap }: LaunchState, warp: number, index: number): ParkedPath {
  const path = warp + Warp.paths + index * Path.SIZE;
  return {
    pc: heap.get(path, Path.pc),
    frame: heap.get(path, Path.frame),
    mask: heap.get(path, Path.mask),
    state: heap.get(path, Path.state),
  };
}

export function parkedPaths(state: LaunchState, warp: number): ParkedPath[] {
  return Array.from({ length: state.heap.get(warp, Warp.pathCount) }, (_, index) => pathAt(state, warp, index));
}

function snapshotPaths(state: LaunchState, code: Code, warp: number, isRunning: boolean): PathSnapshot[] {
  const { heap } = state;
  const parked = parkedPaths(state, warp);
  const running = isRunning ? parked.splice(-1) : [];
  parked.sort((a, b) => a.state - b.state || b.frame - a.frame || a.pc - b.pc);
  const atBarrier = heap.get(warp, Warp.state) === WarpState.atBarrier;
  const barrier = code.instructionOf(heap.get(warp, Warp.barrierSite));

  // Lanes that stand together are joined only when their turn comes.
  const joined = new Map<string, PathSnapshot>();
  for (const path of [...running, ...parked]) {
    const isMeeting = path.state === PathState.meeting;
    const hasArrived = atBarrier && !isMeeting && code.followsBarrier(path.pc);
    let instruction = code.upcomingInstruction(path.pc);
    let doing: PathSnapshot["state"] = joined.size === 0 && !atBarrier ? "ready" : "waiting";
    if (path === running[0]) doing = "running";
    else if (isMeeting) doing = "meeting";
    else if (hasArrived) [doing, instruction] = ["barrier", barrier];
    const key = `${path.frame} ${instruction} ${isMeeting} ${doing === "running"}`;
    const earlier = joined.get(key) ?? { mask: 0, instruction, state: doing };
    joined.set(key, { ...earlier, mask: (earlier.mask | path.mask) >>> 0 });
  }
  return [...joined.values()];
}

function snapshotBarriers({ heap }: LaunchState, block: number): BarrierSnapshot[] {
  const barriers = Array.from({ length: BARRIER_COUNT }, (_, id) => {
    const barrier = block + Block.barriers + id * Barrier.SIZE;
    const expectedWarps = heap.get(barrier, Barrier.expectedWarps) || heap.get(block, Block.liveWarps);
    return { id, arrivedWarps: heap.get(barrier, Barrier.arrivedWarps), expectedWarps };
  });
  return barriers.filter(({ arrivedWarps }) => arrivedWarps > 0);
}

/** The last path of `runningWarp` to be parked is the one that goes next. */
export function snapshotBlock(state: LaunchState, code: Code, block: number, runningWarp: number): BlockSnapshot {
  const { heap } = state;
  const warps = Array.from({ length: state.warpCount }, (_, index): WarpSnapshot => {
    const warp = warpOf(state, block, index);
    return {
      warp: index,
      live: heap.get(warp, Warp.live),
      ...(heap.get(warp, Warp.state) === WarpState.atBarrier && { barrier: heap.get(warp, Warp.barrier) }),
      paths: snapshotPaths(state, code, warp, warp === runningWarp),
    };
  });
  return { warps, barriers: snapshotBarriers(state, block) };
}

/** A lane's calls, the innermost first. None once it has exited. */
export function callsOf(state: LaunchState, code: Code, warp: number, lane: number): Call[] {
  const { heap, program } = state;
  const path = parkedPaths(state, warp).findLast(({ mask }) => (mask >>> lane) & 1);
  if (!path) return [];
  const waits = heap.get(warp, Warp.state) === WarpState.atBarrier && code.followsBarrier(path.pc);
  const instruction = waits ? code.instructionOf(heap.get(warp, Warp.barrierSite)) : code.upcomingInstruction(path.pc);
  const call: Call = { warp, offset: path.frame, owner: code.ownerAt(path.pc), instruction };
  const isEntered = path.pc !== program.bytecode.pcs.get(call.owner.source);
  return [call, ...callersOf(state, code, call, lane, isEntered)];
}

/** The calls that led a lane to a frame, the innermost first. */
export function callersOf({ heap }: LaunchState, code: Code, frame: Frame, lane: number, isEntered = true): Call[] {
  const { warp } = frame;
  const column = heap.get(warp, Warp.stack) + 4 * lane;
  const calls: Call[] = [];
  for (let callee = frame; !callee.owner.source.isEntry; callee = calls[calls.length - 1]) {
    const { offset, owner } = callee;
    // Until a function has been entered, its link is still in the planes that carry arguments.
    const isInFrame = isEntered || callee !== frame;
    const [pc, callerFrame] = [0, 1].map((word) =>
      heap.get(column, isInFrame ? offset + owner.slots.planes[word] * PLANE_BYTES : word * PLANE_BYTES),
    );
    calls.push({ warp, offset: callerFrame, owner: code.ownerAt(pc), instruction: code.callBefore(pc) });
  }
  return calls;
}

/** The lanes whose column of a frame is theirs. That of the kernel stays so after they exit. */
export function lanesIn(state: LaunchState, code: Code, { warp, offset, owner }: Frame): number {
  if (owner.source.isEntry) return ALL_LANES;
  const isIn = (lane: number): boolean =>
    callsOf(state, code, warp, lane).some((call) => call.offset === offset && call.owner === owner);
  return lanesOf(ALL_LANES).reduce((mask, lane) => (isIn(lane) ? mask + 2 ** lane : mask), 0);
}
