// The access that is being checked for races. These hold from `beginAccess` until its operation has run.

import {
  Access,
  AGENT_COUNT,
  Agent,
  CELL_PC_SHIFT,
  Cell,
  CopyBulkImmediate,
  LoadMemoryImmediate,
  Opcode,
  Operation,
  Ordering,
  Scope,
  Space,
  Table,
} from "../../generated/abi";
import { immediate, pcOf, source } from "../operands";
import { laneOf } from "../planes";
import { worker } from "../worker";
import { siteOf } from "./state";

export let operation: Operation = Operation.at(0);
export let space: Space = Space.global;
export let access: Access = Access.read;
export let table: Table = Table.reads;
// What its cells hold.
export let warpNumber: u32 = 0;
export let time: u32 = 0;
export let what: u32 = 0;
/** Accesses in its own table before this time can race with nothing any more. */
export let expiry: u32 = 0;
/** Nothing can ever be ordered after an access before this time, so one is as good as many. */
export let settledTime: u32 = 0;

/** A load, a store or an atomic operation. */
export function isPlainAccess(subject: Operation): bool {
  const opcode: u32 = subject.opcode;
  return opcode === Opcode.loadMemory || opcode === Opcode.storeMemory || opcode === Opcode.updateMemory;
}

/** An atomic operation that states none is relaxed. */
export function orderingOf(subject: Operation, kind: Access): Ordering {
  if (isPlainAccess(subject)) return immediate(subject, LoadMemoryImmediate.ordering);
  return kind === Access.atomic ? Ordering.relaxed : Ordering.weak;
}

export function scopeOf(subject: Operation): Scope {
  return isPlainAccess(subject) ? immediate(subject, LoadMemoryImmediate.scope) : Scope.device;
}

export function operationOf(cell: Cell): Operation {
  return Operation.at(worker.launch.code + ((cell.what >> CELL_PC_SHIFT) & ~3));
}

export function isWriteTable(which: Table): bool {
  return (which & 1) !== 0;
}

/** In shared memory, what came before the block, or before its last barrier, is ordered for all who can get there. */
export function expiryOf(which: Table): u32 {
  if (space === Space.global) return 1;
  const block = worker.block.checks;
  return which >= Table.asyncReads || worker.launch.blocksPerCluster > 1 ? block.startTime : block.barrierTime;
}

export function mbarrierAgent(copy: Operation, lane: u32): u32 {
  const index = (laneOf(source(copy, 5), lane) & 0xff_ffff) >> 3;
  return Agent.firstMbarrier + (index % (AGENT_COUNT - Agent.firstMbarrier));
}

function agentFor(lane: u32): u32 {
  if (access === Access.atomic && space === Space.shared) return Agent.thread;
  switch (<u32>operation.opcode) {
    case Opcode.copyAsync:
      return access === Access.write ? Agent.copy : Agent.thread;
    case Opcode.copyBulk:
      if (immediate(operation, CopyBulkImmediate.signals)) return mbarrierAgent(operation, lane);
      return access === Access.read ? Agent.bulkRead : Agent.bulkWrite;
    case Opcode.loadTiles:
      return siteOf(operation).readsLater ? Agent.matrix : Agent.thread;
    default:
      return Agent.thread;
  }
}

export function beginAccess(by: Operation, mask: u32, where: Space, kind: Access): void {
  const checker = worker.checker;
  const warp = worker.warp.checks;
  operation = by;
  space = where;
  access = kind;
  const agent = agentFor(ctz(mask));
  table = orderingOf(by, kind) === Ordering.weak ? Table.reads : Table.strongReads;
  if (agent !== Agent.thread && kind !== Access.atomic) table = Table.asyncReads;
  if (kind !== Access.read) table += 1;
  warpNumber = warp.number;
  time = warp.time;
  what = (pcOf(by) << CELL_PC_SHIFT) | agent;
  expiry = expiryOf(table);
  settledTime = where === Space.global && !checker.hasReleases ? checker.quietTime : 0;
}
