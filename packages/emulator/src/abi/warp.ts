import { WARP_SIZE } from "@ptxkit/backend";

export { WARP_SIZE };

export const ALL_LANES = 0xffff_ffff;

/** A plane holds one 32-bit word for each lane of a warp. */
export const PLANE_BYTES = 4 * WARP_SIZE;

export enum ShuffleMode {
  up,
  down,
  butterfly,
  index,
}

export enum VoteMode {
  all,
  any,
  uniform,
  ballot,
}

export enum MatchMode {
  any,
  all,
}

export enum BarrierMode {
  sync,
  arrive,
  /** Waits for the warp's own warpgroup, at a barrier that no kernel can name. */
  warpgroup,
}

/** Named barriers in a block. */
export const BARRIER_COUNT = 16;

export const WARPGROUP_WARPS = 4;
/** The named barriers, then one for each warpgroup of the largest block. */
export const BARRIER_RECORDS = BARRIER_COUNT + 32 / WARPGROUP_WARPS;
