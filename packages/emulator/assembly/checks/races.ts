// Takes a warp's access apart into sectors and words, looks for races in each, and remembers it there.

import {
  Access,
  Cell,
  MbarrierAction,
  Opcode,
  Operation,
  Ordering,
  PLANE_BYTES,
  Scope,
  SECTOR_BYTES,
  SHADOW_PAGE_BYTES,
  SHADOW_PAGE_SHIFT,
  ShadowPage,
  Space,
  TABLE_COUNT,
  Table,
  UpdateMbarrierImmediate,
} from "../../generated/abi";
import { immediate, source } from "../operands";
import { CHUNK_BYTES, hasLane, laneOf, lanesEqualTo } from "../planes";
import { storeNarrow } from "../transfer";
import { worker } from "../worker";
import {
  access,
  beginAccess,
  expiry,
  expiryOf,
  isPlainAccess,
  isWriteTable,
  operation,
  orderingOf,
  scopeOf,
  settledTime,
  space,
  table,
  time,
} from "./access";
import {
  addTo,
  branchOf,
  cellAt,
  entriesOf,
  isConcurrent,
  isSplit,
  lastEntry,
  splitSector,
  splitWord,
  WORD_BYTES,
} from "./cells";
import { changesMemory, isSectorClear, isStrongTable, mayRaceInWarp, searchWord, storedBytes } from "./conflicts";
import { lengthInPage, offsetInPage } from "./marks";
import { synchronizeOnHost } from "./order";
import { shadowPageOf, takeOnce } from "./state";

const SECTORS_PER_PAGE: u32 = SHADOW_PAGE_BYTES / SECTOR_BYTES;
const MBARRIER_SIZE: u32 = 8;

/** The tables whose accesses can race with the one in progress, a bit each. */
let conflicting: u32 = 0;
/** Whether it is a plain store, whose values are at hand. */
let isStore: bool = false;
/** The page that it last touched, its own table's cells there, and those conflicting tables that hold anything. */
let pageNumber: u32 = 0;
let page: ShadowPage = ShadowPage.at(0);
let ownCells: usize = 0;
let rivals: u32 = 0;

function findConflictingTables(): void {
  const checker = worker.checker;
  if (isStrongTable(table)) {
    const reach =
      space === Space.global ? Scope.device : worker.launch.blocksPerCluster > 1 ? Scope.cluster : Scope.block;
    if (scopeOf(operation) < reach || mayRaceInWarp(orderingOf(operation, access))) checker.looseSpaces |= 1 << space;
  }
  conflicting = (1 << Table.writes) | (1 << Table.strongWrites) | (1 << Table.asyncWrites);
  if (isWriteTable(table)) conflicting |= conflicting >> 1;
  if (isStrongTable(table) && !hasLane(checker.looseSpaces, space)) {
    conflicting &= ~((1 << Table.strongReads) | (1 << Table.strongWrites));
  }
}

export function enterPage(flat: u32): void {
  pageNumber = flat >> SHADOW_PAGE_SHIFT;
  page = shadowPageOf(flat);
  ownCells = takeOnce(page.cells + 4 * table, SECTORS_PER_PAGE * Cell.SIZE);
  store<u32>(page.latest + 4 * table, max(time, laneOf(page.latest, table)));
  rivals = 0;
  for (let tables = conflicting; tables !== 0; tables &= tables - 1) {
    const latest = laneOf(page.latest, ctz(tables));
    if (latest && latest >= expiryOf(ctz(tables))) rivals |= 1 << ctz(tables);
  }
}

function sectorIn(cells: usize, flat: u32): Cell {
  return inline.always(cellAt(cells, inline.always(offsetInPage(flat)) / SECTOR_BYTES));
}

export function searchRivals(lanes: u32, flat: u32, size: u32): void {
  for (let tables = rivals; tables !== 0; tables &= tables - 1) {
    const which: Table = ctz(tables);
    const sector = sectorIn(laneOf(page.cells, which), flat);
    if (sector.time && sector.time >= expiryOf(which)) searchWord(sector, which, lanes, flat, size);
  }
}

function partOf(cell: Cell, index: u32): Cell {
  branchOf(cell).latest = max(cell.time, time);
  return inline.always(cellAt(branchOf(cell).cells, index));
}

function isSettled(cell: Cell): bool {
  return cell.time !== 0 && Cell.at(entriesOf(cell)).time < settledTime;
}

/** Lanes that all touch the same bytes of one word. A store comes a lane at a time. */
export function touchWord(lanes: u32, flat: u32, size: u32): void {
  if (flat >> SHADOW_PAGE_SHIFT !== pageNumber) enterPage(flat);
  if (rivals) searchRivals(lanes, flat, size);

  const changes = isStore && changesMemory(ctz(lanes), flat, size);
  // The store would do this in a moment. Done now, it lets the next lane compare its value with this one's.
  if (changes) storeNarrow(flat, size, storedBytes(ctz(lanes), flat, size));

  const sector = inline.always(sectorIn(ownCells, flat));
  if (!inline.always(isSplit(sector))) {
    if (isSettled(sector)) return;
    splitSector(sector);
  }
  const word = inline.always(partOf(sector, (flat % SECTOR_BYTES) / WORD_BYTES));
  if (!inline.always(isSplit(word))) {
    if (size === WORD_BYTES) {
      inline.always(addTo(word, lanes, false, changes));
      return;
    }
    splitWord(word);
  }
  for (let at = flat; at < flat + size; at++) addTo(partOf(word, at % WORD_BYTES), lanes, false, changes);
}

function touchWords(lanes: u32, start: u32, size: u32): void {
  const end = start + size;
  for (let flat = start; flat < end; ) {
    const length = min(end - flat, WORD_BYTES - (flat % WORD_BYTES));
    touchWord(lanes, flat, length);
    flat += length;
  }
}

/** Lanes that share out a sector among them. False if it has to be taken a word at a time. */
function touchSector(lanes: u32, flat: u32): bool {
  if (flat >> SHADOW_PAGE_SHIFT !== pageNumber) enterPage(flat);
  const own = inline.always(sectorIn(ownCells, flat));
  if (inline.always(isSplit(own))) return false;
  // Which words a second store changes matters to the rule for stores of the same value.
  if (isStore && own.time >= expiry && isConcurrent(lastEntry(own))) return false;
  for (let tables = rivals; tables !== 0; tables &= tables - 1) {
    const which: Table = ctz(tables);
    const sector = inline.always(sectorIn(laneOf(page.cells, which), flat));
    if (sector.time && sector.time >= expiryOf(which) && !isSectorClear(sector, which, lanes)) return false;
  }
  addTo(own, lanes, true, false);
  return true;
}

/** One lane's access of a sector or more. */
function touchRange(lanes: u32, start: u32, size: u32): void {
  const end = start + size;
  for (let flat = start; flat < end; ) {
    const length = min(end - flat, SECTOR_BYTES - (flat % SECTOR_BYTES));
    if (length < SECTOR_BYTES || isStore || !touchSector(lanes, flat)) touchWords(lanes, flat, length);
    flat += length;
  }
}

/** The lanes of `mask` whose address is `step` past that of the lane before, which is in the mask too. */
function lanesFollowing(flats: usize, step: u32, mask: u32): u32 {
  const steps = i32x4.splat(step);
  let lanes: u32 = 0;
  for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
    const follows = i32x4.eq(i32x4.sub(v128.load(flats + at), v128.load(flats + at - 4)), steps);
    lanes |= (<u32>i32x4.bitmask(follows)) << (at >> 2);
  }
  return lanes & mask & (mask << 1);
}

function mayCollide(mask: u32, flats: usize): bool {
  let highest: u32 = 0;
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const flat = laneOf(flats, ctz(lanes));
    if (flat <= highest) return true;
    highest = flat;
  }
  return false;
}

/** `lane` and the lanes of `followers` that come straight after it. */
function runFrom(lane: u32, followers: u32): u32 {
  const run = followers | (1 << lane);
  return run & ~(run + (1 << lane)) & (u32.MAX_VALUE << lane);
}

function touchLanes(mask: u32, flats: usize, size: u32): void {
  const isRegular = size < SECTOR_BYTES && popcnt(size) === 1;
  let adjacent = isRegular ? lanesFollowing(flats, size, mask) : 0;
  const isOneRun = (mask & ~adjacent & (mask - 1)) === 0;
  if (isStore && !isOneRun && mayCollide(mask, flats)) adjacent = 0;
  const repeated = isOneRun || (conflicting >> table) & 1 ? 0 : lanesFollowing(flats, 0, mask);
  const sectorLanes = adjacent ? u32.MAX_VALUE >> (32 - SECTOR_BYTES / size) : 0;

  for (let rest = mask; rest !== 0; ) {
    const lane = ctz(rest);
    const flat = laneOf(flats, lane);
    if (
      adjacent &&
      flat % SECTOR_BYTES === 0 &&
      ((inline.always(runFrom(lane, adjacent)) >> lane) & sectorLanes) === sectorLanes
    ) {
      if (inline.always(touchSector(sectorLanes << lane, flat))) {
        rest &= ~(sectorLanes << lane);
        continue;
      }
    }
    const lanes = inline.always(runFrom(lane, isStore ? 0 : repeated));
    if (size === WORD_BYTES && flat % WORD_BYTES === 0) touchWord(lanes, flat, size);
    else if (size < SECTOR_BYTES || popcnt(lanes) > 1) touchWords(lanes, flat, size);
    else touchRange(lanes, flat, size);
    rest &= ~lanes;
  }
}

/** Hands the host those lanes whose strong access may publish or acquire something. */
function orderThroughWords(mask: u32, flats: usize): void {
  const publishes =
    access !== Access.read &&
    (orderingOf(operation, access) >= Ordering.release || worker.block.checks.hasFenced !== 0);
  if (!publishes && space === Space.global && !worker.checker.hasReleases) return;
  for (let rest = mask; rest !== 0; ) {
    const flat = laneOf(flats, ctz(rest));
    const target = shadowPageOf(flat);
    if (publishes) target.hasReleases = 1;
    if (publishes && space === Space.global) worker.checker.hasReleases = 1;
    const lanes = target.hasReleases ? lanesEqualTo(flats, flat) & rest : 1 << ctz(rest);
    if (target.hasReleases) synchronizeOnHost(operation, lanes, space, flat);
    rest &= ~lanes;
  }
}

/** An mbarrier's own word is checked only for use before its initialisation is ordered. */
function useMbarrier(by: Operation, mask: u32, flats: usize): void {
  const isTest = by.opcode === Opcode.testMbarrier;
  for (let rest = mask; rest !== 0; ) {
    const flat = laneOf(flats, ctz(rest));
    let lanes = lanesEqualTo(flats, flat) & rest;
    rest &= ~lanes;
    enterPage(flat);
    searchRivals(lanes, flat, WORD_BYTES);
    for (let tested = isTest ? lanes : 0; tested !== 0; tested &= tested - 1) {
      const isPending = ((load<u32>(flat, 4) >> 31) ^ laneOf(source(by, 2), ctz(tested)) ^ 1) & 1;
      lanes &= ~(isPending << ctz(tested));
    }
    if (lanes) synchronizeOnHost(by, lanes, Space.shared, flat);
  }
}

function isMbarrierAccess(by: Operation, size: u32): bool {
  const opcode: u32 = by.opcode;
  return (
    opcode === Opcode.updateMbarrier ||
    opcode === Opcode.testMbarrier ||
    (opcode === Opcode.copyBulk && size === MBARRIER_SIZE)
  );
}

export function checkRaces(by: Operation, mask: u32, where: Space, flats: usize, size: u32, kind: Access): void {
  pageNumber = 0;
  isStore = by.opcode === Opcode.storeMemory;
  if (isMbarrierAccess(by, size)) {
    const isUpdate = by.opcode === Opcode.updateMbarrier;
    const initializes = isUpdate && immediate(by, UpdateMbarrierImmediate.action) === MbarrierAction.initialize;
    beginAccess(by, mask, where, initializes ? Access.write : Access.read);
    conflicting = 1 << Table.writes;
    if (initializes) touchLanes(mask, flats, size);
    useMbarrier(by, mask, flats);
    return;
  }
  beginAccess(by, mask, where, kind);
  findConflictingTables();
  touchLanes(mask, flats, size);
  if (isStrongTable(table) && isPlainAccess(by)) orderThroughWords(mask, flats);
}

/** Memory from `malloc` has no past. */
export function forgetAccesses(start: u32, length: u32): void {
  const end = start + length;
  for (let flat = start; flat < end; flat += lengthInPage(flat, end)) {
    const sectors = ((flat % SECTOR_BYTES) + lengthInPage(flat, end) - 1) / SECTOR_BYTES + 1;
    for (let which: u32 = 0; which < TABLE_COUNT; which++) {
      const cells = laneOf(shadowPageOf(flat).cells, which);
      if (cells) memory.fill(sectorIn(cells, flat).address, 0, sectors * Cell.SIZE);
    }
  }
}
