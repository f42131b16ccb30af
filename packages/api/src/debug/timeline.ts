// A launch that can go to any step. Runs are deterministic, so going back is running again, in a context of its own:
// that restores memory, the heap, the checks and what was printed, with nothing to keep in step with the emulator.

import { CudaException, type SteppedLaunch, type Turn, type WatchedRange } from "@ptxkit/backend";
import type { Arguments } from "../arguments/packer.ts";
import { createContext } from "../backends/index.ts";
import type { CudaContext } from "../context.ts";
import type { ContextOptions } from "../context-options.ts";
import type { JittedFunction } from "../jit/jitted-function.ts";
import type { LaunchConfig } from "../launch/config.ts";
import { Listing } from "./listing.ts";

/** How many steps `history` reaches back. */
export const HISTORY_STEPS = 4096;

/** Fills a fresh context, the same way each time. */
export type Setup = (context: CudaContext) => {
  readonly kernel: JittedFunction;
  readonly config: LaunchConfig;
  readonly args: Arguments;
};

/** One pass through the launch, from its start. */
export class Pass {
  readonly context: CudaContext;
  readonly kernel: JittedFunction;
  /** Held so that their buffers are not collected while the kernel runs. */
  readonly args: Arguments;
  readonly launch: SteppedLaunch;
  readonly listing: Listing;
  output = "";
  /** How long the output and the findings were before the last step. */
  outputBefore = 0;
  findingsBefore = 0;
  /** The latest turns, each at its step modulo the length. */
  readonly #turns: Turn[] = new Array(HISTORY_STEPS);
  #firstKept = 0;

  constructor(options: ContextOptions, setup: Setup) {
    const stdout = (text: string): void => {
      this.output += text;
    };
    this.context = createContext({ ...options, backend: options.backend ?? "emulator", findings: "collect", stdout });
    try {
      const { kernel, config, args } = setup(this.context);
      this.kernel = kernel;
      this.args = args;
      this.launch = kernel.launcher.startStepped(config, args);
      this.listing = new Listing(kernel.module.ptx, this.launch.instructions);
    } catch (error) {
      this.context.dispose();
      throw error;
    }
  }

  get hasEnded(): boolean {
    return !this.launch.next || this.launch.fault !== undefined;
  }

  get last(): Turn | undefined {
    return this.turnAt(this.launch.steps - 1);
  }

  turnAt(step: number): Turn | undefined {
    const { steps } = this.launch;
    const isKept = step >= Math.max(this.#firstKept, steps - HISTORY_STEPS) && step < steps;
    return isKept ? this.#turns[step % HISTORY_STEPS] : undefined;
  }

  step(): void {
    const { launch } = this;
    this.#turns[launch.steps % HISTORY_STEPS] = launch.next as Turn;
    this.outputBefore = this.output.length;
    this.findingsBefore = launch.findings.length;
    launch.step();
  }

  /** Goes on at full speed, and keeps no history of it. True if a finding or a watched access may have gone by. */
  skip(count: number, stops: Iterable<number> = [], watched: readonly WatchedRange[] = []): boolean {
    const { launch } = this;
    if (count <= 0 || this.hasEnded) return false;
    const known = launch.findings.length;
    const mayHaveTouched = launch.skip(count, stops, watched);
    this.#firstKept = launch.steps;
    this.findingsBefore = launch.findings.length;
    return mayHaveTouched || launch.findings.length > known;
  }

  dispose(): void {
    this.launch.dispose();
    this.context.dispose();
  }
}

export class Timeline {
  readonly #options: ContextOptions;
  readonly #setup: Setup;
  #pass: Pass | undefined;

  constructor(options: ContextOptions, setup: Setup) {
    this.#options = options;
    this.#setup = setup;
    this.#pass = new Pass(options, setup);
  }

  get pass(): Pass {
    if (this.#pass) return this.#pass;
    throw new CudaException("CUDA_ERROR_CONTEXT_IS_DESTROYED", "the debug session has been disposed");
  }

  restart(): Pass {
    const old = this.pass;
    this.#pass = new Pass(this.#options, this.#setup);
    old.dispose();
    return this.#pass;
  }

  /** Goes to just after this many steps, or to the end. */
  seek(steps: number): void {
    const pass = steps < this.pass.launch.steps ? this.restart() : this.pass;
    pass.skip(steps - HISTORY_STEPS - pass.launch.steps);
    while (pass.launch.steps < steps && !pass.hasEnded) pass.step();
  }

  /** The pass, run again if it has skipped the last step. */
  withLastStep(): Pass {
    return this.pass.last ? this.pass : this.withHistory();
  }

  /** The pass, run again if it has skipped any of the latest steps. */
  withHistory(): Pass {
    const { steps } = this.pass.launch;
    if (steps > 0 && !this.pass.turnAt(Math.max(0, steps - HISTORY_STEPS))) {
      this.restart();
      this.seek(steps);
    }
    return this.pass;
  }

  dispose(): void {
    this.#pass?.dispose();
    this.#pass = undefined;
  }
}
