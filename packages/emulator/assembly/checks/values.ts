// How undefined values pass through the operations that work on a whole warp, and where they matter.

import {
  ALL_LANES,
  EnterImmediate,
  LINK_WORDS,
  LoadMemoryImmediate,
  Opcode,
  Operation,
  OriginKind,
  Slot,
  TILE_LINES,
  TILES_PER_ACCESS,
  Use,
  WARP_SIZE,
} from "../../generated/abi";
import { locate } from "../addressing";
import { immediate, operandAt, source } from "../operands";
import { frameOffset } from "../paths";
import { wideLaneOf } from "../planes";
import { sizeOf, spaceOf } from "../primitives/memory";
import { FIRST_DATA_SOURCE } from "../transfer";
import { worker } from "../worker";
import { isPlainAccess } from "./access";
import {
  copySlot,
  defineDestinations,
  destinationSlot,
  firstOrigin,
  makeOrigin,
  originOf,
  reportUse,
  reserveSlots,
  runningSlots,
  slotAt,
  slotOf,
  slotsOfFrame,
  sourceSlot,
  spoilDestinations,
  undefinedLanes,
} from "./slots";
import { followProduct, followTranspose } from "./tiles";

/** The first of a shuffle's sources that choose the lane to read. */
const SHUFFLE_LANE_SOURCE: u32 = 2;

export function checkGuard(operation: Operation, mask: u32): void {
  const slot = slotOf(operation.guard);
  for (let lanes = slot.lanes & mask; lanes !== 0; lanes &= lanes - 1) {
    reportUse(operation, ctz(lanes), Use.guard, originOf(slot, ctz(lanes)));
  }
  // One finding is enough for all that this predicate decides.
  slot.lanes &= ~mask;
}

/** Gives the lanes that it has reported. */
function checkSources(operation: Operation, count: u32, mask: u32, use: Use): u32 {
  let reported: u32 = 0;
  for (let lanes = undefinedLanes(operation, 0, count) & mask; lanes !== 0; lanes &= lanes - 1) {
    if (reportUse(operation, ctz(lanes), use, firstOrigin(operation, 0, ctz(lanes)))) reported |= 1 << ctz(lanes);
  }
  return reported;
}

/** An undefined address is likely to fault. The fault would only hide its cause, so such lanes are left out. */
function withoutFaults(operation: Operation, mask: u32, reported: u32): u32 {
  let sound = mask;
  for (let lanes = isPlainAccess(operation) ? reported : 0; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const offset = <i64>(<i32>immediate(operation, LoadMemoryImmediate.offset));
    const address = wideLaneOf(source(operation, 0), source(operation, 1), lane) + offset;
    const size = sizeOf(operation);
    if (<u32>address % size !== 0 || !locate(spaceOf(operation), address, size, lane)) sound &= ~(1 << lane);
  }
  return sound;
}

/** The lanes that give an address. */
function addressingLanes(operation: Operation, mask: u32): u32 {
  let tiles: u32 = TILES_PER_ACCESS;
  if (operation.opcode === Opcode.loadTiles) tiles = operation.destinationCount;
  if (operation.opcode === Opcode.storeTiles) tiles = operation.sourceCount - FIRST_DATA_SOURCE;
  return mask & (ALL_LANES >> (WARP_SIZE - tiles * TILE_LINES));
}

function unsetRegisters(operation: Operation, mask: u32): void {
  const frameSlots = runningSlots();
  const origin = makeOrigin(operation, OriginKind.register, 0);
  for (let index: u32 = 0; index < <u32>operation.destinationCount; index++) {
    const operand = operandAt(operation, index);
    const slot = inline.always(slotAt(operand, frameSlots, 0));
    slot.lanes |= mask;
    slot.unset |= mask;
    slot.unsetOrigin = origin | ((<u64>operand) << 32);
  }
}

function transferSlot(index: u32): Slot {
  return Slot.at(slotsOfFrame(0) + index * Slot.SIZE);
}

function sendSlots(operation: Operation, firstSource: u32, firstPlane: u32, mask: u32): void {
  for (let plane: u32 = 0; plane < firstPlane; plane++) transferSlot(plane).lanes &= ~mask;
  for (let index = firstSource; index < <u32>operation.sourceCount; index++) {
    copySlot(transferSlot(firstPlane + index - firstSource), sourceSlot(operation, index), mask);
  }
}

function receiveSlots(operation: Operation, mask: u32): void {
  for (let index: u32 = 0; index < <u32>operation.destinationCount; index++) {
    copySlot(destinationSlot(operation, index), transferSlot(index), mask);
  }
}

/** A lane's results are defined unless one of its sources from `first` on is not. */
function mixSources(operation: Operation, first: u32, mask: u32): void {
  if (operation.destinationCount === 0) return;
  const spoilt = undefinedLanes(operation, first, operation.sourceCount) & mask;
  defineDestinations(operation, mask & ~spoilt);
  for (let lanes = spoilt; lanes !== 0; lanes &= lanes - 1) {
    spoilDestinations(operation, ctz(lanes), firstOrigin(operation, first, ctz(lanes)));
  }
}

/** How many of an operation's first sources say where in memory it goes. */
export function addressSources(operation: Operation): u32 {
  switch (<u32>operation.opcode) {
    case Opcode.loadMemory:
    case Opcode.storeMemory:
    case Opcode.updateMemory:
    case Opcode.updateMbarrier:
    case Opcode.testMbarrier:
    case Opcode.loadTiles:
    case Opcode.storeTiles:
      return 2;
    case Opcode.accessSurface:
      return 4;
    case Opcode.copyAsync:
    case Opcode.copyBulk:
      return operation.sourceCount;
    default:
      return 0;
  }
}

/**
 * Before the operation runs; what it then reads from memory or from other lanes may spoil its results.
 * Gives the lanes that are to run it.
 */
export function followOperation(operation: Operation, mask: u32): u32 {
  const addresses = addressSources(operation);
  if (addresses === 0) {
    followRegisters(operation, mask);
    return mask;
  }
  const reported = checkSources(operation, addresses, addressingLanes(operation, mask), Use.address);
  defineDestinations(operation, mask);
  return reported ? withoutFaults(operation, mask, reported) : mask;
}

function followRegisters(operation: Operation, mask: u32): void {
  switch (<u32>operation.opcode) {
    case Opcode.unset:
      unsetRegisters(operation, mask);
      break;
    case Opcode.branchIndexed:
      checkSources(operation, 1, mask, Use.target);
      break;
    case Opcode.call:
      sendSlots(operation, 0, LINK_WORDS, mask);
      break;
    case Opcode.callIndirect:
      checkSources(operation, 1, mask, Use.target);
      sendSlots(operation, 1, LINK_WORDS, mask);
      break;
    case Opcode.leave:
      sendSlots(operation, LINK_WORDS, 0, mask);
      break;
    case Opcode.enter:
      reserveSlots(frameOffset() + immediate(operation, EnterImmediate.frameBytes));
      receiveSlots(operation, mask);
      break;
    case Opcode.receive:
      receiveSlots(operation, mask);
      break;
    case Opcode.barrierVotes: {
      const vote = worker.block.checks.lastVote;
      defineDestinations(operation, mask);
      for (let lanes = vote ? mask : 0; lanes !== 0; lanes &= lanes - 1) spoilDestinations(operation, ctz(lanes), vote);
      break;
    }
    case Opcode.transposeTile:
      followTranspose(operation, mask);
      break;
    case Opcode.multiplyTiles:
    case Opcode.multiplyDoubleTiles:
      followProduct(operation, mask);
      break;
    case Opcode.shuffle:
      // The value that a lane offers counts only for the lanes that read it, once they have met.
      mixSources(operation, SHUFFLE_LANE_SOURCE, mask);
      break;
    default:
      mixSources(operation, 0, mask);
  }
}
