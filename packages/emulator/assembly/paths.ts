// Divergence. The code is laid out so that every branch goes forward except the one that closes a loop. Running the
// deepest frame first, and in it the lowest pc, then rejoins lanes no later than their post-dominator.

import { PATH_PATIENCE, Path, PathState, Status, WARP_SIZE, Warp } from "../generated/abi";
import { worker } from "./worker";

export function pathAt(warp: Warp, index: u32): Path {
  return Path.at(warp.paths + index * Path.SIZE);
}

/** The running path's frame, as a path holds it. */
export function frameOffset(): u32 {
  return worker.frame - worker.warp.stack;
}

/** Sets lanes of the running warp aside. No lane is in two paths, so there is always room. */
export function parkIn(frame: u32, pc: u32, mask: u32, state: PathState): void {
  const warp = worker.warp;
  const path = pathAt(warp, warp.pathCount);
  path.pc = pc;
  path.frame = frame;
  path.mask = mask;
  path.state = state;
  warp.pathCount += 1;
}

export function park(pc: u32, mask: u32): Status {
  inline.always(parkIn(frameOffset(), pc, mask, PathState.ready));
  return Status.parked;
}

/** Parks lanes that are polling, and ends the warp's turn. */
export function spin(pc: u32, mask: u32): Status {
  const warp = worker.warp;
  let state = PathState.ready;
  warp.polled = 0;
  if (!worker.launch.lockstep) {
    // While lanes keep leaving, as from a compare-and-swap loop, the warp is better off staying together.
    if (popcnt(mask) < warp.spinLanes) {
      warp.spinLanes = popcnt(mask);
      warp.spins = 0;
    } else if (++warp.spins >= PATH_PATIENCE) {
      warp.spinLanes = WARP_SIZE;
      warp.spins = 0;
      state = PathState.deferred;
    }
  }
  parkIn(frameOffset(), pc, mask, state);
  return Status.spinning;
}

export function removePath(warp: Warp, index: u32): void {
  warp.pathCount -= 1;
  v128.store(pathAt(warp, index).address, v128.load(pathAt(warp, warp.pathCount).address));
}

function firstToRun(warp: Warp): Path {
  let best = Path.at(0);
  for (let index: u32 = 0; index < warp.pathCount; index++) {
    const path = pathAt(warp, index);
    if (path.state !== PathState.ready) continue;
    if (!best.address || path.frame > best.frame || (path.frame === best.frame && path.pc < best.pc)) best = path;
  }
  return best;
}

function readyDeferredPaths(warp: Warp): void {
  for (let index: u32 = 0; index < warp.pathCount; index++) {
    const path = pathAt(warp, index);
    if (path.state === PathState.deferred) path.state = PathState.ready;
  }
}

/** Makes the next path, joined by all others that stand with it, the running one. False if none can run. */
export function takePath(warp: Warp): bool {
  let best = inline.always(firstToRun(warp));
  if (!best.address) {
    readyDeferredPaths(warp);
    best = firstToRun(warp);
    if (!best.address) return false;
  }

  const pc = best.pc;
  const frame = best.frame;
  let mask: u32 = 0;
  let rejoinPc = u32.MAX_VALUE;
  for (let index = warp.pathCount; index-- > 0; ) {
    const path = pathAt(warp, index);
    if (path.state !== PathState.ready || path.frame !== frame) continue;
    if (path.pc === pc) {
      mask |= path.mask;
      removePath(warp, index);
    } else {
      rejoinPc = min(rejoinPc, path.pc);
    }
  }

  if (mask === warp.live) warp.spinLanes = WARP_SIZE;
  worker.pc = pc;
  worker.frame = warp.stack + frame;
  worker.pathMask = mask;
  worker.rejoinPc = rejoinPc;
  return true;
}
