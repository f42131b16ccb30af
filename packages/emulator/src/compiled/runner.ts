// Runs one compiled kernel for one worker, a slice at a time.

import { alignUp } from "@ptxkit/backend";
import { Block, CompiledRun, CompiledWarp, Launch, PLANE_BYTES, Status, Warp, Worker } from "../abi/index.ts";
import type { Span } from "../runtime/heap.ts";
import type { Interpreter } from "../runtime/interpreter.ts";
import type { ThreadState } from "../runtime/thread-state.ts";
import type { Test } from "./compilation.ts";
import type { CompiledKernel } from "./compile.ts";
import { handOver } from "./hand-over.ts";

type Run = (scratch: number) => Status;

/** A program belongs to one machine, and so does its kernel's instance. */
const instances = new WeakMap<CompiledKernel, Run>();

function instantiate(kernel: CompiledKernel, memory: WebAssembly.Memory, interpreter: Interpreter): Run {
  const imports = { env: { memory }, interpreter: interpreter as unknown as WebAssembly.ModuleImports };
  const run = instances.get(kernel) ?? (new WebAssembly.Instance(kernel.module, imports).exports.run as Run);
  instances.set(kernel, run);
  return run;
}

export interface Slice {
  /** As from `runBlock`, or `retry` when a test has failed. */
  readonly status: Status;
  /** How many more blocks were started. All but the last block have finished. */
  readonly blocksStarted: number;
  /** The steps that the last block took in this slice. */
  readonly lastBlockSteps: number;
}

export class CompiledRunner {
  private readonly span: Span;
  private readonly scratch: number;
  private readonly frames: number[];
  private readonly runKernel: Run;

  constructor(
    private readonly state: ThreadState,
    readonly kernel: CompiledKernel,
  ) {
    const { heap, warpCount, program } = state;
    const { frameBytes } = kernel;
    const headBytes = alignUp(kernel.scratch.byteLength, PLANE_BYTES);
    this.runKernel = instantiate(kernel, heap.memory, state.interpreter);
    this.span = state.allocate(headBytes + warpCount * frameBytes);
    const scratch = this.span.start;
    this.scratch = scratch;
    this.frames = Array.from({ length: warpCount }, (_, warp) => scratch + headBytes + warp * frameBytes);

    heap.words.set(kernel.scratch, scratch >>> 2);
    heap.set(scratch, CompiledRun.worker, state.worker);
    heap.set(scratch, CompiledRun.launch, state.launch);
    heap.set(scratch, CompiledRun.frames, this.frames[0]);
    heap.set(scratch, CompiledRun.framesEnd, this.frames[0] + warpCount * frameBytes);
    heap.set(scratch, CompiledRun.frameBytes, frameBytes);
    heap.set(scratch, CompiledRun.multiprocessorCount, program.kernel.model.multiprocessorCount);
    this.frames.forEach((frame, warp) => {
      this.numberThreads(frame, heap.get(state.launch, Launch.threadIndices) + 3 * warp * PLANE_BYTES);
    });
  }

  /** The test that ended the last slice. */
  get failedTest(): Test {
    return this.kernel.tests[this.state.heap.get(this.scratch, CompiledRun.failedTest)];
  }

  /** Takes up a block that has just been started. */
  adopt(block: number): void {
    const { scratch, frames } = this;
    const { heap, interpreter } = this.state;
    frames.forEach((frame, index) => {
      heap.set(frame, CompiledWarp.warp, heap.get(block, Block.warps) + index * Warp.SIZE);
    });
    interpreter.startFrames(scratch);
    heap.set(scratch, CompiledRun.block, block);
    heap.set(scratch, CompiledRun.frame, frames[0]);
    heap.set(scratch, CompiledRun.segment, 0);
    heap.set(scratch, CompiledRun.mask, heap.get(frames[0], CompiledWarp.live));
  }

  /** Runs on the worker's fuel, through the block in hand and up to `blocksLeft` that follow it in the grid. */
  run(blocksLeft: number): Slice {
    const { scratch } = this;
    const { heap, worker } = this.state;
    const pool = heap.get(worker, Worker.pool);
    const fuel = heap.get(worker, Worker.fuel);
    // Each block takes a step at least, so more could not be started.
    const allowed = Math.min(blocksLeft, 2 ** 31);
    heap.set(scratch, CompiledRun.fuel, fuel);
    heap.set(scratch, CompiledRun.fuelAtBlockStart, fuel);
    heap.set(scratch, CompiledRun.blocksLeft, allowed);
    heap.set(worker, Worker.block, heap.get(scratch, CompiledRun.block));
    heap.set(worker, Worker.pool, scratch);
    // Memory may have been freed since the last slice.
    for (const offset of this.kernel.caches) heap.set(scratch, offset, 0);

    const status = this.runKernel(scratch);
    const left = heap.get(scratch, CompiledRun.fuel) | 0;
    heap.set(worker, Worker.pool, pool);
    heap.set(worker, Worker.fuel, left);
    const blocksStarted = allowed - heap.get(scratch, CompiledRun.blocksLeft);
    return { status, blocksStarted, lastBlockSteps: (heap.get(scratch, CompiledRun.fuelAtBlockStart) | 0) - left };
  }

  /** Leaves the block in hand to the interpreter. `status` ended its last slice. */
  handOver(status: Status): void {
    const inTurn = status !== Status.waiting && status !== Status.spinning;
    handOver(this.state.heap, this.kernel, this.scratch, this.frames, inTurn);
  }

  dispose(): void {
    this.state.release(this.span);
  }

  private numberThreads(frame: number, planes: number): void {
    const { heap } = this.state;
    heap.set(frame, CompiledWarp.threadIndices, planes);
    for (let axis = 0; axis < 3; axis++) {
      heap.set(frame, CompiledWarp.firstIndices + 4 * axis, heap.get(planes, axis * PLANE_BYTES));
    }
  }
}
