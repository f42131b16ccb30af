import { defineFamily, warp } from "./define.ts";

/** Branches, calls and barriers. The encoder fills in targets and frame sizes. */
export const control = defineFamily("control", {
  /** Stands for an instruction that does nothing, where each must be seen. */
  skip: warp("effect"),
  /** The lanes that its guard leaves on go to the target. */
  branch: warp("control", "target"),
  /** Source: an index into the targets that follow. */
  branchIndexed: warp("control", "targetCount"),
  exit: warp("control"),
  trap: warp("control"),
  /** Sources: the arguments. */
  call: warp("control", "frameBytes", "target"),
  /** Sources: the function's address, then the arguments. */
  callIndirect: warp("control", "frameBytes"),
  /** Starts a function. Destinations: the return address, the caller's frame, then the parameters. */
  enter: warp("control", "frameBytes"),
  /** Sources: the return address, the caller's frame, then the results. */
  leave: warp("control"),
  /** Follows a call. Destinations: its results. */
  receive: warp("effect"),
  /** Source: nanoseconds. */
  sleep: warp("control"),
  /** Sources: the barrier, its thread count (0 for all), and the predicate of `bar.red`. */
  barrier: warp("control", "mode"),
  /** Destinations: how many threads took part in the warp's last barrier, and how many of them gave true. */
  barrierVotes: warp("effect"),
});
