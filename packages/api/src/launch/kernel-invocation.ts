import type { Dim3Like } from "@ptxkit/backend";
import type { Argument, ResultOf } from "../arguments/kernel-argument.ts";
import type { KernelResult } from "./kernel-result.ts";
import type { Launchable } from "./launchable.ts";

/** A kernel with its arguments, to be launched any number of times. */
export class KernelInvocation<const Args extends readonly Argument[] = readonly Argument[]> {
  readonly entry: Launchable;
  readonly args: Args;

  constructor(entry: Launchable, args: Args) {
    this.entry = entry;
    this.args = args;
  }

  launch(grid: Dim3Like, block?: Dim3Like): KernelResult<ResultOf<Args>> {
    return this.entry.launch({ grid, block }, this.args);
  }
}
