// A launch on the observed interpreter, given fuel for one instruction at a time. Between steps the interpreter has
// parked the path that goes next, so everything here only reads its records.

import {
  type BlockSnapshot,
  CudaException,
  type LaunchProfile,
  type MemoryAccess,
  type MemorySpace,
  type MemoryVariable,
  type RegisterWrite,
  type SteppedLaunch,
  type ThreadNumber,
  type Turn,
  WARP_SIZE,
  type WatchedRange,
} from "@ptxkit/backend";
import type { Diagnostic, Dim3 } from "@ptxkit/parser";
import { Block, PathState, Warp, WarpState, Worker } from "../abi/index.ts";
import type { AccessTap } from "../profile/access-tap.ts";
import type { Profiler } from "../profile/profiler.ts";
import type { Grid } from "../runtime/grid.ts";
import type { EmulatedLaunch } from "../runtime/launch.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import { SLICE_FUEL } from "../runtime/streams.ts";
import { Code } from "./code.ts";
import { listVariables, readMemory, type Viewpoint } from "./memory.ts";
import { copyPlanes, type Frame, readRegisters } from "./registers.ts";
import { StepRecorder } from "./step-recorder.ts";
import { Tripwire } from "./tripwire.ts";
import { type Call, callsOf, lanesIn, parkedPaths, pathAt, snapshotBlock, warpOf } from "./warps.ts";

export class Stepper implements SteppedLaunch {
  readonly grid: Dim3;
  readonly block: Dim3;
  readonly instructions: SteppedLaunch["instructions"];
  next: Turn | undefined;
  fault: CudaException | undefined;

  private readonly state: LaunchState;
  private readonly blocks: Grid;
  private readonly code: Code;
  private readonly recorder: StepRecorder;
  private readonly tripwire = new Tripwire();
  private readonly stopTable: number;
  private readonly guardPlane = new Uint32Array(WARP_SIZE);
  private nextFrame!: Frame;
  private hasEnded = false;

  constructor(
    private readonly launch: EmulatedLaunch,
    private readonly tap: AccessTap,
    private readonly profiler: Profiler | undefined,
  ) {
    this.blocks = launch.begin();
    this.state = this.blocks.state;
    this.grid = this.state.request.grid;
    this.block = this.state.request.block;
    this.code = new Code(this.state);
    this.instructions = this.code.instructions;
    this.recorder = new StepRecorder(this.state);
    this.stopTable = this.state.allocate(this.state.program.bytecode.sites.length).start;
    tap.listeners.push(this.recorder, this.tripwire);
    this.findNext();
  }

  get steps(): number {
    return this.blocks.steps;
  }

  get findings(): readonly Diagnostic[] {
    return this.launch.diagnostics;
  }

  step(): void {
    const { next, nextFrame, recorder } = this;
    if (!next || this.hasEnded) return;
    const written = this.code.registersWrittenBy(next.instruction, nextFrame.owner);
    recorder.begin(this.runningBlock, nextFrame, written);
    this.advance(1);
    this.tap.flush();
    recorder.end(written.length > 0 && !this.fault && !this.isHeldUp(next, nextFrame.warp));
    this.findNext();
  }

  skip(count: number, stops: Iterable<number>, watched: readonly WatchedRange[]): boolean {
    const { heap, worker } = this.state;
    const goal = this.steps + count;
    this.tripwire.set(watched);
    heap.bytes.fill(0, this.stopTable, this.stopTable + this.state.program.bytecode.sites.length);
    for (const instruction of stops) {
      const site = this.code.firstSiteOf(instruction);
      if (site !== undefined) heap.bytes[this.stopTable + site] = 1;
    }
    heap.set(worker, Worker.stopTable, this.stopTable);
    while (this.steps < goal && !this.hasEnded && !heap.get(worker, Worker.pausedByObserver)) {
      this.advance(Math.min(goal - this.steps, SLICE_FUEL));
    }
    heap.set(worker, Worker.stopTable, 0);
    heap.set(worker, Worker.pausedByObserver, 0);
    this.tap.flush();
    this.recorder.clear();
    this.findNext();
    return this.tripwire.isTripped;
  }

  writtenRegisters(): RegisterWrite[] {
    return this.recorder.registers();
  }

  accesses(): MemoryAccess[] {
    return this.recorder.accesses();
  }

  residentBlocks(): number[] {
    return this.blockRecords().map((block) => this.numberOf(block));
  }

  inspectBlock(block: number): BlockSnapshot {
    const runningWarp = this.next ? this.nextFrame.warp : 0;
    return snapshotBlock(this.state, this.code, this.viewpointOf({ block, thread: 0 }).block, runningWarp);
  }

  callStack(thread: ThreadNumber): number[] {
    return this.callsOf(thread).map(({ instruction }) => instruction);
  }

  registers(thread: ThreadNumber, depth: number): ReturnType<SteppedLaunch["registers"]> {
    const { functions, bytecode } = this.state.program;
    // A thread that has exited leaves the kernel's frame behind.
    const outermost = { warp: this.viewpointOf(thread).warp, offset: bytecode.firstFrame, owner: functions[0] };
    const call = this.callsOf(thread).at(depth);
    const line = call ? this.instructions[call.instruction].instruction.position.line : 0;
    const frame = call ?? outermost;
    return { lanes: lanesIn(this.state, this.code, frame), values: readRegisters(this.state, frame, line) };
  }

  variables(thread: ThreadNumber): MemoryVariable[] {
    return listVariables(this.state, thread.thread % WARP_SIZE, this.callsOf(thread));
  }

  read(thread: ThreadNumber, space: MemorySpace, address: bigint, byteLength: number): Uint8Array | undefined {
    return readMemory(this.state, this.viewpointOf(thread), space, address, byteLength);
  }

  profiles(): LaunchProfile[] {
    return this.profiler?.countsSoFar() ?? [];
  }

  dispose(): void {
    this.launch.release();
  }

  private get runningBlock(): number {
    return this.state.heap.get(this.state.worker, Worker.block);
  }

  private advance(fuel: number): void {
    try {
      this.hasEnded = this.launch.advance(fuel);
    } catch (error) {
      if (!(error instanceof CudaException)) throw error;
      this.fault = error;
      this.hasEnded = true;
    }
  }

  /** Whether the lanes of a turn wait inside its instruction, for other lanes or at a barrier. */
  private isHeldUp({ mask }: Turn, warp: number): boolean {
    const { heap } = this.state;
    if (heap.get(warp, Warp.state) === WarpState.atBarrier) return true;
    if (heap.get(warp, Warp.pathCount) < 2) return false;
    return parkedPaths(this.state, warp).some((path) => path.state === PathState.meeting && path.mask & mask);
  }

  private findNext(): void {
    if (!this.hasEnded && !this.blocks.isPaused) this.advance(0);
    const { state, code, runningBlock } = this;
    const { heap } = state;
    const warp = this.stoppedWarp();
    this.next = undefined;
    if (!warp || this.instructions.length === 0) return;

    const { pc, frame, mask } = pathAt(state, warp, heap.get(warp, Warp.pathCount) - 1);
    const site =
      heap.get(warp, Warp.state) === WarpState.atBarrier ? heap.get(warp, Warp.barrierSite) : code.siteAt(pc);
    const instruction = code.instructionOf(site);
    this.nextFrame = { warp, offset: frame, owner: code.ownerAt(pc) };
    const active = (mask & this.guardedLanes(instruction)) >>> 0;
    this.next = {
      block: this.numberOf(runningBlock),
      warp: heap.get(warp, Warp.index),
      instruction,
      mask,
      active,
      frame,
    };
  }

  /** The warp that is paused or has faulted. In a deadlock the last to run may have finished, and another stands in. */
  private stoppedWarp(): number | undefined {
    const { state } = this;
    const hasPaths = (warp: number): boolean => state.heap.get(warp, Warp.pathCount) > 0;
    const running = state.heap.get(state.worker, Worker.warp);
    if (hasPaths(running)) return running;
    return Array.from({ length: state.warpCount }, (_, index) => warpOf(state, this.runningBlock, index)).find(
      hasPaths,
    );
  }

  private guardedLanes(instruction: number): number {
    const { guard } = this.instructions[instruction].instruction;
    if (!guard) return -1;
    copyPlanes(this.state, this.nextFrame, guard, this.guardPlane);
    let lanes = 0;
    for (let lane = 0; lane < WARP_SIZE; lane++) lanes |= (this.guardPlane[lane] & 1) << lane;
    return guard.negated ? ~lanes : lanes;
  }

  private blockRecords(): number[] {
    return [...new Set([...this.blocks.residents.map(({ address }) => address), this.runningBlock])];
  }

  private numberOf(block: number): number {
    const { heap } = this.state;
    const row = heap.get(block, Block.indexY) + this.grid.y * heap.get(block, Block.indexZ);
    return heap.get(block, Block.indexX) + this.grid.x * row;
  }

  private viewpointOf({ block: number, thread }: ThreadNumber): Viewpoint {
    const block = this.blockRecords().find((record) => this.numberOf(record) === number) ?? this.runningBlock;
    return { block, warp: warpOf(this.state, block, Math.floor(thread / WARP_SIZE)), lane: thread % WARP_SIZE };
  }

  private callsOf(thread: ThreadNumber): Call[] {
    const { warp, lane } = this.viewpointOf(thread);
    return callsOf(this.state, this.code, warp, lane);
  }
}
