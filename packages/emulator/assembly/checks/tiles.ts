// How undefined values pass through matrix instructions. Line g of a tile lies in lanes 4g to 4g + 3 of its plane.

import { MultiplyDoubleTilesImmediate, MultiplyTilesImmediate, Opcode, Operation } from "../../generated/abi";
import { immediate } from "../operands";
import {
  ALL_BITS,
  bitsOf,
  copySlot,
  defineDestinations,
  destinationSlot,
  originOf,
  setUndefined,
  sourceSlot,
  undefinedLanes,
} from "./slots";

export const LANES_PER_LINE: u32 = 4;

export function followTranspose(operation: Operation, mask: u32): void {
  const from = sourceSlot(operation, 0);
  const to = destinationSlot(operation, 0);
  to.lanes &= ~mask;
  for (let lanes = from.lanes & mask ? mask : 0; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const line = lane / LANES_PER_LINE;
    const even = 2 * (lane % LANES_PER_LINE) * LANES_PER_LINE + line / 2;
    const odd = even + LANES_PER_LINE;
    const low = (bitsOf(from, even) >> (16 * (line % 2))) & 0xffff;
    const high = bitsOf(from, odd) >> (16 * (line % 2));
    setUndefined(to, lane, low | (high << 16), originOf(from, low ? even : odd));
  }
}

/** The origin of anything undefined in one line of `count` planes, or 0. */
function originInLine(operation: Operation, first: u32, count: u32, line: u32): u64 {
  for (let index = first; index < first + count; index++) {
    const slot = sourceSlot(operation, index);
    const lanes = slot.lanes & (((1 << LANES_PER_LINE) - 1) << (line * LANES_PER_LINE));
    if (lanes) return originOf(slot, ctz(lanes));
  }
  return 0;
}

/** An element of D depends on its row of A, its column of B and its element of C. */
export function followProduct(operation: Operation, mask: u32): void {
  defineDestinations(operation, mask);
  if ((undefinedLanes(operation, 0, operation.sourceCount) & mask) === 0) return;

  const isDouble = operation.opcode === Opcode.multiplyDoubleTiles;
  const words: u32 = isDouble ? 2 : 1;
  const sparse = isDouble ? 0 : immediate(operation, MultiplyTilesImmediate.sparse);
  const rowTiles = immediate(operation, MultiplyTilesImmediate.rowTiles);
  const depth = isDouble
    ? words * immediate(operation, MultiplyDoubleTilesImmediate.depthTiles)
    : immediate(operation, MultiplyTilesImmediate.depthTiles);
  const results: u32 = operation.destinationCount;
  const firstOfB = rowTiles * depth;
  const depthOfB = depth << sparse;
  const firstOfC = firstOfB + (results / (2 * words * rowTiles)) * depthOfB;

  for (let index: u32 = 0; index < results; index++) {
    const tile = index / (2 * words);
    const sum = destinationSlot(operation, index);
    copySlot(sum, sourceSlot(operation, firstOfC + index), mask);
    for (let lanes = mask & ~sum.lanes; lanes !== 0; lanes &= lanes - 1) {
      const lane = ctz(lanes);
      const column = 2 * (lane % LANES_PER_LINE) + ((index / words) % 2);
      let origin = originInLine(operation, (tile % rowTiles) * depth, depth, lane / LANES_PER_LINE);
      if (origin === 0) origin = originInLine(operation, firstOfB + (tile / rowTiles) * depthOfB, depthOfB, column);
      if (origin) setUndefined(sum, lane, ALL_BITS, origin);
    }
  }
}
