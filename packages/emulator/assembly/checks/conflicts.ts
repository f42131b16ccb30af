// Whether the access in progress races with one that is remembered.

import {
  Access,
  CELL_CHANGED,
  Cell,
  MAX_SUSPECTS,
  Opcode,
  Operation,
  Ordering,
  Scope,
  SECTOR_BYTES,
  Space,
  Suspect,
  Table,
  WARP_NUMBER_SHIFT,
} from "../../generated/abi";
import { source } from "../operands";
import { laneOf } from "../planes";
import { FIRST_DATA_SOURCE } from "../transfer";
import { worker } from "../worker";
import {
  access,
  expiryOf,
  isWriteTable,
  operation,
  operationOf,
  orderingOf,
  scopeOf,
  space,
  table,
  warpNumber,
  what,
} from "./access";
import { branchOf, cellAt, entriesOf, entryCount, isConcurrent, isSplit, ownersIn, WORD_BYTES } from "./cells";
import { hasObserved, reportRace } from "./checker";
import { agentOf, isPast, unorderedLanes } from "./order";

export function isStrongTable(which: Table): bool {
  return which === Table.strongReads || which === Table.strongWrites;
}

/** Volatile accesses let the lanes of a warp work together only while the warp moves in lockstep. */
export function mayRaceInWarp(ordering: Ordering): bool {
  return ordering === Ordering.volatile && space === Space.shared && !worker.launch.lockstep;
}

function accessOf(entry: Cell, which: Table): Access {
  if (!isWriteTable(which)) return Access.read;
  return which === Table.strongWrites && operationOf(entry).opcode !== Opcode.storeMemory
    ? Access.atomic
    : Access.write;
}

/** Two strong accesses do not race if each one's scope covers the other's thread. */
function isExempt(entry: Cell, which: Table): bool {
  if (!isStrongTable(which) || !isStrongTable(table)) return false;
  const earlier = operationOf(entry);
  if (entry.warp === warpNumber) {
    return !mayRaceInWarp(orderingOf(earlier, Access.atomic)) && !mayRaceInWarp(orderingOf(operation, access));
  }
  const scope = min(scopeOf(earlier), scopeOf(operation));
  const blocks = scope === Scope.block ? 1 : worker.launch.blocksPerCluster;
  return (
    scope >= Scope.device || (entry.warp >> WARP_NUMBER_SHIFT) / blocks === (warpNumber >> WARP_NUMBER_SHIFT) / blocks
  );
}

function bytesAt(flat: u32, size: u32): u32 {
  return load<u32>(flat) & (u32.MAX_VALUE >> (32 - 8 * size));
}

/** The bytes that a lane of a plain store puts at `flat`, which lie within one word. */
export function storedBytes(lane: u32, flat: u32, size: u32): u32 {
  const offset = flat - laneOf(worker.addresses, lane);
  const word = laneOf(source(operation, FIRST_DATA_SOURCE + offset / WORD_BYTES), lane);
  return (word >> (8 * (offset % WORD_BYTES))) & (u32.MAX_VALUE >> (32 - 8 * size));
}

export function changesMemory(lane: u32, flat: u32, size: u32): bool {
  return storedBytes(lane, flat, size) !== bytesAt(flat, size);
}

/** What a copy or a matrix store writes is known only afterwards. */
function suspect(entry: Cell, earlierLane: u32, lane: u32, flat: u32, size: u32): void {
  const checker = worker.checker;
  if (checker.suspectCount === MAX_SUSPECTS) return;
  const record = Suspect.at(checker.suspects + checker.suspectCount * Suspect.SIZE);
  checker.suspectCount += 1;
  v128.store(record.earlier, v128.load(entry.address));
  record.earlierLane = earlierLane;
  record.lane = lane;
  record.flat = flat;
  record.size = size;
  record.space = space;
  record.before = bytesAt(flat, size);
}

export function judgeSuspects(after: Operation): void {
  const checker = worker.checker;
  for (let index: u32 = 0; index < checker.suspectCount; index++) {
    const record = Suspect.at(checker.suspects + index * Suspect.SIZE);
    if (record.before === bytesAt(record.flat, record.size)) continue;
    const earlier = Cell.at(record.earlier);
    reportRace(after, record.lane, record.space, record.flat, earlier, record.earlierLane, Access.write, Access.write);
  }
  checker.suspectCount = 0;
}

function judge(entry: Cell, which: Table, owners: u32, mask: u32, flat: u32, size: u32): void {
  const earlierAccess = accessOf(entry, which);
  const mayAgree = access === Access.write && earlierAccess === Access.write && !(entry.what & CELL_CHANGED);
  const mayBeObserved = which === Table.strongWrites && !isStrongTable(table) && worker.block.checks.hasClocks !== 0;
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const rivals = unorderedLanes(entry, owners, lane);
    if (rivals === 0 || (mayBeObserved && hasObserved(lane, flat))) continue;
    if (mayAgree && operation.opcode !== Opcode.storeMemory) {
      // The lanes of one matrix store all write at once, so memory does not hold the earlier lane's value yet.
      const isSameStore = isConcurrent(entry) && entry.what === what && !agentOf(entry);
      if (!isSameStore) suspect(entry, ctz(rivals), lane, flat, size);
    } else if (!mayAgree || changesMemory(lane, flat, size)) {
      reportRace(operation, lane, space, flat, entry, ctz(rivals), earlierAccess, access);
    }
  }
}

function mayRace(entry: Cell, which: Table): bool {
  return entry.time >= expiryOf(which) && !inline.always(isPast(entry)) && !isExempt(entry, which);
}

function searchCell(cell: Cell, which: Table, lanes: u32, flat: u32, size: u32): void {
  for (let index: u32 = 0; index < entryCount(cell); index++) {
    const entry = cellAt(entriesOf(cell), index);
    const isOwn = entry.warp === warpNumber && entry.lanes === lanes && popcnt(lanes) === 1 && !agentOf(entry);
    if (!isOwn && mayRace(entry, which)) judge(entry, which, entry.lanes, lanes, flat, size);
  }
}

/** Reports the races of lanes that all touch the same bytes of one word. */
export function searchWord(sector: Cell, which: Table, lanes: u32, flat: u32, size: u32): void {
  if (isSplit(sector)) {
    const word = cellAt(branchOf(sector).cells, (flat % SECTOR_BYTES) / WORD_BYTES);
    if (!isSplit(word)) searchCell(word, which, lanes, flat, size);
    else
      for (let at = flat; at < flat + size; at++)
        searchCell(cellAt(branchOf(word).cells, at % WORD_BYTES), which, lanes, at, 1);
    return;
  }
  for (let index: u32 = 0; index < entryCount(sector); index++) {
    const entry = cellAt(entriesOf(sector), index);
    if (!mayRace(entry, which)) continue;
    const step = min(size, SECTOR_BYTES / popcnt(entry.lanes));
    for (let at = flat; at < flat + size; at += step) {
      const length = min(step, flat + size - at);
      judge(entry, which, ownersIn(entry.lanes, at % SECTOR_BYTES, length), lanes, at, length);
    }
  }
}

/** Whether lanes that share a sector are seen at a glance to race with nothing in it. */
export function isSectorClear(sector: Cell, which: Table, lanes: u32): bool {
  if (isSplit(sector)) return false;
  for (let index: u32 = 0; index < entryCount(sector); index++) {
    const entry = cellAt(entriesOf(sector), index);
    const isOwn = entry.warp === warpNumber && entry.lanes === lanes && !agentOf(entry);
    if (isOwn || !mayRace(entry, which)) continue;
    if (popcnt(lanes) > 1 || unorderedLanes(entry, entry.lanes, ctz(lanes)) !== 0) return false;
  }
  return true;
}
