// Which blocks, warps and threads a caller means.

import {
  AXES,
  describeValue,
  formatDim3,
  invalidValue,
  type SteppedLaunch,
  type Turn,
  volume,
  WARP_SIZE,
} from "@ptxkit/backend";
import type { Dim3 } from "@ptxkit/parser";
import { checkInteger } from "../validation.ts";
import type { Focus, IndexLike } from "./types.ts";

export const FOCUS_KEYS = ["block", "warp", "thread"] as const;

/** A focus in numbers. What is undefined was left open. */
export interface Selection {
  readonly block: number | undefined;
  readonly warp: number | undefined;
  readonly lane: number | undefined;
}

function toNumber(index: IndexLike, size: Dim3, what: string): number {
  if (typeof index === "number") return checkInteger(index, what, 0, volume(size) - 1);
  if (typeof index !== "object" || index === null || (Array.isArray(index) && index.length > AXES.length)) {
    throw invalidValue(`${what} must be a number, one to three numbers, or { x, y, z }; got ${describeValue(index)}`);
  }
  const [x, y, z] = AXES.map((axis, position) => {
    const given = Array.isArray(index) ? index[position] : (index as Partial<Dim3>)[axis];
    return checkInteger(given ?? 0, `${what}.${axis}, in a size of ${formatDim3(size)},`, 0, size[axis] - 1);
  });
  return x + size.x * (y + size.y * z);
}

export function select({ block, warp, thread }: Focus, launch: Pick<SteppedLaunch, "grid" | "block">): Selection {
  const warps = Math.ceil(volume(launch.block) / WARP_SIZE);
  if (warp !== undefined) checkInteger(warp, "warp", 0, warps - 1);
  const number = thread === undefined ? undefined : toNumber(thread, launch.block, "thread");
  const itsWarp = number === undefined ? undefined : Math.floor(number / WARP_SIZE);
  if (warp !== undefined && itsWarp !== undefined && warp !== itsWarp) {
    throw invalidValue(`thread ${number} is in warp ${itsWarp}, not in warp ${warp}`);
  }
  return {
    block: block === undefined ? undefined : toNumber(block, launch.grid, "block"),
    warp: itsWarp ?? warp,
    lane: number === undefined ? undefined : number % WARP_SIZE,
  };
}

/** Those of a turn's `lanes` that are selected. */
export function selectedLanes({ block, warp, lane }: Selection, turn: Turn, lanes: number): number {
  if ((block !== undefined && block !== turn.block) || (warp !== undefined && warp !== turn.warp)) return 0;
  return lane === undefined ? lanes : (lanes & (1 << lane)) >>> 0;
}
