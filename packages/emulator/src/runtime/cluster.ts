import { coordinatesOf, volume } from "@ptxkit/backend";
import { Block, Region, WARP_SIZE, Warp, WINDOW_START } from "../abi/index.ts";
import type { Span } from "./heap.ts";
import { setDim3 } from "./launch-state.ts";
import type { ThreadState } from "./thread-state.ts";

/** A block that has started and not yet finished. */
export interface ResidentBlock {
  /** Its Block record. */
  readonly address: number;
  readonly cluster: Cluster;
  /** The warp instructions that it has run. */
  steps: number;
}

/** Memory for the blocks that run together: one, unless the launch has clusters. It serves cluster after cluster. */
export class Cluster {
  readonly blocks: ResidentBlock[] = [];
  /** Shared memory must outlast its block, as the others may still reach it. */
  unfinished = 0;
  private readonly span: Span;
  /** Stacks and local memory that have outgrown their place, by the address of the field that points to them. */
  private readonly grown = new Map<number, Span>();

  constructor(private readonly state: ThreadState) {
    const count = volume(state.cluster);
    this.span = state.allocate(count * state.blockLayout.stride);
    for (let rank = 0; rank < count; rank++) this.blocks.push({ address: this.wire(rank), cluster: this, steps: 0 });
  }

  /** All the memory that holds the state of its threads. */
  get spans(): Span[] {
    return [this.span, ...this.grown.values()];
  }

  /** Readies the blocks of cluster number `index`. */
  start(index: number): void {
    const { heap, cluster, clusterGrid, interpreter, program } = this.state;
    const at = coordinatesOf(index, clusterGrid);
    this.unfinished = this.blocks.length;
    this.blocks.forEach((block, rank) => {
      const { address } = block;
      heap.set(address, Block.indexX, at.x * cluster.x + heap.get(address, Block.inClusterX));
      heap.set(address, Block.indexY, at.y * cluster.y + heap.get(address, Block.inClusterY));
      heap.set(address, Block.indexZ, at.z * cluster.z + heap.get(address, Block.inClusterZ));
      setDim3(heap, address, Block.clusterIndexX, at);
      heap.set(
        address,
        Block.multiprocessor,
        (index * this.blocks.length + rank) % program.kernel.model.multiprocessorCount,
      );
      block.steps = 0;
      interpreter.startBlock(address);
    });
  }

  /** Moves the `rows` rows of `rowBytes` that `field` points to into new memory, with room for `newRowBytes` each. */
  grow(field: number, rows: number, rowBytes: number, newRowBytes: number): void {
    const { heap } = this.state;
    const span = this.state.allocate(rows * newRowBytes);
    const from = heap.get(field, 0);
    for (let row = 0; row < rows; row++) {
      heap.bytes.copyWithin(span.start + row * newRowBytes, from + row * rowBytes, from + (row + 1) * rowBytes);
      heap.watcher?.moved(span.start + row * newRowBytes, from + row * rowBytes, rowBytes);
    }
    heap.set(field, 0, span.start);
    const old = this.grown.get(field);
    if (old) this.state.release(old);
    this.grown.set(field, span);
  }

  /** Points a block's records at its memory. */
  private wire(rank: number): number {
    const { heap, blockLayout: layout, warpCount, program } = this.state;
    const block = this.span.start + rank * layout.stride;
    setDim3(heap, block, Block.inClusterX, coordinatesOf(rank, this.state.cluster));
    heap.set(block, Block.clusterRank, rank);
    heap.set(block, Block.cluster, this.span.start);
    heap.set(block, Block.warps, block + layout.warps);
    heap.set(block + Block.shared, Region.start, WINDOW_START);
    heap.set(block + Block.shared, Region.byteLength, layout.sharedBytes);
    heap.set(block + Block.shared, Region.flat, block + layout.shared);

    for (let index = 0; index < warpCount; index++) {
      const warp = block + layout.warps + index * Warp.SIZE;
      heap.set(warp, Warp.stack, block + layout.stacks + index * program.stackBytes);
      heap.set(warp, Warp.stackBytes, program.stackBytes);
      heap.set(warp, Warp.localMemory, block + layout.localMemory + index * WARP_SIZE * layout.localStride);
      heap.set(warp, Warp.localStride, layout.localStride);
    }
    return block;
  }
}
