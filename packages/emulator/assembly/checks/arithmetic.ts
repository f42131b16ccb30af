// How undefined bits pass through pure operations.

import { OPERAND_IN_POOL, Operation, PLANE_BYTES, Spread, WARP_SIZE } from "../../generated/abi";
import { compute } from "../../generated/dispatch";
import { operandAt, source } from "../operands";
import { copyPlane, hasLane, laneOf, setLane, wideLaneOf } from "../planes";
import { worker } from "../worker";
import {
  ALL_BITS,
  bitsOf,
  destinationSlot,
  firstOrigin,
  originOf,
  runningSlots,
  setUndefined,
  slotAt,
  sourceSlot,
} from "./slots";
import { siteOf } from "./state";

function scratchPlane(position: u32): usize {
  return worker.checker.scratchPlanes + position * PLANE_BYTES;
}

/** Runs the operation itself on the undefined bits of its first sources, into the first scratch planes. */
function moveBits(operation: Operation, movedSources: u32, mask: u32): void {
  const checker = worker.checker;
  const standIn = checker.scratchOperation;
  const results: u32 = operation.destinationCount;
  memory.copy(standIn, operation.address, operation.byteLength);
  for (let position: u32 = 0; position < results + operation.sourceCount; position++) {
    store<u32>(standIn + 4 * position, position * PLANE_BYTES, Operation.SIZE);
  }
  for (let index: u32 = 0; index < <u32>operation.sourceCount; index++) {
    const plane = scratchPlane(results + index);
    const slot = sourceSlot(operation, index);
    if (index >= movedSources) copyPlane(plane, source(operation, index));
    else for (let lane: u32 = 0; lane < WARP_SIZE; lane++) setLane(plane, lane, bitsOf(slot, lane));
  }
  compute(operation.opcode, standIn, checker.scratchPlanes, 0, mask, 0);
}

/** A bit of `and` or `or` is defined if both are, or if one is and alone decides it. `flip` turns `or` into `and`. */
function logicBits(operation: Operation, lane: u32, flip: u32): u32 {
  const a = bitsOf(sourceSlot(operation, 0), lane);
  const b = bitsOf(sourceSlot(operation, 1), lane);
  const aLetsThrough = a | (laneOf(source(operation, 0), lane) ^ flip);
  const bLetsThrough = b | (laneOf(source(operation, 1), lane) ^ flip);
  return (a | b) & aLetsThrough & bLetsThrough;
}

/** One of an operation's operands, each of `words` words. */
function operandValue(operation: Operation, operand: u32, words: u32, lane: u32): u64 {
  const low = source(operation, operand * words);
  return words === 1 ? laneOf(low, lane) : wideLaneOf(low, source(operation, operand * words + 1), lane);
}

function operandBits(operation: Operation, operand: u32, words: u32, lane: u32): u64 {
  const low: u64 = bitsOf(sourceSlot(operation, operand * words), lane);
  const high: u64 = words === 1 ? 0 : bitsOf(sourceSlot(operation, operand * words + 1), lane);
  return low | (high << 32);
}

/** Compilers compute on whole words of which they need a part, as they do for bit fields and packed bytes. */
function integerBits(operation: Operation, spread: Spread, lane: u32): u64 {
  const words: u32 = operation.sourceCount / 2;
  const aBits = operandBits(operation, 0, words, lane);
  const bBits = operandBits(operation, 1, words, lane);
  const a = operandValue(operation, 0, words, lane);
  const b = operandValue(operation, 1, words, lane);
  let bits = aBits | bBits;
  // The least and the greatest result differ wherever a carry is in doubt.
  if (spread === Spread.adds) return bits | (((a & ~aBits) + (b & ~bBits)) ^ ((a | aBits) + (b | bBits)));
  if (spread === Spread.subtracts) return bits | (((a & ~aBits) - (b | bBits)) ^ ((a | aBits) - (b & ~bBits)));
  if (spread === Spread.equates) return (a ^ b) & ~bits ? 0 : u64.MAX_VALUE;

  const hasAddend = operation.sourceCount % 2 !== 0;
  if (hasAddend) bits |= operandBits(operation, 2, words, lane);
  return bits | (0 - bits);
}

function spreadLane(operation: Operation, spread: Spread, lane: u32): void {
  const last = sourceSlot(operation, operation.sourceCount - 1);
  const isControlled = spread === Spread.selects || spread === Spread.shifts;
  let rule = spread;
  let origin = firstOrigin(operation, 0, lane);
  let bits = ALL_BITS;
  let highBits = ALL_BITS;
  if (isControlled && hasLane(last.lanes, lane)) {
    rule = Spread.mixes;
    origin = originOf(last, lane);
  } else if (spread === Spread.selects) {
    const chosen = sourceSlot(operation, laneOf(source(operation, 2), lane) ? 0 : 1);
    bits = bitsOf(chosen, lane);
    origin = originOf(chosen, lane);
  } else if (spread === Spread.and || spread === Spread.or) {
    bits = logicBits(operation, lane, spread === Spread.or ? ALL_BITS : 0);
  } else if (spread === Spread.bytewise) {
    bits = bitsOf(sourceSlot(operation, 0), lane) | bitsOf(last, lane);
  } else if (spread >= Spread.adds) {
    const wideBits = integerBits(operation, spread, lane);
    bits = <u32>wideBits;
    highBits = <u32>(wideBits >> 32);
  }

  // What lies above a narrow register's bits is left over, and must not spoil what is computed from it.
  const registerBits = siteOf(operation).registerBits;
  for (let index: u32 = 0; index < <u32>operation.destinationCount; index++) {
    if (rule === Spread.moves || rule === Spread.shifts) bits = laneOf(scratchPlane(index), lane);
    else if (index !== 0) bits = highBits;
    const kept = operandAt(operation, index) & OPERAND_IN_POOL ? ALL_BITS : registerBits;
    setUndefined(destinationSlot(operation, index), lane, bits & kept, origin);
  }
}

export function spreadUndefined(operation: Operation, mask: u32): void {
  const spread: Spread = load<u8>(worker.checker.spreads + operation.opcode);
  if (spread === Spread.moves) moveBits(operation, operation.sourceCount, mask);
  if (spread === Spread.shifts) moveBits(operation, operation.sourceCount - 1, mask);
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) spreadLane(operation, spread, ctz(lanes));
}

/** Before the operation runs, since its results may replace the sources that decide. */
export function followArithmetic(operation: Operation, mask: u32): void {
  const frameSlots = inline.always(runningSlots());
  const poolSlots: usize = worker.checker.poolSlots;
  const results: u32 = operation.destinationCount;
  let spoilt: u32 = 0;
  for (let position = results; position < results + operation.sourceCount; position++) {
    spoilt |= inline.always(slotAt(operandAt(operation, position), frameSlots, poolSlots)).lanes;
  }
  if (spoilt & mask) spreadUndefined(operation, spoilt & mask);
  for (let position: u32 = 0; position < results; position++) {
    inline.always(slotAt(operandAt(operation, position), frameSlots, poolSlots)).lanes &= ~(mask & ~spoilt);
  }
}
