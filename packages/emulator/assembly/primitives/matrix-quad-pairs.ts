// PTX ISA, "Matrix Fragments for mma.m8n8k4 with .f16 floating point type". Quad q and quad q + 4 of the warp make a
// pair, and each pair has a product of its own. The H100 has no unit for it, and uses f32 arithmetic.
//
// The eight lanes of a pair stand for the lines of A and B. In an f16 accumulator, a lane holds its line's row, and an
// element's index is its column. In an f32 one, bit 1 of the line and bit 1 of the index swap roles.

import { MultiplyQuadPairsImmediate, Operation, PLANE_BYTES, Status } from "../../generated/abi";
import { canonical } from "../math/single";
import { scratch, tileAt } from "../matrix/tiles";
import { destination, immediate } from "../operands";
import { blendChunk, CHUNK_BYTES, copyPlane, planeOf } from "../planes";

// Where the elements of each operand start among the sources.
const FIRST_OF_A: u32 = 0;
const FIRST_OF_B: u32 = 4;
const FIRST_OF_C: u32 = 8;
/** From the first quad of a pair to the second. */
const PAIR_BYTES: u32 = PLANE_BYTES / 2;

function copyOf(index: u32): usize {
  return scratch().rows + index * PLANE_BYTES;
}

/** Turns a factor in which a lane holds its quad's four lines at one k into one in which it holds its line at each. */
function transposeQuads(first: usize): void {
  for (let quad = first; quad < first + PLANE_BYTES; quad += CHUNK_BYTES) {
    for (let lane: u32 = 1; lane < 4; lane++) {
      for (let index: u32 = 0; index < lane; index++) {
        const here = quad + index * PLANE_BYTES + 4 * lane;
        const there = quad + lane * PLANE_BYTES + 4 * index;
        const held = load<u32>(here);
        store<u32>(here, load<u32>(there));
        store<u32>(there, held);
      }
    }
  }
}

/** The two rows of a quad that its lanes' sums at `index` of an f32 accumulator are in, twice over. */
function rowsAt(quad: usize, index: u32): v128 {
  return v128.load64_splat(quad + 4 * (index & 2));
}

function productAt(at: u32, index: u32, k: u32, halfD: bool): v128 {
  const a = copyOf(FIRST_OF_A + k) + at;
  const b = copyOf(FIRST_OF_B + k) + (at % PAIR_BYTES) + (index >> 2) * PAIR_BYTES;
  if (halfD) return f32x4.mul(v128.load(a), v128.load32_splat(b + 4 * (index & 3)));
  const columns = v128.load(b + 4 * (index & 1));
  return f32x4.mul(inline.always(rowsAt(a, index)), i32x4.shuffle(columns, columns, 0, 0, 2, 2));
}

/** `widened` is for an f16 C under an f32 D. */
function addendAt(at: u32, index: u32, widened: bool): v128 {
  if (!widened) return v128.load(copyOf(FIRST_OF_C + index) + at);
  const front = rowsAt(copyOf(FIRST_OF_C + (index & ~2)) + at, index);
  return i64x2.shuffle(front, rowsAt(copyOf(FIRST_OF_C + (index | 2)) + at, index), 0, 2);
}

export function multiplyQuadPairs(operation: Operation, mask: u32): Status {
  const halfC = immediate(operation, MultiplyQuadPairsImmediate.halfC) !== 0;
  const halfD = immediate(operation, MultiplyQuadPairsImmediate.halfD) !== 0;
  for (let index: u32 = 0; index < <u32>operation.sourceCount; index++) {
    copyPlane(copyOf(index), tileAt(operation, index, mask));
  }
  if (immediate(operation, MultiplyQuadPairsImmediate.transposedA)) transposeQuads(copyOf(FIRST_OF_A));
  if (immediate(operation, MultiplyQuadPairsImmediate.transposedB)) transposeQuads(copyOf(FIRST_OF_B));

  const lanes = planeOf(mask);
  for (let index: u32 = 0; index < <u32>operation.destinationCount; index++) {
    const results = destination(operation, index);
    for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
      // Each product is exact, so fusing it with a sum would change nothing.
      const c = inline.always(addendAt(at, index, halfC && !halfD));
      const front = f32x4.add(
        inline.always(productAt(at, index, 0, halfD)),
        inline.always(productAt(at, index, 1, halfD)),
      );
      const third = inline.always(productAt(at, index, 2, halfD));
      const fourth = inline.always(productAt(at, index, 3, halfD));
      const sum = halfD
        ? f32x4.add(f32x4.add(c, front), f32x4.add(third, fourth))
        : f32x4.add(c, f32x4.add(f32x4.add(f32x4.add(front, f32x4.splat(0)), third), fourth));
      inline.always(blendChunk(results, at, canonical(sum), lanes));
    }
  }
  return Status.running;
}
