import { defineFamily, warp } from "./define.ts";

export const barriers = defineFamily("barriers", {
  /** Sources after the member mask: the barrier, its thread count (0 for all), and the predicate of `bar.red`. */
  barrier: warp("collective", "mode"),
  /** Destinations: how many threads took part in the warp's last barrier, and how many of them gave true. */
  barrierVotes: warp("effect"),
});
