import { defineFamily, warp } from "./define.ts";

/** Branches and calls. The encoder fills in targets and frame sizes. */
export const control = defineFamily("control", {
  /** Stands for an instruction that does nothing, where each must be seen. */
  skip: warp("effect"),
  /** Gives registers that may be read before they are set a value that does not depend on earlier blocks. */
  unset: warp("effect", "bits"),
  /** The lanes that its guard leaves on go to the target. */
  branch: warp("control", "target"),
  /** Source: an index into the targets that follow. */
  branchIndexed: warp("control", "targetCount"),
  exit: warp("control"),
  trap: warp("control"),
  /** Sources: the arguments. */
  call: warp("control", "frameBytes", "target"),
  /** Sources: the function's address, then the arguments. */
  callIndirect: warp("control", "frameBytes", "resultWords"),
  /** Starts a function. Destinations: the return address, the caller's frame, then the parameters. */
  enter: warp("control", "frameBytes", "resultWords"),
  /** Sources: the return address, the caller's frame, then the results. */
  leave: warp("control"),
  /** Follows a call. Destinations: its results. */
  receive: warp("effect"),
  /** Source: nanoseconds. */
  sleep: warp("control"),
});
