// How each generation serves one warp's access to memory. docs/profiler.md states the rules and their sources.
// The profiler runs these for every access of a launch, so they allocate nothing.

import { type CoalescingRule, type DeviceModel, WARP_SIZE } from "./device-models.ts";
import { lowestLane } from "./lanes.ts";

export interface WarpAccess {
  readonly lanes: number;
  /** For each of those lanes. Each is aligned, except in a bulk copy, whose `size` is more than 32. */
  readonly addresses: Uint32Array;
  /** The bytes that each lane moves. */
  readonly size: number;
  readonly kind: "read" | "write" | "atomic";
  /** The instruction asks not to be cached in L1. */
  readonly bypassesL1: boolean;
}

export type TransactionVisitor = (address: number, byteLength: number, lanes: number) => void;

/** One pass over the banks. A replay is one that a conflict made necessary. */
export type PassVisitor = (lanes: number, isReplay: boolean) => void;

const HALF_WARP = WARP_SIZE / 2;
const SECTOR_BYTES = 32;
const LINE_BYTES = 128;
const BANK_BYTES = 4;

/** The mask of `count` lanes from `first` on. */
function laneRange(first: number, count: number): number {
  return (-1 >>> (WARP_SIZE - count)) << first;
}

/** A copy may read only the start of a word. */
function wordBytes(size: number): number {
  return 1 << (32 - Math.clz32(size - 1));
}

/** Those of `lanes` whose address lies in the same aligned `bytes` as `address`. */
function lanesNear(addresses: Uint32Array, lanes: number, address: number, bytes: number): number {
  let near = 0;
  for (let rest = lanes; rest !== 0; rest &= rest - 1) {
    if (((addresses[lowestLane(rest)] ^ address) & -bytes) === 0) near |= rest & -rest;
  }
  return near;
}

/** One transaction for each aligned piece that the lanes touch. */
function servePieces(addresses: Uint32Array, lanes: number, bytes: number, visit: TransactionVisitor): void {
  for (let waiting = lanes; waiting !== 0; ) {
    const start = (addresses[lowestLane(waiting)] & -bytes) >>> 0;
    const served = lanesNear(addresses, waiting, start, bytes);
    visit(start, bytes, served >>> 0);
    waiting &= ~served;
  }
}

/** Lane k of the half-warp touches word k of an aligned segment, or else each lane costs a transaction. */
function serveInOrder({ addresses, size }: WarpAccess, lanes: number, visit: TransactionVisitor): void {
  const word = wordBytes(size);
  const segmentBytes = HALF_WARP * word;
  const start = (addresses[lowestLane(lanes)] & -segmentBytes) >>> 0;
  let isOrdered = word >= 4;
  for (let rest = lanes; rest !== 0 && isOrdered; rest &= rest - 1) {
    const lane = lowestLane(rest);
    isOrdered = addresses[lane] === start + (lane % HALF_WARP) * word;
  }
  if (isOrdered) {
    const bytes = Math.min(segmentBytes, LINE_BYTES);
    for (let at = start; at < start + segmentBytes; at += bytes) {
      visit(at, bytes, lanesNear(addresses, lanes, at, bytes) >>> 0);
    }
    return;
  }
  for (let rest = lanes; rest !== 0; rest &= rest - 1) servePieces(addresses, rest & -rest, SECTOR_BYTES, visit);
}

/** One transaction for each segment, halved for as long as only one half is used. */
function serveSegments({ addresses, size }: WarpAccess, lanes: number, visit: TransactionVisitor): void {
  for (let waiting = lanes; waiting !== 0; ) {
    const address = addresses[lowestLane(waiting)];
    let bytes = Math.min(SECTOR_BYTES * wordBytes(size), LINE_BYTES);
    const served = lanesNear(addresses, waiting, address, bytes);
    while (bytes > SECTOR_BYTES && lanesNear(addresses, served, address, bytes / 2) === served) bytes /= 2;
    visit((address & -bytes) >>> 0, bytes, served >>> 0);
    waiting &= ~served;
  }
}

/** A bulk copy is a range for each lane, which no generation's rule covers. */
function serveRange({ addresses, size }: WarpAccess, lane: number, visit: TransactionVisitor): void {
  const address = addresses[lane];
  const first = address - (address % SECTOR_BYTES);
  for (let at = first; at < address + size; at += SECTOR_BYTES) visit(at, SECTOR_BYTES, (1 << lane) >>> 0);
}

/** How many lanes fill a line: a warp, a half or a quarter of one. */
function lanesPerLine(size: number): number {
  return Math.min(WARP_SIZE, LINE_BYTES / wordBytes(size));
}

function lanesPerRequest(rule: CoalescingRule, size: number): number {
  if (rule === "sector") return WARP_SIZE;
  return rule === "cache-line" ? lanesPerLine(size) : HALF_WARP;
}

/** Visits the transactions that serve an access to global memory. */
export function coalesce({ coalescing: rule }: DeviceModel, access: WarpAccess, visit: TransactionVisitor): void {
  const isBulk = access.size > SECTOR_BYTES;
  const width = isBulk ? 1 : lanesPerRequest(rule, access.size);
  const pieceBytes = rule === "cache-line" && !access.bypassesL1 ? LINE_BYTES : SECTOR_BYTES;
  for (let first = 0; first < WARP_SIZE; first += width) {
    const lanes = access.lanes & laneRange(first, width);
    if (lanes === 0) continue;
    if (isBulk) serveRange(access, first, visit);
    else if (rule === "ordered-half-warp") serveInOrder(access, lanes, visit);
    else if (rule === "segmented-half-warp") serveSegments(access, lanes, visit);
    else servePieces(access.addresses, lanes, pieceBytes, visit);
  }
}

export function bankOf({ sharedBanks }: DeviceModel, address: number): number {
  return (address >>> 2) & (sharedBanks - 1);
}

/** The word that each bank serves in the pass being put together. */
const wordInBank = new Uint32Array(WARP_SIZE);

/**
 * The waiting lanes that one pass serves. Each bank gives one word, to the lowest lane that wants one of its words.
 * Others that want the same word get it too, if it lies in one of `sharingBanks`.
 */
function nextPass(model: DeviceModel, addresses: Uint32Array, waiting: number, sharingBanks: number): number {
  let busy = 0;
  let served = 0;
  for (let rest = waiting; rest !== 0; rest &= rest - 1) {
    const address = addresses[lowestLane(rest)];
    const bank = bankOf(model, address);
    if ((busy & (1 << bank)) === 0) {
      busy |= 1 << bank;
      wordInBank[bank] = address >>> 2;
      served |= rest & -rest;
    } else if (sharingBanks & (1 << bank) && wordInBank[bank] === address >>> 2) {
      served |= rest & -rest;
    }
  }
  return served;
}

/** Wider accesses are aligned, so their lanes conflict exactly where their first words do. */
function serveBanks(model: DeviceModel, { addresses, kind }: WarpAccess, lanes: number, visit: PassVisitor): void {
  for (let waiting = lanes; waiting !== 0; ) {
    const broadcastBank = 1 << bankOf(model, addresses[lowestLane(waiting)]);
    const sharingBanks = model.sharedBanks === HALF_WARP && kind === "read" ? broadcastBank : -1;
    const served = nextPass(model, addresses, waiting, kind === "atomic" ? 0 : sharingBanks);
    visit(served >>> 0, waiting !== lanes);
    waiting &= ~served;
  }
}

/** Whether each of the lanes has the address of the lane `distance` away in its group of four, if that takes part. */
function pairsUp(addresses: Uint32Array, lanes: number, distance: 1 | 2): boolean {
  for (let rest = lanes; rest !== 0; rest &= rest - 1) {
    const lane = lowestLane(rest);
    if (lanes & (1 << (lane ^ distance)) && addresses[lane] !== addresses[lane ^ distance]) return false;
  }
  return true;
}

/** How many lanes make one request of the banks. Twice as many do for a wide load whose lanes share in pairs. */
function lanesPerBankRequest(model: DeviceModel, { addresses, lanes, size, kind }: WarpAccess): number {
  if (model.sharedBanks === HALF_WARP) return HALF_WARP;
  const width = lanesPerLine(size);
  const mayMerge = model.coalescing === "sector" && kind === "read" && width < WARP_SIZE;
  return mayMerge && (pairsUp(addresses, lanes, 1) || pairsUp(addresses, lanes, 2)) ? 2 * width : width;
}

/** Visits the passes that serve an access to shared memory. */
export function schedulePasses(model: DeviceModel, access: WarpAccess, visit: PassVisitor): void {
  const { size } = access;
  const isBulk = size > SECTOR_BYTES;
  const width = isBulk ? 1 : lanesPerBankRequest(model, access);
  const bytesPerRequest = model.sharedBanks === HALF_WARP && !isBulk ? BANK_BYTES : model.sharedBanks * BANK_BYTES;
  const addsPass = model.coalescing === "cache-line" && size === 16;
  for (let first = 0; first < WARP_SIZE; first += width) {
    const lanes = access.lanes & laneRange(first, width);
    if (lanes === 0) continue;
    for (let done = 0; done < size; done += bytesPerRequest) serveBanks(model, access, lanes, visit);
    if (addsPass) visit(0, true);
  }
}

/** The bytes of a transaction that its lanes ask for, counting once those that several share. */
export function bytesUsed({ addresses, size }: WarpAccess, start: number, byteLength: number, lanes: number): number {
  if (size > SECTOR_BYTES) {
    const address = addresses[lowestLane(lanes)];
    return Math.min(address + size, start + byteLength) - Math.max(address, start);
  }
  let bytes = 0;
  let highest = -1;
  for (let rest = lanes | 0; rest !== 0; rest &= rest - 1) {
    const address = addresses[lowestLane(rest)];
    if (address > highest || lanesNear(addresses, lanes & ~rest, address, size) === 0) bytes += size;
    highest = Math.max(highest, address);
  }
  return bytes;
}
