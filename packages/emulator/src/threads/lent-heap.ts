import { Heap, paddedSize } from "../runtime/heap.ts";
import { type Span, SpanAllocator } from "../runtime/span-allocator.ts";

/** A worker's view of a context's memory. The launching thread owns the allocator, and lends it spans to carve up. */
export class LentHeap extends Heap {
  private readonly lent: SpanAllocator;

  constructor(
    memory: WebAssembly.Memory,
    { start, byteLength }: Span,
    /** Gives the address of that many more bytes. */
    private readonly borrow: (byteLength: number) => number,
  ) {
    super(memory);
    this.lent = new SpanAllocator(start, start + byteLength);
  }

  override allocate(byteLength: number): Span {
    const padded = paddedSize(byteLength);
    const span = this.lent.take(padded, 1) ?? { start: this.borrow(padded), byteLength: padded };
    this.catchUp(span.start + padded);
    return span;
  }

  override free(span: Span): void {
    this.lent.give(span);
  }

  /** A thread hears late that another has grown the memory, unless it grows it too. */
  catchUp(byteLength: number): void {
    if (byteLength > this.bytes.length) this.growBy(0);
  }
}
