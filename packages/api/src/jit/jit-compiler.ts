import { deviceModel } from "@ptxkit/backend";
import { type ContextChoice, chooseContext } from "../backends/shared-contexts.ts";
import { CudaContext } from "../context.ts";
import { CONTEXT_OPTIONS } from "../context-options.ts";
import { checkFlag, checkOptions } from "../validation.ts";
import { checkOptimizationLevel, compile, HIGHEST_OPTIMIZATION_LEVEL, type JitOptions } from "./compile.ts";
import type { JitResult } from "./jit-result.ts";
import type { PtxSource } from "./source.ts";
import { JitTuning, type TuningOptions } from "./tuning.ts";

export interface JitCompilerOptions extends JitOptions, ContextChoice {}

const COMPILER_OPTIONS = new Set(["target", "tuning", "optimizationLevel", "context", ...CONTEXT_OPTIONS]);
const COMPILE_OPTIONS = new Set(["file"]);

/** Settings to compile any number of modules with. Each is checked when it is set. */
export class JitCompiler {
  readonly context: CudaContext;
  #target: string | undefined;
  #optimizationLevel: number | undefined;
  #tuning = new JitTuning();

  constructor(contextOrOptions: CudaContext | JitCompilerOptions = {}) {
    const options = contextOrOptions instanceof CudaContext ? { context: contextOrOptions } : contextOrOptions;
    checkOptions(options, COMPILER_OPTIONS, "the options of JitCompiler");
    const { target, tuning, optimizationLevel, ...choice }: JitCompilerOptions = options;
    this.target = target;
    this.tuning = tuning;
    this.optimizationLevel = optimizationLevel;
    this.context = chooseContext(choice);
  }

  /** A HardwareIsa: the one that was set, or else the context's device. */
  get target(): string {
    return this.#target ?? this.context.device.arch;
  }

  set target(target: string | undefined) {
    this.#target = target === undefined ? undefined : deviceModel(target).arch;
  }

  /** True until `target` is set. */
  get targetFromContext(): boolean {
    return this.#target === undefined;
  }

  set targetFromContext(fromContext: boolean) {
    this.target = checkFlag(fromContext, "targetFromContext") ? undefined : this.target;
  }

  /** 0 to 4. */
  get optimizationLevel(): number {
    return this.#optimizationLevel ?? HIGHEST_OPTIMIZATION_LEVEL;
  }

  set optimizationLevel(level: number | undefined) {
    this.#optimizationLevel = checkOptimizationLevel(level);
  }

  get tuning(): JitTuning {
    return this.#tuning;
  }

  set tuning(tuning: TuningOptions | undefined) {
    this.#tuning = new JitTuning(tuning);
  }

  /** Throws a JitException if the module does not load. */
  compile(ptx: PtxSource, options: { readonly file?: string } = {}): JitResult {
    checkOptions(options, COMPILE_OPTIONS, "the options of compile");
    const settings = { target: this.#target, tuning: this.#tuning, optimizationLevel: this.#optimizationLevel };
    return compile(this.context.core, ptx, { ...settings, file: options.file });
  }
}
