// The one order across blocks: ascending, each to its end; another starts only when all resident ones spin.

import { computeOccupancy, volume } from "@ptxkit/backend";
import {
  type Access,
  BULK_BYTES_PER_BLOCK,
  BULK_BYTES_PER_STEP,
  Launch,
  type Space,
  Status,
  Worker,
} from "../abi/index.ts";
import { EngineChoice } from "../compiled/engine-choice.ts";
import { special } from "../primitives/special.ts";
import { faultError } from "../reports/faults.ts";
import { deadlockError, timeoutError } from "../reports/stalls.ts";
import { SystemCalls } from "../system/system-calls.ts";
import { Cluster, type ResidentBlock } from "./cluster.ts";
import type { HostCalls } from "./interpreter.ts";
import type { LaunchState } from "./launch-state.ts";
import { mix, shuffledInWaves } from "./shuffling.ts";
import { growLocalMemory, growStack } from "./stacks.ts";
import { StallDetector } from "./stall-detector.ts";

/** Some seconds of one block's work, and hundreds of times what a large kernel's block takes. */
export const DEFAULT_MAX_STEPS = 500_000_000;

/** Runs the blocks of a launch, a slice at a time. */
export class Grid implements HostCalls {
  blocksDone = 0;
  /** The warp instructions of all blocks so far. */
  steps = 0;
  /** Whether the last slice ended just before an instruction, rather than between blocks. */
  isPaused = false;
  readonly engines: EngineChoice;
  readonly clusterCount: number;
  readonly maxSteps: number;
  private readonly readsClock: boolean;
  readonly residents: ResidentBlock[] = [];
  private readonly spare: Cluster[] = [];
  private readonly stalls: StallDetector;
  private readonly shuffledClusters?: Generator<number, void>;
  /** The index of the next cluster to start, and of the first that is not this thread's to run. */
  nextCluster = 0;
  private endCluster: number;
  /** The index in `residents` of the block that runs next. */
  private turn = 0;
  private someFinished = false;
  private systemCalls?: SystemCalls;
  private hostError: unknown;

  constructor(readonly state: LaunchState) {
    this.clusterCount = volume(state.clusterGrid);
    this.endCluster = this.clusterCount;
    this.maxSteps = state.machine.options.maxSteps ?? DEFAULT_MAX_STEPS;
    const maxBulkBytes = Math.min(BULK_BYTES_PER_BLOCK + BULK_BYTES_PER_STEP * this.maxSteps, Number.MAX_SAFE_INTEGER);
    state.heap.setWide(state.launch, Launch.maxBulkBytes, BigInt(maxBulkBytes));
    this.readsClock = state.program.primitives.has(special.readClock);
    this.engines = new EngineChoice(state, this.maxSteps);
    this.stalls = new StallDetector(state.heap);
    const { seed } = state.machine.options;
    if (seed === undefined) return;
    const waveSize = Math.max(1, Math.floor(this.blockCapacity() / volume(state.cluster)));
    this.shuffledClusters = shuffledInWaves(this.clusterCount, waveSize, seed);
    state.heap.set(state.worker, Worker.hasSeed, 1);
    state.heap.set(state.worker, Worker.random, mix(seed, 0));
  }

  /**
   * Runs about `fuel` warp instructions, or until an observer pauses; with none, up to the next instruction.
   * True at the end; a fault is thrown.
   */
  advance(fuel: number): boolean {
    const { state, residents } = this;
    state.machine.host = this;
    state.attach();
    for (let left = fuel; left > 0 || (fuel === 0 && !this.isPaused); ) {
      if (this.turn === residents.length) this.endSweep();
      const block = residents[this.turn];
      const before = this.steps;
      const status = this.run(block, Math.min(Math.max(left, 0), this.maxSteps - block.steps));
      this.isPaused = status === Status.paused;
      left -= Math.max(1, this.steps - before);

      if (status === Status.faulted) throw this.hostError ?? faultError(state);
      if (status === Status.waiting) throw deadlockError(state, [block]);
      if (status === Status.paused && block.steps >= this.maxSteps) throw timeoutError(state, this.maxSteps);
      if (status === Status.paused && state.heap.get(state.worker, Worker.pausedByObserver)) return false;
      if (status === Status.spinning) this.turn++;
      if (status === Status.finished) this.retire(block);
      if (residents.length === 0 && this.nextCluster === this.endCluster) return true;
    }
    return false;
  }

  /** Leaves the other clusters that have not started to other threads. `advance` then ends with these. */
  confine(first: number, end: number): void {
    this.nextCluster = first;
    this.endCluster = end;
  }

  growStack(bytes: number): boolean {
    return growStack(this.state, this.residents[this.turn].cluster, bytes);
  }

  growLocalMemory(bytes: number): boolean {
    return growLocalMemory(this.state, this.residents[this.turn].cluster, bytes);
  }

  callSystem(operation: number, mask: number): boolean {
    try {
      this.systemCalls ??= new SystemCalls(this.state);
      this.systemCalls.serve(operation, mask);
      return true;
    } catch (error) {
      // Thrown through the interpreter, it would leave the warp's paths half parked.
      this.hostError = error;
      return false;
    }
  }

  tapAccess(operation: number, mask: number, space: Space, flats: number, size: number, access: Access): void {
    this.state.accessTap?.report(operation, mask, space, flats, size, access);
  }

  private run(block: ResidentBlock, fuel: number): Status {
    const { heap, worker, machine } = this.state;
    heap.set(worker, Worker.fuel, fuel);
    if (this.readsClock) heap.setWide(worker, Worker.clockAtPause, BigInt(machine.clock + fuel));
    const { status, blocksStarted, lastBlockSteps } = this.engines.run(block, this.endCluster - this.nextCluster);
    const left = heap.get(worker, Worker.fuel) | 0;
    this.nextCluster += blocksStarted;
    this.blocksDone += blocksStarted;
    block.steps = (blocksStarted > 0 ? 0 : block.steps) + lastBlockSteps;
    this.steps += fuel - left;
    if (this.readsClock) machine.clock = Number(heap.getWide(worker, Worker.clockAtPause)) - left;
    return status;
  }

  private retire(block: ResidentBlock): void {
    this.residents.splice(this.turn, 1);
    this.someFinished = true;
    this.blocksDone++;
    if (--block.cluster.unfinished === 0) this.spare.push(block.cluster);
  }

  /** Every resident block has had its turn, and those that are left spin. */
  private endSweep(): void {
    const { residents, state, someFinished } = this;
    this.someFinished = false;
    // A block that has just finished may be what the others were waiting for.
    if (residents.length === 0 || (!someFinished && this.hasRoom())) {
      const cluster = this.spare.pop() ?? new Cluster(state);
      cluster.start(this.shuffledClusters?.next().value ?? this.nextCluster);
      this.nextCluster++;
      residents.push(...cluster.blocks);
      if (residents.length === 1) this.engines.offer(residents[0], this.endCluster - this.nextCluster);
      return;
    }

    this.turn = 0;
    if (this.isDeadlocked()) throw deadlockError(state, residents);
  }

  private isDeadlocked(): boolean {
    const { residents, stalls } = this;
    const { heap, worker, machine } = this.state;
    const progress = heap.get(worker, Worker.memoryChanges) + this.blocksDone + this.nextCluster;
    if (this.readsClock) {
      // It may be waiting for the clock, so only the sync check gives up on it.
      const isChecked = machine.options.checks?.includes("sync") ?? false;
      return isChecked && stalls.hasOverslept(progress, machine.clock - this.steps);
    }
    const spans = () => [...new Set(residents.map(({ cluster }) => cluster))].flatMap((cluster) => cluster.spans);
    return stalls.hasStalled(progress, spans);
  }

  /** Whether the device model would hold another cluster beside the resident ones. */
  private hasRoom(): boolean {
    if (this.nextCluster === this.endCluster) return false;
    return this.residents.length + volume(this.state.cluster) <= this.blockCapacity();
  }

  private blockCapacity(): number {
    const { program, request } = this.state;
    const { model, shared } = program.kernel;
    const { blocksPerMultiprocessor } = computeOccupancy(model, {
      threadsPerBlock: volume(request.block),
      registersPerThread: 1,
      sharedBytes: shared.packedBytes + request.sharedBytes,
    });
    return blocksPerMultiprocessor * model.multiprocessorCount;
  }
}
