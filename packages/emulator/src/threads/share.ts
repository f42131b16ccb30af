// A worker's part in one launch. It runs blocks as the Grid does, but leaves all decisions and reports to that.

import { Status, Worker } from "../abi/index.ts";
import type { CompiledKernel } from "../compiled/compile.ts";
import type { StepCounts } from "../compiled/engine-choice.ts";
import { CompiledRunner, type Slice } from "../compiled/runner.ts";
import { Cluster, type ResidentBlock } from "../runtime/cluster.ts";
import { StallDetector } from "../runtime/stall-detector.ts";
import type { ThreadState } from "../runtime/thread-state.ts";
import type { Range } from "./ledger.ts";
import type { Failure, Report } from "./messages.ts";

const noSteps = (): StepCounts => ({ interpreted: 0, compiled: 0, handedOver: 0 });

export class Share {
  failure: Failure | undefined;
  /** The code for blocks that start from now on. */
  kernel: CompiledKernel | undefined;
  readonly cluster: Cluster;

  private readonly stalls: StallDetector;
  /** Since the last report. */
  private blocksDone = 0;
  private steps = noSteps();
  private next: number;
  private residents: ResidentBlock[] = [];
  private turn = 0;
  private runner: CompiledRunner | undefined;
  /** How the running cluster is being run. */
  private mode: keyof StepCounts = "interpreted";

  constructor(
    readonly state: ThreadState,
    private readonly maxSteps: number,
    public range: Range,
  ) {
    this.next = range.first;
    this.cluster = new Cluster(state);
    this.stalls = new StallDetector(state.heap);
  }

  get hasWork(): boolean {
    return this.residents.length > 0 || this.next < this.range.end;
  }

  assign(range: Range): void {
    this.range = range;
    this.next = range.first;
  }

  dropWork(): void {
    this.residents = [];
    this.next = this.range.end;
  }

  takeReport(): Report {
    const { blocksDone, steps, hasWork, failure } = this;
    this.blocksDone = 0;
    this.steps = noSteps();
    return { blocksDone, steps, hasWork, failure };
  }

  /** Runs about `fuel` warp instructions of its range. */
  advance(fuel: number): void {
    const { heap, worker } = this.state;
    for (let left = fuel; left > 0 && this.hasWork; ) {
      if (this.turn === this.residents.length) this.endSweep();
      if (this.failure) return;
      const block = this.residents[this.turn];
      const allowed = Math.min(left, this.maxSteps - block.steps);
      heap.set(worker, Worker.fuel, allowed);
      const { status, blocksStarted, lastBlockSteps } = this.run(block, allowed);
      const used = allowed - (heap.get(worker, Worker.fuel) | 0);
      left -= Math.max(1, used);
      this.steps[this.mode] += used;
      this.next += blocksStarted;
      this.blocksDone += blocksStarted;
      block.steps = (blocksStarted > 0 ? 0 : block.steps) + lastBlockSteps;

      if (status === Status.faulted || status === Status.waiting) this.fail(status, [block]);
      if (status === Status.paused && block.steps >= this.maxSteps) this.fail(status, [block]);
      if (status === Status.spinning) this.turn++;
      if (status === Status.finished) this.blocksDone += this.residents.splice(this.turn, 1).length;
    }
  }

  private run(block: ResidentBlock, fuel: number): Slice {
    const { heap, worker, interpreter, warpCount } = this.state;
    const { runner } = this;
    if (runner && this.mode === "compiled") {
      const isNearLimit = block.steps + fuel + warpCount * runner.kernel.overrun >= this.maxSteps;
      const slice = isNearLimit ? undefined : runner.run(this.range.end - this.next);
      const status = slice?.status ?? Status.paused;
      if (slice && (status === Status.finished || status === Status.paused || status === Status.faulted)) return slice;
      runner.handOver(status);
      this.mode = "handedOver";
      if (slice) return { ...slice, status: Status.paused };
    }
    const status = interpreter.runBlock(block.address);
    return { status, blocksStarted: 0, lastBlockSteps: fuel - (heap.get(worker, Worker.fuel) | 0) };
  }

  /** No cluster waits for another in a kernel that is spread, so the next starts only when this one has ended. */
  private endSweep(): void {
    const { state, cluster, kernel } = this;
    this.turn = 0;
    if (this.residents.length > 0) {
      const progress =
        state.heap.get(state.worker, Worker.memoryChanges) + this.next * cluster.blocks.length - this.residents.length;
      if (this.stalls.hasStalled(progress, () => cluster.spans)) this.fail(Status.waiting, this.residents);
      return;
    }

    cluster.start(this.next++);
    this.residents.push(...cluster.blocks);
    if (this.runner?.kernel !== kernel) {
      this.runner?.dispose();
      this.runner = kernel && new CompiledRunner(state, kernel);
    }
    this.runner?.adopt(cluster.blocks[0].address);
    this.mode = kernel ? "compiled" : "interpreted";
  }

  private fail(status: Failure["status"], blocks: readonly ResidentBlock[]): void {
    this.failure = { status, range: this.range, blocks: blocks.map(({ address }) => address) };
    this.dropWork();
  }
}
