import {
  type Allocation,
  type Backend,
  type BackendImage,
  channelDataTypeOf,
  channelOrderOf,
  type ImageDescriptor,
} from "@ptxkit/backend";
import { PTX_TYPES } from "@ptxkit/parser";
import { AddressMode, AllocationKind, FilterMode, Image, ImageKind, TexelKind } from "./abi/index.ts";
import type { TaggedAllocation } from "./runtime/allocations.ts";
import { setDim3 } from "./runtime/launch-state.ts";
import type { Machine } from "./runtime/machine.ts";
import type { Queue } from "./runtime/streams.ts";

export class EmulatedImage implements BackendImage {
  readonly handle: bigint;
  private readonly record: TaggedAllocation;
  /** An image with a size has texels of its own, as a CUDA array does. */
  private readonly ownTexels?: Allocation;

  constructor(
    private readonly backend: Backend,
    private readonly machine: Machine,
    private readonly queue: Queue,
    private readonly descriptor: ImageDescriptor,
  ) {
    this.record = machine.allocations.allocate(Image.SIZE, AllocationKind.image, { label: `a ${descriptor.kind}` });
    this.handle = BigInt(this.record.tag);
    try {
      if (descriptor.size) {
        this.ownTexels = backend.allocate(descriptor.byteLength);
        backend.copy(this.ownTexels.address, descriptor.address, descriptor.byteLength);
      }
      this.writeRecord();
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  private get texels(): bigint {
    return (this.ownTexels ?? this.descriptor).address;
  }

  copyTo(address: bigint): void {
    this.backend.copy(address, this.texels, this.descriptor.byteLength);
  }

  dispose(): void {
    this.ownTexels?.dispose();
    this.queue.afterPendingWork(() => this.machine.allocations.free(this.record));
  }

  private writeRecord(): void {
    const { heap } = this.machine;
    const { start } = this.record;
    const { kind, type, channels, byteLength, size, filter, addressMode, normalizedCoords, normalizedRead } =
      this.descriptor;
    const channelBytes = PTX_TYPES[type].bits / 8;
    const [x, y = 1, z = 1] = size ?? [Math.floor(byteLength / (channels * channelBytes))];
    heap.set(start, Image.kind, ImageKind[kind]);
    heap.setWide(start, Image.texels, this.texels);
    heap.set(start, Image.texelKind, TexelKind[PTX_TYPES[type].kind as keyof typeof TexelKind]);
    heap.set(start, Image.channelBytes, channelBytes);
    heap.set(start, Image.channels, channels);
    heap.set(start, Image.dimensions, size?.length ?? 0);
    setDim3(heap, start, Image.width, { x, y, z });
    heap.set(start, Image.reportedHeight, size?.[1] ?? (kind === "texture" ? 1 : 0));
    heap.set(start, Image.reportedDepth, size?.[2] ?? 0);
    heap.set(start, Image.filter, filter === "linear" ? FilterMode.linear : FilterMode.nearest);
    heap.set(start, Image.addressMode, AddressMode[addressMode]);
    heap.set(start, Image.normalizedCoords, Number(normalizedCoords));
    heap.set(start, Image.normalizedRead, Number(normalizedRead));
    heap.set(start, Image.channelDataType, channelDataTypeOf(this.descriptor));
    heap.set(start, Image.channelOrder, channelOrderOf(this.descriptor));
  }
}
