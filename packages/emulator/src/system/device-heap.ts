import { alignUp } from "@ptxkit/backend";
import { AllocationKind, FRESH_BYTE } from "../abi/index.ts";
import type { Allocations, TaggedAllocation } from "../runtime/allocations.ts";
import type { Heap } from "../runtime/heap.ts";
import { type Span, SpanAllocator } from "../runtime/span-allocator.ts";

/** The driver's default for `CU_LIMIT_MALLOC_HEAP_SIZE`. */
export const DEVICE_HEAP_BYTES = 8 * 1024 * 1024;
export const MALLOC_LABEL = "a block from malloc";
const ALIGNMENT = 16;

/** What `malloc` hands out in a kernel. Each block is an allocation of its own, and lasts across launches. */
export class DeviceHeap {
  private readonly spans: SpanAllocator;
  private readonly blocks = new Map<number, { readonly allocation: TaggedAllocation; readonly span: Span }>();

  constructor(
    private readonly heap: Heap,
    private readonly allocations: Allocations,
  ) {
    const { start } = heap.allocate(DEVICE_HEAP_BYTES);
    this.spans = new SpanAllocator(start, start + DEVICE_HEAP_BYTES);
  }

  /** Undefined when there is no room. */
  allocate(byteLength: number): TaggedAllocation | undefined {
    const span = this.spans.take(alignUp(byteLength, ALIGNMENT) + ALIGNMENT, ALIGNMENT);
    if (!span) return undefined;
    const allocation = this.allocations.adopt(span.start, byteLength, AllocationKind.global, MALLOC_LABEL);
    this.heap.bytes.fill(FRESH_BYTE, span.start, span.start + byteLength);
    this.blocks.set(span.start, { allocation, span });
    return allocation;
  }

  /** False if the pointer is not that of a live block. */
  free(pointer: bigint): boolean {
    const block = this.blocks.get(Number(BigInt.asUintN(32, pointer)));
    if (block?.allocation.address !== pointer) return false;
    this.blocks.delete(block.span.start);
    this.allocations.free(block.allocation);
    this.spans.give(block.span);
    return true;
  }
}
