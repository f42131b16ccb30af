import { CudaException, invalidValue } from "@ptxkit/backend";
import {
  ALLOCATION_INDEX_BITS,
  ALLOCATION_INDEX_MASK,
  AllocationKind,
  FIRST_ALLOCATION_INDEX,
  Region,
} from "../abi/index.ts";
import type { Heap, Span } from "./heap.ts";

/** Memory that kernels can point at. */
export interface TaggedAllocation {
  /** The tag above the flat address. */
  readonly address: bigint;
  readonly tag: number;
  readonly start: number;
  readonly byteLength: number;
  readonly kind: AllocationKind;
  /** What a report calls it, where no argument names it. */
  readonly label: string | undefined;
  /** Absent for memory that is carved out of something else. */
  readonly span: Span | undefined;
  freed: boolean;
}

export interface AllocationOptions {
  readonly label?: string;
  readonly alignment?: number;
}

const FIRST_CAPACITY = 256;
/** A row rests until this many others are free, so that a stale pointer is reported for what it is. */
const RESTING_ROWS = 1024;
/** Keeps pointers below 2^63. */
const GENERATIONS = 2 ** (31 - ALLOCATION_INDEX_BITS);

/** The allocation table, which lives in Wasm memory for the interpreter to check addresses against. */
export class Allocations {
  table: Span;
  /** By index. A freed allocation stays until its row is reused. */
  private readonly rows: (TaggedAllocation | undefined)[] = new Array(FIRST_ALLOCATION_INDEX).fill(undefined);
  /** Tags of freed allocations, oldest first. */
  private readonly resting = new Set<number>();
  /** Kept, as a new iterator would step over every entry that has been deleted. */
  private readonly oldestFirst = this.resting.values();
  private capacity = FIRST_CAPACITY;

  constructor(private readonly heap: Heap) {
    this.table = this.createTable(this.capacity);
  }

  get rowCount(): number {
    return this.rows.length;
  }

  /** The contents are whatever was there. */
  allocate(byteLength: number, kind: AllocationKind, { label, alignment }: AllocationOptions = {}): TaggedAllocation {
    this.reserveRow();
    const span = this.heap.allocate(byteLength, alignment);
    return this.enter(span.start, byteLength, kind, label, span);
  }

  /** Gives a tag to memory that the caller owns. `start` is a multiple of the largest access. */
  adopt(start: number, byteLength: number, kind: AllocationKind, label: string): TaggedAllocation {
    this.reserveRow();
    return this.enter(start, byteLength, kind, label, undefined);
  }

  free(allocation: TaggedAllocation): void {
    if (allocation.freed) return;
    allocation.freed = true;
    this.heap.set(this.rowOf(allocation.tag), Region.byteLength, 0);
    this.heap.set(this.rowOf(allocation.tag), Region.kind, AllocationKind.global);
    this.resting.add(allocation.tag);
    if (allocation.span) this.heap.free(allocation.span);
  }

  /** The allocation, live or freed, that a tag names. */
  find(tag: number): TaggedAllocation | undefined {
    const allocation = this.rows[tag & ALLOCATION_INDEX_MASK];
    return allocation?.tag === tag ? allocation : undefined;
  }

  live(): TaggedAllocation[] {
    return this.rows.filter((row): row is TaggedAllocation => row !== undefined && !row.freed);
  }

  /** The live allocation that holds the byte at a flat address. */
  containing(flat: number): TaggedAllocation | undefined {
    return this.rows.find((row) => row && !row.freed && flat >= row.start && flat < row.start + row.byteLength);
  }

  /** The flat address of a range that the host wants to touch. */
  locate(address: bigint, byteLength: number): number {
    const allocation = this.find(tagOf(address));
    const start = Number(BigInt.asUintN(32, address));
    const inside =
      allocation && start >= allocation.start && start + byteLength <= allocation.start + allocation.byteLength;
    if (inside && !allocation.freed) return start;
    throw invalidValue(
      `${byteLength} bytes at 0x${address.toString(16)} are not inside one allocation of this context`,
    );
  }

  private enter(
    start: number,
    byteLength: number,
    kind: AllocationKind,
    label: string | undefined,
    span: Span | undefined,
  ): TaggedAllocation {
    const tag = this.nextTag();
    const row = this.rowOf(tag);
    this.heap.set(row, Region.tag, tag);
    this.heap.set(row, Region.start, start);
    // An image's record is the interpreter's own, so no pointer reaches any of it.
    this.heap.set(row, Region.byteLength, kind === AllocationKind.image ? 0 : byteLength);
    this.heap.set(row, Region.flat, start);
    this.heap.set(row, Region.kind, kind);
    const address = (BigInt(tag) << 32n) | BigInt(start);
    const allocation = { address, tag, start, byteLength, kind, label, span, freed: false };
    this.rows[tag & ALLOCATION_INDEX_MASK] = allocation;
    return allocation;
  }

  private get reusesRow(): boolean {
    return this.resting.size > (this.rows.length > ALLOCATION_INDEX_MASK ? 0 : RESTING_ROWS);
  }

  private nextTag(): number {
    if (!this.reusesRow) return this.rows.length;
    const oldest = this.oldestFirst.next().value as number;
    this.resting.delete(oldest);
    const generation = ((oldest >>> ALLOCATION_INDEX_BITS) + 1) % GENERATIONS;
    return (generation << ALLOCATION_INDEX_BITS) | (oldest & ALLOCATION_INDEX_MASK);
  }

  private reserveRow(): void {
    if (this.reusesRow || this.rows.length < this.capacity) return;
    if (this.rows.length > ALLOCATION_INDEX_MASK) {
      const limit = this.rows.length - FIRST_ALLOCATION_INDEX;
      throw new CudaException("CUDA_ERROR_OUT_OF_MEMORY", `an emulated context holds ${limit} allocations at most`);
    }
    const { table: old, capacity } = this;
    this.table = this.createTable(2 * capacity);
    this.capacity = 2 * capacity;
    this.heap.bytes.copyWithin(this.table.start, old.start, old.start + capacity * Region.SIZE);
    this.heap.free(old);
  }

  private createTable(capacity: number): Span {
    const table = this.heap.allocate(capacity * Region.SIZE);
    this.heap.bytes.fill(0, table.start, table.start + table.byteLength);
    return table;
  }

  private rowOf(tag: number): number {
    return this.table.start + (tag & ALLOCATION_INDEX_MASK) * Region.SIZE;
  }
}

export function tagOf(address: bigint): number {
  return Number(BigInt.asUintN(32, address >> 32n));
}
