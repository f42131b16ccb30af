import type { Dim3Like } from "@ptxkit/backend";
import type { Argument, ResultOf } from "../arguments/kernel-argument.ts";
import type { Arguments } from "../arguments/packer.ts";
import type { AsyncLaunchConfig, LaunchConfig } from "./config.ts";
import type { KernelResult } from "./kernel-result.ts";
import type { Launcher } from "./launcher.ts";

type ReadyMade = Exclude<Arguments, readonly Argument[]>;

/** The ways to start a kernel. */
export abstract class Launchable {
  /** @internal Throws if the kernel can no longer run. */
  abstract get launcher(): Launcher;

  /** Without a stream, the kernel has finished and its arrays are copied back when this returns. */
  launch<Args extends readonly Argument[]>(
    config: LaunchConfig,
    args?: Args | ReadyMade,
  ): KernelResult<ResultOf<Args>> {
    return this.launcher.launch(config, args ?? [], false);
  }

  /** Reads its arguments at once, leaves the event loop free, and settles after the copy back. */
  async launchAsync<Args extends readonly Argument[]>(
    config: AsyncLaunchConfig,
    args?: Args | ReadyMade,
  ): Promise<KernelResult<ResultOf<Args>>> {
    return this.launcher.launchAsync(config, args ?? []);
  }

  /** `block` may be undefined for a kernel with `.reqntid`. */
  run<Args extends readonly Argument[]>(grid: Dim3Like, block?: Dim3Like, ...args: Args): KernelResult<ResultOf<Args>> {
    return this.launcher.launch({ grid, block }, args, false);
  }

  /** Runs the kernel, and gives the caller's own array for the one `Out` or `InOut`. */
  invoke<Args extends readonly Argument[]>(grid: Dim3Like, block: Dim3Like | undefined, ...args: Args): ResultOf<Args> {
    return this.launcher.launch<ResultOf<Args>>({ grid, block }, args, true).result;
  }
}
