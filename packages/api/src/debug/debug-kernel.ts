import type { Arguments } from "../arguments/packer.ts";
import type { CudaContext } from "../context.ts";
import type { ContextOptions } from "../context-options.ts";
import { MODULE_OPTIONS, type ModuleOptions } from "../jit/compile.ts";
import type { JittedModule } from "../jit/jitted-module.ts";
import type { PtxSource } from "../jit/source.ts";
import { LAUNCH_OPTIONS, type LaunchConfig } from "../launch/config.ts";
import { checkOptions } from "../validation.ts";
import { DebugSession } from "./session.ts";
import { Timeline } from "./timeline.ts";

const DEVICE_OPTIONS = ["backend", "arch", "checks", "suppress", "seed", "maxSteps"] as const;
const SHAPE_OPTIONS = [...LAUNCH_OPTIONS].filter((name) => name !== "stream");
const DEBUG_OPTIONS = new Set(["entry", "args", ...SHAPE_OPTIONS, ...MODULE_OPTIONS, ...DEVICE_OPTIONS]);

export interface DebugOptions
  extends Omit<LaunchConfig, "stream">,
    ModuleOptions,
    Pick<ContextOptions, (typeof DEVICE_OPTIONS)[number]> {
  /** Needed where the module has several. */
  readonly entry?: string;
  /**
   * As for a launch, but arrays are only read, again at each step back: leave them as they are. A function can also
   * make buffers and textures and set the module's variables. It is called for each step back, and must do the same.
   */
  readonly args?: Arguments | ((context: CudaContext, module: JittedModule) => Arguments);
}

function pick<Key extends keyof DebugOptions>(options: DebugOptions, keys: Iterable<Key>): Pick<DebugOptions, Key> {
  return Object.fromEntries([...keys].map((key) => [key, options[key]])) as Pick<DebugOptions, Key>;
}

/** Loads a module into an emulated context of its own, and stops before the first instruction of a launch. */
export function debugKernel(ptx: PtxSource, options: DebugOptions): DebugSession {
  checkOptions(options, DEBUG_OPTIONS, "the options of debugKernel");
  const { entry, args = [] } = options;
  const config = pick(options, SHAPE_OPTIONS);
  const moduleOptions = pick(options, MODULE_OPTIONS as Iterable<keyof ModuleOptions>);
  const timeline = new Timeline(pick(options, DEVICE_OPTIONS), (context) => {
    const module = context.loadModule(ptx, moduleOptions);
    return {
      kernel: module.getFunction(entry),
      config,
      args: typeof args === "function" ? args(context, module) : args,
    };
  });
  return new DebugSession(timeline);
}
