// The records of one launch in Wasm memory: what its blocks have in common, and the worker that runs them.

import { alignUp, type LaunchRequest, volume } from "@ptxkit/backend";
import type { Dim3 } from "@ptxkit/parser";
import { AllocationKind, Block, Launch, PLANE_BYTES, WARP_SIZE, Warp, Worker } from "../abi/index.ts";
import { isLockstep } from "../lowering/instructions/synchronization.ts";
import { sharedWindowBytes } from "../lowering/windows.ts";
import { pointers } from "../primitives/memory.ts";
import type { AccessTap } from "../profile/access-tap.ts";
import type { Program } from "../program/program.ts";
import type { TaggedAllocation } from "./allocations.ts";
import type { Heap, Span } from "./heap.ts";
import type { Interpreter } from "./interpreter.ts";
import type { Machine } from "./machine.ts";
import type { ThreadState } from "./thread-state.ts";

const ONE_BLOCK: Dim3 = { x: 1, y: 1, z: 1 };
/** Cooperative groups keep a size and a counter there. */
const WORKSPACE_BYTES = 8;
const TRUE = 0xffff_ffff;

/** Hands out consecutive parts of a span, each on a boundary that suits planes. */
class Partition {
  end = 0;

  next(byteLength: number): number {
    const start = this.end;
    this.end += alignUp(byteLength, PLANE_BYTES);
    return start;
  }
}

/** Where the parts of a block lie, from its record. */
export interface BlockLayout {
  readonly warps: number;
  readonly shared: number;
  readonly sharedBytes: number;
  readonly stacks: number;
  readonly localMemory: number;
  readonly localStride: number;
  readonly stride: number;
}

function layoutBlock({ kernel, stackBytes }: Program, warpCount: number, dynamicSharedBytes: number): BlockLayout {
  const sharedBytes = sharedWindowBytes(kernel.shared, dynamicSharedBytes);
  const localStride = alignUp(kernel.local.windowBytes, 16);
  const parts = new Partition();
  parts.next(Block.SIZE);
  return {
    warps: parts.next(warpCount * Warp.SIZE),
    shared: parts.next(sharedBytes),
    stacks: parts.next(warpCount * stackBytes),
    localMemory: parts.next(warpCount * WARP_SIZE * localStride),
    sharedBytes,
    localStride,
    stride: parts.end,
  };
}

export function setDim3(heap: Heap, record: number, offset: number, { x, y, z }: Dim3): void {
  heap.set(record, offset, x);
  heap.set(record, offset + 4, y);
  heap.set(record, offset + 8, z);
}

export function getDim3(heap: Heap, record: number, offset: number): Dim3 {
  return { x: heap.get(record, offset), y: heap.get(record, offset + 4), z: heap.get(record, offset + 8) };
}

export class LaunchState implements ThreadState {
  readonly heap: Heap;
  readonly interpreter: Interpreter;
  readonly cluster: Dim3;
  /** The size of the grid in clusters. */
  readonly clusterGrid: Dim3;
  readonly warpCount: number;
  readonly blockLayout: BlockLayout;
  /** The addresses of the Launch and Worker records. */
  launch = 0;
  worker = 0;
  /** Set while the profiler or the debugger listens. */
  accessTap?: AccessTap;

  private readonly spans = new Set<Span>();
  private parameters?: TaggedAllocation;
  private workspace?: TaggedAllocation;
  private sortedTags?: Span;

  constructor(
    readonly machine: Machine,
    readonly program: Program,
    readonly request: LaunchRequest,
  ) {
    const { grid, block, cluster = ONE_BLOCK } = request;
    this.heap = machine.heap;
    this.interpreter = machine.interpreter(program.observed);
    this.cluster = cluster;
    this.clusterGrid = { x: grid.x / cluster.x, y: grid.y / cluster.y, z: grid.z / cluster.z };
    this.warpCount = Math.ceil(volume(block) / WARP_SIZE);
    this.blockLayout = layoutBlock(program, this.warpCount, request.sharedBytes);
  }

  /** Writes the records. Whether or not it throws, `dispose` frees what it took. */
  create(): void {
    const { heap, program, request } = this;
    const { image } = program.bytecode;
    // What a kernel can point at comes first, so that its address does not depend on the engine's own needs.
    if (program.callsMalloc) void this.machine.deviceHeap;
    if (program.kernel.addressesParameters) this.exposeParameters();
    if (request.cooperative) this.createWorkspace();

    const parts = new Partition();
    const launch = parts.next(Launch.SIZE + request.parameters.length);
    const code = parts.next(image.byteLength);
    const threadIndices = parts.next(3 * this.warpCount * PLANE_BYTES);
    const { start } = this.allocate(parts.end);
    this.launch = start + launch;

    heap.bytes.fill(0, start, start + code);
    heap.words.set(image, (start + code) >>> 2);
    this.writeLaunch(start + code, start + threadIndices);
    this.sortAllocations();
    this.worker = this.createWorker();
    this.attach();
    this.interpreter.numberThreads();
  }

  /** A Worker record and its pool, for one thread of the host. It leaves the interpreter attached to them. */
  createWorker(): number {
    const { heap, launch, interpreter } = this;
    const { poolEntriesOffset, poolEntryCount, scratchPlanes } = this.program.bytecode;
    const recordBytes = alignUp(Worker.SIZE, PLANE_BYTES);
    const worker = this.allocate(recordBytes + (scratchPlanes + poolEntryCount) * PLANE_BYTES).start;
    const pool = worker + recordBytes;
    heap.bytes.fill(0, worker, pool);
    heap.set(worker, Worker.launch, launch);
    heap.set(worker, Worker.pool, pool);
    interpreter.attach(worker);
    const entries = heap.get(launch, Launch.code) + poolEntriesOffset;
    interpreter.startWorker(pool + scratchPlanes * PLANE_BYTES, entries, poolEntryCount);
    return worker;
  }

  /** Readies the interpreter to go on with this launch. Other launches may have run, and allocations changed. */
  attach(): void {
    const { allocations } = this.machine;
    this.heap.set(this.launch, Launch.allocations, allocations.table.start);
    this.heap.set(this.launch, Launch.allocationCount, allocations.rowCount);
    this.interpreter.attach(this.worker);
  }

  get allocatedBytes(): number {
    return [...this.spans].reduce((total, { byteLength }) => total + byteLength, 0);
  }

  /** Memory that lasts until it is released, or the launch ends. */
  allocate(byteLength: number): Span {
    const span = this.heap.allocate(byteLength);
    this.spans.add(span);
    return span;
  }

  release(span: Span): void {
    if (this.spans.delete(span)) this.heap.free(span);
  }

  dispose(): void {
    // Last first, so that each joins the hole that it came from.
    for (const span of [...this.spans].reverse()) this.heap.free(span);
    this.spans.clear();
    if (this.parameters) this.machine.allocations.free(this.parameters);
    if (this.workspace) this.machine.allocations.free(this.workspace);
  }

  /** Lists the allocations in address order, for pointers that have no tag. */
  sortAllocations(): void {
    const { primitives, kernel } = this.program;
    if (kernel.module.addressSize === 64 && !primitives.has(pointers.widenAddress)) return;
    if (this.sortedTags) this.release(this.sortedTags);
    const sorted = this.machine.allocations.live().sort((a, b) => a.start - b.start);
    this.sortedTags = this.allocate(4 * sorted.length);
    const { start } = this.sortedTags;
    this.heap.words.set(
      sorted.map(({ tag }) => tag),
      start >>> 2,
    );
    this.heap.set(this.launch, Launch.tagsByAddress, start);
    this.heap.set(this.launch, Launch.tagCount, sorted.length);
  }

  private exposeParameters(): void {
    const { parameters } = this.request;
    const label = "the kernel's parameters";
    this.parameters = this.machine.allocations.allocate(parameters.length, AllocationKind.parameters, { label });
    this.heap.bytes.set(parameters, this.parameters.start);
  }

  private createWorkspace(): void {
    const label = "the grid's barrier";
    this.workspace = this.machine.allocations.allocate(WORKSPACE_BYTES, AllocationKind.global, { label });
    this.heap.bytes.fill(0, this.workspace.start, this.workspace.start + WORKSPACE_BYTES);
  }

  private writeLaunch(code: number, threadIndices: number): void {
    const { heap, launch, request } = this;
    const { kernel, bytecode } = this.program;
    setDim3(heap, launch, Launch.gridX, request.grid);
    setDim3(heap, launch, Launch.blockX, request.block);
    setDim3(heap, launch, Launch.clusterX, this.cluster);
    setDim3(heap, launch, Launch.clusterCountX, this.clusterGrid);
    heap.set(launch, Launch.blocksPerCluster, volume(this.cluster));
    heap.set(launch, Launch.explicitCluster, request.cluster ? TRUE : 0);
    heap.set(launch, Launch.gridId, ++this.machine.launchCount);
    heap.set(launch, Launch.dynamicSharedBytes, request.sharedBytes);
    heap.set(launch, Launch.parametersLow, this.parameters?.start ?? 0);
    heap.set(launch, Launch.parametersHigh, this.parameters?.tag ?? 0);
    heap.set(launch, Launch.workspaceLow, this.workspace?.start ?? 0);
    heap.set(launch, Launch.workspaceHigh, this.workspace?.tag ?? 0);
    heap.set(launch, Launch.threadCount, volume(request.block));
    heap.set(launch, Launch.warpCount, this.warpCount);
    heap.set(launch, Launch.blockStride, this.blockLayout.stride);
    heap.set(launch, Launch.lockstep, Number(isLockstep(kernel.module)));
    heap.set(launch, Launch.code, code);
    heap.set(launch, Launch.functionTable, code + bytecode.functionTableOffset);
    heap.set(launch, Launch.functionCount, (bytecode.poolEntriesOffset - bytecode.functionTableOffset) / 4);
    heap.set(launch, Launch.threadIndices, threadIndices);
    heap.set(launch, Launch.localWindowBytes, kernel.local.windowBytes);
    heap.set(launch, Launch.firstFrame, bytecode.firstFrame);
    heap.bytes.set(request.parameters, launch + Launch.SIZE);
  }
}
