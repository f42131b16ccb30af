import { defineFamily, warp } from "./define.ts";

/** Operations among the lanes of a warp. The sources named here come after the member mask. */
export const collective = defineFamily("collective", {
  syncWarp: warp("collective"),
  /** Sources: a, b and c. Destinations: the value, and whether the source lane was in range. */
  shuffle: warp("collective", "mode"),
  /** Source: a predicate. */
  vote: warp("collective", "mode"),
  /** Sources: low and high word. Destinations: the matching lanes, and whether those are all. */
  match: warp("collective", "mode"),
  reduceWarp: warp("collective", "reduction"),
  /** Destinations: the leader's lane, and whether this lane is the leader. */
  elect: warp("collective"),
  activeMask: warp("effect"),
});
