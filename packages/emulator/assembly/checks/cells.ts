// Remembering accesses. A sector that lanes touch side by side takes one cell; it is split into words, and a word into
// bytes, only when an access needs that. A cell that several unordered accesses touch becomes a list.

import { Branch, CELL_CHANGED, Cell, SECTOR_BYTES, Space } from "../../generated/abi";
import { worker } from "../worker";
import { expiry, settledTime, space, time, warpNumber, what } from "./access";
import { agentOf, isPast, unorderedLanes } from "./order";
import { take } from "./state";

export const WORD_BYTES: u32 = 4;

const FIRST_CAPACITY: u32 = 2;
// Shared memory has room for every warp of a block, twice. In global memory lists could take far more than the data.
const MAX_SHARED_CAPACITY: u32 = 64;
const MAX_GLOBAL_CAPACITY: u32 = 8;

export function cellAt(cells: usize, index: u32): Cell {
  return Cell.at(cells + index * Cell.SIZE);
}

export function branchOf(cell: Cell): Branch {
  return Branch.at(cell.address);
}

export function isSplit(cell: Cell): bool {
  return cell.lanes === 0 && branchOf(cell).capacity === 0 && branchOf(cell).cells !== 0;
}

/** Where the accesses of a cell that is not split lie, and how many there are. */
export function entriesOf(cell: Cell): usize {
  return cell.lanes ? cell.address : branchOf(cell).cells;
}

export function entryCount(cell: Cell): u32 {
  return cell.lanes ? 1 : branchOf(cell).count;
}

/** The lanes of a sector's access that touch `size` bytes at `offset` in it. */
export function ownersIn(lanes: u32, offset: u32, size: u32): u32 {
  const shift = ctz(SECTOR_BYTES) - ctz(popcnt(lanes));
  const first = offset >> shift;
  const count = ((offset + size - 1) >> shift) - first + 1;
  return (u32.MAX_VALUE >> (32 - count)) << (ctz(lanes) + first);
}

function copyCell(to: Cell, from: Cell): void {
  v128.store(to.address, v128.load(from.address));
}

function sparesOf(capacity: u32): usize {
  return worker.checker.spareLists + 4 * ctz(capacity);
}

function releaseList(list: Branch): void {
  store<u32>(list.cells, load<u32>(sparesOf(list.capacity)));
  store<u32>(sparesOf(list.capacity), list.cells);
}

/** Moves the accesses of a cell into a list of this capacity. */
function growList(cell: Cell, capacity: u32): void {
  let cells = load<u32>(sparesOf(capacity));
  if (cells) store<u32>(sparesOf(capacity), load<u32>(cells));
  else cells = take(capacity * Cell.SIZE);
  const count = entryCount(cell);
  for (let index: u32 = 0; index < count; index++) copyCell(cellAt(cells, index), cellAt(entriesOf(cell), index));

  const list = branchOf(cell);
  if (cell.lanes === 0) releaseList(list);
  list.cells = cells;
  list.lanes = 0;
  list.count = <u16>count;
  list.capacity = <u16>capacity;
}

/** Room for one more access, at this time, in a cell that is not split. */
function appendTo(cell: Cell, at: u32): Cell {
  const list = branchOf(cell);
  if (cell.lanes === 0 && list.cells === 0) return cell;
  if (cell.lanes) growList(cell, FIRST_CAPACITY);
  else if (list.count === list.capacity) growList(cell, 2 * list.capacity);
  list.latest = max(list.latest, at);
  list.count += 1;
  return cellAt(list.cells, list.count - 1);
}

function appendPart(part: Cell, entry: Cell, lanes: u32): void {
  const copy = appendTo(part, entry.time);
  copyCell(copy, entry);
  copy.lanes = lanes;
}

/** Splits a word into bytes, each of which all its lanes touch. */
export function splitWord(cell: Cell): void {
  split(cell, WORD_BYTES, false);
}

export function splitSector(cell: Cell): void {
  split(cell, SECTOR_BYTES / WORD_BYTES, true);
}

function shareOut(word: Cell, entry: Cell, offset: u32): void {
  const owners = ownersIn(entry.lanes, offset, WORD_BYTES);
  if (popcnt(owners) > 1 && !isSplit(word)) splitWord(word);
  if (!isSplit(word)) {
    appendPart(word, entry, owners);
    return;
  }
  branchOf(word).latest = max(word.time, entry.time);
  for (let byte: u32 = 0; byte < WORD_BYTES; byte++) {
    appendPart(cellAt(branchOf(word).cells, byte), entry, ownersIn(entry.lanes, offset + byte, 1));
  }
}

function split(cell: Cell, partCount: u32, isSector: bool): void {
  const parts = take(partCount * Cell.SIZE);
  for (let index: u32 = 0; index < entryCount(cell); index++) {
    const entry = cellAt(entriesOf(cell), index);
    for (let part: u32 = 0; part < partCount && entry.time >= expiry; part++) {
      if (isSector) shareOut(cellAt(parts, part), entry, part * WORD_BYTES);
      else appendPart(cellAt(parts, part), entry, entry.lanes);
    }
  }
  const branch = branchOf(cell);
  if (cell.lanes === 0 && branch.cells !== 0) releaseList(branch);
  branch.cells = parts;
  branch.lanes = 0;
  branch.count = 0;
  branch.capacity = 0;
}

/** Whether an earlier access is ordered before that of `lanes`, which then stands for it in any later race. */
function isSuperseded(entry: Cell, lanes: u32, isSector: bool): bool {
  if (entry.time < expiry || inline.always(isPast(entry))) return true;
  const isOwn = entry.warp === warpNumber;
  if (isOwn && !agentOf(entry) && (isSector ? entry.lanes === lanes : (entry.lanes & ~lanes) === 0)) return true;
  if (!isOwn && !worker.block.checks.hasClocks) return false;
  return (!isSector || popcnt(lanes) === 1) && unorderedLanes(entry, entry.lanes, ctz(lanes)) === 0;
}

/** Drops from a full list what is superseded and, if it may grow no more, its middle half. */
function thinOut(list: Branch, lanes: u32, isSector: bool): void {
  let count: u32 = 0;
  for (let index: u32 = 0; index < <u32>list.count; index++) {
    const entry = cellAt(list.cells, index);
    if (!isSuperseded(entry, lanes, isSector)) copyCell(cellAt(list.cells, count++), entry);
  }
  if (count >= (space === Space.global ? MAX_GLOBAL_CAPACITY : MAX_SHARED_CAPACITY)) {
    const quarter = count / 4;
    memory.copy(cellAt(list.cells, quarter).address, cellAt(list.cells, count - quarter).address, quarter * Cell.SIZE);
    count = 2 * quarter;
  }
  list.count = <u16>count;
}

function fill(entry: Cell, lanes: u32): void {
  entry.warp = warpNumber;
  entry.lanes = lanes;
  entry.time = time;
  entry.what = what;
}

/** Whether an access is the running warp's since it last synchronised. */
export function isConcurrent(entry: Cell): bool {
  return entry.warp === warpNumber && entry.time === time;
}

/** The latest access of a cell that is neither split nor empty. */
export function lastEntry(cell: Cell): Cell {
  return cell.lanes ? cell : cellAt(branchOf(cell).cells, branchOf(cell).count - 1);
}

export function addBeside(cell: Cell, last: Cell, lanes: u32, isSector: bool): void {
  const list = branchOf(cell);
  if (isSuperseded(last, lanes, isSector)) {
    fill(last, lanes);
    list.latest = max(list.latest, time);
    return;
  }
  if (cell.lanes === 0 && list.count === list.capacity) thinOut(list, lanes, isSector);
  fill(appendTo(cell, time), lanes);
}

/** Adds the access in progress to a cell that is not split. `changes` says that it stores a new value. */
export function addTo(cell: Cell, lanes: u32, isSector: bool, changes: bool): void {
  const list = branchOf(cell);
  if (cell.time < expiry) {
    if (cell.lanes === 0 && list.cells !== 0) {
      list.count = 1;
      list.latest = time;
      inline.always(fill(Cell.at(list.cells), lanes));
    } else {
      inline.always(fill(cell, lanes));
    }
    return;
  }
  if (Cell.at(inline.always(entriesOf(cell))).time < settledTime) return;

  const last = inline.always(lastEntry(cell));
  if (inline.always(isConcurrent(last)) && ((last.what ^ what) & (CELL_CHANGED - 1)) === 0) {
    const isRepeat = isSector ? last.lanes === lanes : (lanes & ~last.lanes) === 0;
    if (isRepeat && changes) last.what = what | CELL_CHANGED;
    if (isRepeat) return;
    if (!isSector && (last.what & ~CELL_CHANGED) === what) {
      last.lanes |= lanes;
      return;
    }
  }
  addBeside(cell, last, lanes, isSector);
}
