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
}

/** Named barriers in a block. */
export const BARRIER_COUNT = 16;
