import { CHECK_KINDS, CudaException } from "@ptxkit/backend";
import { type ContextOptions, type CudaContext, createContext } from "../index.ts";
import type { CaseFolder } from "./contents.ts";
import { executeCase, type LaunchHooks } from "./execute.ts";
import type { Case } from "./format.ts";
import type { Conditions } from "./judge.ts";
import { failedOutcome, type Outcome } from "./outcome.ts";

export interface RunOptions extends LaunchHooks {
  /** These replace the runner's own options for one run. */
  readonly overrides?: Pick<ContextOptions, "seed" | "maxSteps">;
  /** Gets what kernels print as they print it. The outcome has all of it too. */
  readonly onOutput?: (text: string) => void;
}

/** Runs cases one after another on one backend. */
export interface CaseRunner<Folder extends CaseFolder = CaseFolder> {
  readonly conditions: Conditions;
  readonly deviceName: string;
  run(testCase: Case, folder: Folder, options?: RunOptions): Promise<Outcome>;
  dispose(): void;
}

const MAX_CONTEXTS = 16;

/** Runs cases in this process. Those with equal options share a context, as making one costs more than most cases. */
export class LocalRunner implements CaseRunner {
  readonly conditions: Conditions;
  readonly deviceName: string;
  readonly #options: ContextOptions;
  readonly #contexts = new Map<string, CudaContext>();
  #onOutput: (text: string) => void = () => {};

  constructor(options: ContextOptions) {
    this.#options = options;
    const { backend, device } = this.#context();
    const checks = options.checks === "all" ? CHECK_KINDS : [options.checks ?? []].flat();
    this.conditions = { backend, checks: backend === "emulator" ? checks : [] };
    this.deviceName = device.name;
  }

  /** True once a fault has ended this process's use of the GPU. */
  get lost(): boolean {
    return [...this.#contexts.values()].some((context) => context.lost);
  }

  async run(testCase: Case, folder: CaseFolder, { overrides, onOutput, ...hooks }: RunOptions = {}): Promise<Outcome> {
    let context: CudaContext;
    try {
      context = this.#context(this.conditions.backend === "emulator" ? testCase.arch : undefined, overrides);
    } catch (error) {
      if (error instanceof CudaException) return failedOutcome({ code: error.code, message: error.message });
      throw error;
    }
    let stdout = "";
    this.#onOutput = (text) => {
      stdout += text;
      onOutput?.(text);
    };
    const outcome = await executeCase(context, testCase, folder, hooks);
    return { ...outcome, stdout };
  }

  dispose(): void {
    for (const context of this.#contexts.values()) context.dispose();
    this.#contexts.clear();
  }

  #context(arch = this.#options.arch, overrides?: RunOptions["overrides"]): CudaContext {
    const options = { ...this.#options, ...overrides, arch };
    const key = JSON.stringify(options);
    let context = this.#contexts.get(key);
    if (!context) {
      if (this.#contexts.size === MAX_CONTEXTS) this.dispose();
      context = createContext({ ...options, findings: "collect", stdout: (text) => this.#onOutput(text) });
      this.#contexts.set(key, context);
    }
    return context;
  }
}
