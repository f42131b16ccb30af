// PTX ISA, "Matrix Fragments for mma.m8n8k4 with .f16 floating point type". Quad q and quad q + 4 of the warp make a
// pair, and each pair has a product of its own. The H100 has no unit for it, and uses f32 arithmetic.

import { F32_NAN, MultiplyQuadPairsImmediate, Operation, PLANE_BYTES, Status } from "../../generated/abi";
import { scratch, tileAt } from "../matrix/tiles";
import { destination, immediate } from "../operands";
import { copyPlane, setLane } from "../planes";

// Where the elements of each operand start among the sources.
const FIRST_OF_A: u32 = 0;
const FIRST_OF_B: u32 = 4;
const FIRST_OF_C: u32 = 8;

/** The element at `index` of the lane that stands for `line` in the pair of `lane`. */
function heldBy(lane: u32, line: u32, index: u32): f32 {
  const holder = (lane & 0b1100) | (line & 3) | ((line & 4) << 2);
  return load<f32>(scratch().rows + index * PLANE_BYTES + 4 * holder);
}

/** A lane holds its line at each k, or if `transposed`, its quad's four lines at one k. */
function factorAt(lane: u32, first: u32, line: u32, k: u32, transposed: bool): f32 {
  return transposed ? heldBy(lane, (line & 4) | k, first + (line & 3)) : heldBy(lane, line, first + k);
}

/** In an f16 accumulator a lane holds its line's row. In an f32 one, bit 1 of the line and of the index swap places. */
function swapped(own: u32, other: u32, isHalf: bool): u32 {
  return isHalf ? own : (own & 0b101) | (other & 0b010);
}

export function multiplyQuadPairs(operation: Operation, mask: u32): Status {
  const transposedA = immediate(operation, MultiplyQuadPairsImmediate.transposedA) !== 0;
  const transposedB = immediate(operation, MultiplyQuadPairsImmediate.transposedB) !== 0;
  const halfC = immediate(operation, MultiplyQuadPairsImmediate.halfC) !== 0;
  const halfD = immediate(operation, MultiplyQuadPairsImmediate.halfD) !== 0;
  for (let index: u32 = 0; index < <u32>operation.sourceCount; index++) {
    copyPlane(scratch().rows + index * PLANE_BYTES, tileAt(operation, index, mask));
  }

  for (let index: u32 = 0; index < <u32>operation.destinationCount; index++) {
    const results = destination(operation, index);
    for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
      const lane = ctz(lanes);
      const line = (lane & 3) | ((lane >> 2) & 4);
      const row = swapped(line, index, halfD);
      const column = swapped(index, line, halfD);
      const c = heldBy(lane, swapped(row, column, halfC), FIRST_OF_C + swapped(column, row, halfC));
      // Each product is exact, so fusing it with a sum would change nothing.
      const p0 = factorAt(lane, FIRST_OF_A, row, 0, transposedA) * factorAt(lane, FIRST_OF_B, column, 0, transposedB);
      const p1 = factorAt(lane, FIRST_OF_A, row, 1, transposedA) * factorAt(lane, FIRST_OF_B, column, 1, transposedB);
      const p2 = factorAt(lane, FIRST_OF_A, row, 2, transposedA) * factorAt(lane, FIRST_OF_B, column, 2, transposedB);
      const p3 = factorAt(lane, FIRST_OF_A, row, 3, transposedA) * factorAt(lane, FIRST_OF_B, column, 3, transposedB);
      const sum = halfD ? c + (p0 + p1) + (p2 + p3) : c + (p0 + <f32>0 + p1 + p2 + p3);
      setLane(results, lane, Number.isNaN(sum) ? F32_NAN : reinterpret<u32>(sum));
    }
  }
  return Status.running;
}
