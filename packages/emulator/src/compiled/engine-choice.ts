// Which engine runs each block of a launch. The choice rests on counted steps, so it is the same on every run.

import { volume } from "@ptxkit/backend";
import { Status, Worker } from "../abi/index.ts";
import type { ResidentBlock } from "../runtime/cluster.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import type { Test } from "./compilation.ts";
import type { CompiledKernel } from "./compile.ts";
import { KernelCache } from "./kernel-cache.ts";
import { CompiledRunner, type Slice } from "./runner.ts";

/** Handing a block over takes about as long as this many steps on the interpreter. */
const STEPS_TO_HAND_OVER = 4000;
/** A test may fail in this many blocks, and beyond that in one block of so many, before something is done about it. */
const TOLERATED_FAILURES = 3;
const BLOCKS_PER_TOLERATED_FAILURE = 16;

export interface EngineReport {
  readonly engine: "interpreter" | "compiled";
  readonly engineReason?: string;
}

export type StepCounts = Record<"interpreted" | "compiled" | "handedOver", number>;

function reasonToInterpret({ program, cluster }: LaunchState): string | undefined {
  if (program.observed) return "checks, a seed, profiling and stepping need the interpreter";
  return volume(cluster) > 1 ? "clusters of blocks run on the interpreter" : undefined;
}

export class EngineChoice {
  private readonly cache: KernelCache | undefined;
  private runner: CompiledRunner | undefined;
  /** The block that compiled code has in hand, and the last that it gave up. */
  private held: ResidentBlock | undefined;
  private handedOver: ResidentBlock | undefined;
  /** Why some or all of the launch is left to the interpreter. */
  private reason: string | undefined;
  private hasGivenUp = false;

  private blocks = 0;
  private readonly steps: StepCounts = { interpreted: 0, compiled: 0, handedOver: 0 };
  private handOvers = 0;
  private readonly failures = new Map<Test, number>();

  constructor(
    private readonly state: LaunchState,
    private readonly maxSteps: number,
  ) {
    if (state.machine.options.engine === "interpreter") return;
    this.reason = reasonToInterpret(state);
    if (!this.reason) this.cache = KernelCache.of(state.program);
  }

  /** The engine that ran most of the blocks that compiled code was given. */
  get report(): EngineReport {
    const { compiled, handedOver } = this.steps;
    if (compiled > 0 && compiled >= handedOver && !this.hasGivenUp) return { engine: "compiled" };
    const { cache, reason } = this;
    const refusal = cache?.refusal && `the kernel cannot be compiled: ${cache.refusal}`;
    return {
      engine: "interpreter",
      engineReason: reason ?? refusal ?? (cache && "too little work to repay compiling"),
    };
  }

  /** The code for the next blocks, which is compiled now if that many will repay it. */
  kernelFor(blocksAhead: number): CompiledKernel | undefined {
    const { cache, state } = this;
    if (!cache || cache.refusal || this.hasGivenUp) return undefined;
    if (!this.runner) {
      const stepsAhead = (this.stepsPerBlock() ?? 0) * blocksAhead;
      const isWanted = state.machine.options.engine === "compiled" || cache.isWorthCompiling(stepsAhead);
      const kernel = cache.find(state) ?? (isWanted ? cache.compile(state) : undefined);
      this.runner = kernel && new CompiledRunner(state, kernel);
    }
    return this.runner?.kernel;
  }

  /** Offers compiled code a block that has just been started, and has the grid to itself. */
  offer(block: ResidentBlock, blocksLeft: number): void {
    const runner = this.kernelFor(blocksLeft + 1) && this.runner;
    this.blocks++;
    runner?.adopt(block.address);
    this.held = runner && block;
  }

  /** Counts what another thread has run. */
  addWork(blocks: number, steps: StepCounts): void {
    this.blocks += blocks;
    for (const kind of ["interpreted", "compiled", "handedOver"] as const) this.steps[kind] += steps[kind];
    if (this.cache) this.cache.interpretedSteps += steps.interpreted;
  }

  /** Runs a block on the worker's fuel. Compiled code may go on to `blocksLeft` more, in the same memory. */
  run(block: ResidentBlock, blocksLeft: number): Slice {
    const { heap, worker, interpreter, warpCount } = this.state;
    const fuel = heap.get(worker, Worker.fuel);
    const used = (): number => fuel - (heap.get(worker, Worker.fuel) | 0);
    const { runner } = this;
    if (runner && block === this.held) {
      if (block.steps + fuel + warpCount * runner.kernel.overrun < this.maxSteps) {
        const slice = runner.run(blocksLeft);
        this.steps.compiled += used();
        this.blocks += slice.blocksStarted;
        return { ...slice, status: this.settle(runner, slice.status) };
      }
      // Only the interpreter stops at the very instruction.
      this.handOver(runner, Status.paused, "it came close to maxSteps");
      this.giveUpIfSlower();
    }

    const status = interpreter.runBlock(block.address);
    this.steps[block === this.handedOver ? "handedOver" : "interpreted"] += used();
    if (this.cache && !runner) this.cache.interpretedSteps += used();
    return { status, blocksStarted: 0, lastBlockSteps: used() };
  }

  private stepsPerBlock(): number | undefined {
    const { interpreted, compiled, handedOver } = this.steps;
    return this.blocks === 0 ? undefined : (interpreted + compiled + handedOver) / this.blocks;
  }

  /** What a slice of compiled code means to the grid. */
  private settle(runner: CompiledRunner, status: Status): Status {
    if (status === Status.waiting || status === Status.spinning)
      this.handOver(runner, status, "it waited for another block");
    if (status !== Status.retry) return status;

    const test = runner.failedTest;
    this.handOver(runner, status, test.reason);
    const failures = (this.failures.get(test) ?? 0) + 1;
    this.failures.set(test, failures);
    if (test.doubts.length > 0 && failures > TOLERATED_FAILURES + this.blocks / BLOCKS_PER_TOLERATED_FAILURE) {
      this.cache?.distrust(test.doubts);
      runner.dispose();
      this.runner = undefined;
    }
    if (test.doubts.length === 0) this.giveUpIfSlower();
    return Status.paused;
  }

  private handOver(runner: CompiledRunner, status: Status, reason: string): void {
    runner.handOver(status);
    this.handedOver = this.held;
    this.held = undefined;
    this.reason = `a block was left to the interpreter because ${reason}`;
  }

  private giveUpIfSlower(): void {
    const { compiled, handedOver } = this.steps;
    this.handOvers++;
    this.hasGivenUp =
      this.handOvers > TOLERATED_FAILURES && handedOver + STEPS_TO_HAND_OVER * this.handOvers > compiled;
  }
}
