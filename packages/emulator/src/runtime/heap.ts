import { alignUp, CudaException } from "@ptxkit/backend";
import { NARROW_SHARED_WINDOW } from "../abi/index.ts";
import { type Span, SpanAllocator } from "./span-allocator.ts";

export type { Span };

const PAGE_BYTES = 0x1_0000;
export const MAX_PAGES = 0x1_0000;

/** What lies below is left to the interpreter's constant data. */
export const HEAP_START = 4 * PAGE_BYTES;
/** The generic windows of 32-bit modules lie above. */
export const HEAP_END = NARROW_SHARED_WINDOW - PAGE_BYTES;
/** As `cuMemAlloc` aligns. */
export const HEAP_ALIGNMENT = 256;

/** Keeps something of its own for each byte of a heap. */
export interface HeapWatcher {
  freed(span: Span): void;
  moved(to: number, from: number, byteLength: number): void;
}

export function createMemory(shared: boolean): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({ initial: HEAP_START / PAGE_BYTES, maximum: MAX_PAGES, shared });
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    const message = "there is no address space for another emulated context: dispose of some, and let go of them";
    throw new CudaException("CUDA_ERROR_OUT_OF_MEMORY", message, { cause });
  }
}

/** A gap follows each span, so that a small overrun of a 32-bit pointer hits nothing. */
export function paddedSize(byteLength: number): number {
  return alignUp(byteLength, HEAP_ALIGNMENT) + HEAP_ALIGNMENT;
}

/** A context's Wasm memory and its allocator. Views go stale when it grows, so take them from here at each use. */
export class Heap {
  bytes: Uint8Array;
  words: Uint32Array;
  watcher?: HeapWatcher;
  private readonly spans = new SpanAllocator(HEAP_START, HEAP_END);

  constructor(readonly memory = createMemory(false)) {
    this.bytes = new Uint8Array(memory.buffer);
    this.words = new Uint32Array(memory.buffer);
  }

  /** The contents are whatever was there. */
  allocate(byteLength: number, alignment = HEAP_ALIGNMENT): Span {
    const span = this.spans.take(paddedSize(byteLength), Math.max(alignment, HEAP_ALIGNMENT));
    if (!span) throw outOfMemory(byteLength);
    try {
      this.growTo(span.start + span.byteLength);
    } catch (cause) {
      this.spans.give(span);
      throw outOfMemory(byteLength, cause);
    }
    return span;
  }

  free(span: Span): void {
    this.watcher?.freed(span);
    this.spans.give(span);
  }

  /** The u32 at `offset` in the record at `record`. */
  get(record: number, offset: number): number {
    return this.words[(record + offset) >>> 2];
  }

  set(record: number, offset: number, value: number): void {
    this.words[(record + offset) >>> 2] = value;
  }

  getWide(record: number, offset: number): bigint {
    return (BigInt(this.get(record, offset + 4)) << 32n) | BigInt(this.get(record, offset));
  }

  setWide(record: number, offset: number, value: bigint): void {
    this.set(record, offset, Number(BigInt.asUintN(32, value)));
    this.set(record, offset + 4, Number(BigInt.asUintN(32, value >> 32n)));
  }

  private growTo(end: number): void {
    const size = this.bytes.length;
    if (end <= size) return;
    // Growing is slow and untouched pages are free, so ask for a good deal more than is needed.
    const wanted = Math.min(Math.max(end, 1.5 * size, 16 * PAGE_BYTES), HEAP_END);
    this.growBy(Math.ceil((wanted - size) / PAGE_BYTES));
  }

  protected growBy(pages: number): void {
    this.memory.grow(pages);
    this.bytes = new Uint8Array(this.memory.buffer);
    this.words = new Uint32Array(this.memory.buffer);
  }
}

function outOfMemory(byteLength: number, cause?: unknown): CudaException {
  const capacity = `${(HEAP_END / 2 ** 30).toFixed(1)} GiB`;
  const message = `cannot allocate ${byteLength} bytes: an emulated context holds ${capacity} at most`;
  return new CudaException("CUDA_ERROR_OUT_OF_MEMORY", message, { cause });
}
