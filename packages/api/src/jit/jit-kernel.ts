import { type Dim3Like, invalidValue } from "@ptxkit/backend";
import { type ContextChoice, chooseContext } from "../backends/shared-contexts.ts";
import type { CudaContext } from "../context.ts";
import { CONTEXT_OPTIONS } from "../context-options.ts";
import { Launchable } from "../launch/launchable.ts";
import type { Launcher } from "../launch/launcher.ts";
import { checkOptions } from "../validation.ts";
import { MODULE_OPTIONS, type ModuleOptions } from "./compile.ts";
import type { JitResult } from "./jit-result.ts";
import type { JittedFunction } from "./jitted-function.ts";
import type { JittedModule } from "./jitted-module.ts";
import type { PtxSource } from "./source.ts";
import { JitTuning } from "./tuning.ts";

export interface JitKernelOptions extends ModuleOptions, ContextChoice {
  /** Needed where the module has several. A C++ name may go without its mangling. */
  readonly entry?: string;
  /** Short for `tuning: { reqntid }`. */
  readonly reqntid?: Dim3Like;
}

const KERNEL_OPTIONS = new Set(["entry", "reqntid", ...MODULE_OPTIONS, "context", ...CONTEXT_OPTIONS]);

/** One entry with its module, ready to run. */
export class JittedKernel extends Launchable {
  readonly context: CudaContext;
  readonly module: JittedModule;
  readonly entry: JittedFunction;
  readonly jitResult: JitResult;
  /** After tuning. */
  readonly ptx: string;

  /** @internal */
  constructor(context: CudaContext, entry: JittedFunction) {
    super();
    this.context = context;
    this.module = entry.module;
    this.entry = entry;
    this.jitResult = entry.module.jitResult;
    this.ptx = entry.module.ptx;
  }

  /** @internal */
  get launcher(): Launcher {
    return this.entry.launcher;
  }

  /** Unloads the module. The context may be shared, and stays. */
  dispose(): void {
    this.module.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** Loads a module, and gives its only entry or the one that `entry` names. */
export function jitKernel(ptx: PtxSource, options: JitKernelOptions = {}): JittedKernel {
  checkOptions(options, KERNEL_OPTIONS, "the options of jitKernel");
  const { entry, reqntid, target, tuning, optimizationLevel, file, ...choice } = options;
  const given = new JitTuning(tuning);
  if (reqntid !== undefined && given.reqntid) throw invalidValue("reqntid is given twice: on its own, and in tuning");
  const merged = { ...given, reqntid: reqntid ?? given.reqntid };
  const context = chooseContext(choice);
  const module = context.loadModule(ptx, { target, tuning: merged, optimizationLevel, file });
  try {
    return new JittedKernel(context, module.getFunction(entry));
  } catch (error) {
    module.dispose();
    throw error;
  }
}
