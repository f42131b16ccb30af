import { defineFamily, warp } from "./define.ts";

/** The special registers that vary within a launch. */
export const special = defineFamily("special", {
  threadIndex: warp("query", "axis"),
  laneIndex: warp("query"),
  warpIndex: warp("query"),
  /** A word of the Block record. */
  blockField: warp("query", "offset"),
  /** Destinations: low and high word. */
  readClock: warp("effect"),
});
