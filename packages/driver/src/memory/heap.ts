// The driver's own frees wait for all running work, which would stall the event loop after every asynchronous launch.
// So memory comes from it in slabs, and goes back only while the device is idle.

import { alignUp } from "@ptxkit/backend";
import { FreeList } from "./free-list.ts";

/** What cuMemAlloc gives in practice, and what a texture over linear memory needs. */
const BLOCK_ALIGNMENT = 512;
const SLAB_UNIT = 2 * 2 ** 20;
const SMALLEST_SLAB = 4 * SLAB_UNIT;
/** Empty slabs are kept up to this size, for the temporary memory of the next launch. */
const SPARE_BYTES = 512 * 2 ** 20;

/** Memory as it comes from the driver. */
export interface Extent {
  readonly address: bigint;
  readonly byteLength: number;
  release(): void;
}

interface Slab {
  readonly extent: Extent;
  readonly free: FreeList;
  blocks: number;
}

export class Heap {
  private readonly slabs = new Set<Slab>();
  private spareBytes = 0;

  constructor(private readonly obtain: (byteLength: number) => Extent) {}

  allocate(byteLength: number): Extent {
    const size = alignUp(Math.max(byteLength, 1), BLOCK_ALIGNMENT);
    const slabSize = Math.max(alignUp(size, SLAB_UNIT), SMALLEST_SLAB);
    for (const slab of this.slabs) {
      // A small block that lives long must not hold on to a large slab.
      const block = slab.extent.byteLength <= 2 * slabSize ? this.carve(slab, size) : undefined;
      if (block) return block;
    }
    const extent = this.obtain(slabSize);
    const slab = { extent, free: new FreeList(0, extent.byteLength), blocks: 0 };
    this.slabs.add(slab);
    this.spareBytes += extent.byteLength;
    return this.carve(slab, size) as Extent;
  }

  /** Gives empty slabs back to the driver. The device must be idle. */
  trim(keepBytes = SPARE_BYTES): void {
    if (this.spareBytes <= keepBytes) return;
    const empty = [...this.slabs].filter((slab) => slab.blocks === 0);
    for (const slab of empty.sort((a, b) => b.extent.byteLength - a.extent.byteLength)) {
      if (this.spareBytes <= keepBytes) return;
      this.slabs.delete(slab);
      this.spareBytes -= slab.extent.byteLength;
      slab.extent.release();
    }
  }

  private carve(slab: Slab, size: number): Extent | undefined {
    const offset = slab.free.take(size);
    if (offset === undefined) return undefined;
    if (slab.blocks++ === 0) this.spareBytes -= slab.extent.byteLength;
    const release = () => {
      slab.free.give(offset, size);
      if (--slab.blocks === 0) this.spareBytes += slab.extent.byteLength;
    };
    return { address: slab.extent.address + BigInt(offset), byteLength: size, release };
  }
}
