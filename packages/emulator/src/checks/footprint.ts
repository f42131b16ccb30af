// The bytes of global memory that a finished launch has touched, read off its tables of accesses.

import { lowestLane } from "@ptxkit/backend";
import {
  Access,
  AllocationKind,
  Branch,
  Cell,
  Checker,
  DIRECTORY_ENTRIES,
  SECTOR_BYTES,
  SHADOW_PAGE_BYTES,
  ShadowPage,
  TABLE_COUNT,
  Table,
} from "../abi/index.ts";
import type { Place } from "../reports/places.ts";
import type { TaggedAllocation } from "../runtime/allocations.ts";
import type { Heap } from "../runtime/heap.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import { DecodedOperation } from "./operations.ts";
import { pcOfCell } from "./reporter.ts";
import { placeInWarp } from "./whereabouts.ts";

/** Bytes of one allocation, by flat address, that were touched in one way. */
export interface Extent {
  readonly start: number;
  end: number;
  /** Where a kernel touched the first of them. */
  readonly place?: Place;
}

export interface Touched {
  readonly access: Access;
  readonly isStrong: boolean;
  /** Ascending. */
  readonly extents: readonly Extent[];
}

export type Footprint = ReadonlyMap<TaggedAllocation, readonly Touched[]>;

type Visit = (start: number, byteLength: number, entry: number) => void;

const WORD_BYTES = 4;
/** Beyond this many extents of one buffer, their places are no longer kept apart. */
const PLACED_EXTENTS = 4096;

function visitCell(heap: Heap, cell: number, start: number, width: number, visit: Visit): void {
  const cells = heap.get(cell, Branch.cells);
  if (heap.get(cell, Cell.lanes) !== 0) {
    visit(start, width, cell);
  } else if (heap.get(cell, Branch.count) !== 0) {
    visit(start, width, cells);
  } else if (cells !== 0) {
    const part = width === SECTOR_BYTES ? WORD_BYTES : 1;
    for (let at = 0; at < width; at += part) visitCell(heap, cells + (at / part) * Cell.SIZE, start + at, part, visit);
  }
}

function visitTable(
  heap: Heap,
  checker: number,
  table: Table,
  { start, byteLength }: TaggedAllocation,
  visit: Visit,
): void {
  const end = start + byteLength;
  for (let number = Math.floor(start / SHADOW_PAGE_BYTES); number * SHADOW_PAGE_BYTES < end; number++) {
    const directory = heap.get(checker + Checker.directories, 4 * Math.floor(number / DIRECTORY_ENTRIES));
    const page = directory && heap.get(directory, 4 * (number % DIRECTORY_ENTRIES));
    const cells = page && heap.get(page + ShadowPage.cells, 4 * table);
    for (let offset = 0; cells !== 0 && offset < SHADOW_PAGE_BYTES; offset += SECTOR_BYTES) {
      visitCell(
        heap,
        cells + (offset / SECTOR_BYTES) * Cell.SIZE,
        number * SHADOW_PAGE_BYTES + offset,
        SECTOR_BYTES,
        (at, width, entry) => {
          if (at >= start && at < end) visit(at, width, entry);
        },
      );
    }
  }
}

function extentsIn(state: LaunchState, checker: number, table: Table, allocation: TaggedAllocation): Extent[] {
  const { heap } = state;
  const extents: Extent[] = [];
  let lastWhat = 0;
  visitTable(heap, checker, table, allocation, (start, byteLength, entry) => {
    const last = extents.at(-1);
    const what = heap.get(entry, Cell.what);
    const isPlaced = extents.length < PLACED_EXTENTS;
    if (last?.end === start && (what === lastWhat || !isPlaced)) {
      last.end += byteLength;
      return;
    }
    lastWhat = what;
    const { site } = DecodedOperation.atPc(state, pcOfCell(what));
    const lane = lowestLane(heap.get(entry, Cell.lanes));
    const place = isPlaced ? placeInWarp(state, site, heap.get(entry, Cell.warp), lane) : last?.place;
    extents.push({ start, end: start + byteLength, place });
  });
  return extents;
}

export function footprintOf(state: LaunchState, checker: number): Footprint {
  const footprint = new Map<TaggedAllocation, Touched[]>();
  for (const allocation of state.machine.allocations.live()) {
    const touched: Touched[] = [];
    for (let table = 0; table < TABLE_COUNT && allocation.kind !== AllocationKind.parameters; table++) {
      const extents = extentsIn(state, checker, table, allocation);
      const isStrong = table === Table.strongReads || table === Table.strongWrites;
      if (extents.length > 0) touched.push({ access: table % 2 ? Access.write : Access.read, isStrong, extents });
    }
    if (touched.length > 0) footprint.set(allocation, touched);
  }
  return footprint;
}
