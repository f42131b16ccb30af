import { Accumulation, LINE_BYTES, PLANE_BYTES, ROW_BYTES, TERM_BYTES, TERM_ODD, TileSums } from "../../generated/abi";
import { countOnes32 } from "../primitives/bits";
import { addSaturatedS32 } from "../primitives/integer";
import { truncate } from "./elements";
import { partnerOf } from "./unpack";

function accumulate(sums: TileSums, at: u32, even: v128, odd: v128): void {
  const evenC = v128.load(sums.evenC + at);
  const oddC = v128.load(sums.oddC + at);
  const saturates = sums.accumulation === Accumulation.saturating;
  v128.store(sums.evenD + at, saturates ? addSaturatedS32(evenC, even) : i32x4.add(evenC, even));
  v128.store(sums.oddD + at, saturates ? addSaturatedS32(oddC, odd) : i32x4.add(oddC, odd));
}

function addProduct(sum: v128, a: v128, b: v128): v128 {
  return RELAXED_FMA ? f32x4.relaxed_madd(a, b, sum) : f32x4.add(sum, f32x4.mul(a, b));
}

function sumIntegerTile(sums: TileSums, sparse: bool): void {
  const valueBytes: u32 = 4 * sums.termCount;
  for (let at: u32 = 0, row = sums.row; at < PLANE_BYTES; at += LINE_BYTES, row += ROW_BYTES) {
    // Two chains for each half of the columns, so that no addition waits for the last.
    let evenFront = f32x4.splat(0);
    let oddFront = evenFront;
    let evenBack = evenFront;
    let oddBack = evenFront;
    for (let value = row, dense = sums.term; value < row + valueBytes; value += 8, dense += 2 * TERM_BYTES) {
      const front = inline.always(partnerOf(value, dense, sparse));
      const frontA = v128.load32_splat(value);
      evenFront = inline.always(addProduct(evenFront, frontA, v128.load(front)));
      oddFront = inline.always(addProduct(oddFront, frontA, v128.load(front, TERM_ODD)));
      const back = inline.always(partnerOf(value + 4, dense + TERM_BYTES, sparse));
      const backA = v128.load32_splat(value, 4);
      evenBack = inline.always(addProduct(evenBack, backA, v128.load(back)));
      oddBack = inline.always(addProduct(oddBack, backA, v128.load(back, TERM_ODD)));
    }
    const even = inline.always(truncate(f32x4.add(evenFront, evenBack)));
    const odd = inline.always(truncate(f32x4.add(oddFront, oddBack)));
    inline.always(accumulate(sums, at, even, odd));
  }
}

function sumDenseIntegers(sums: TileSums): void {
  inline.always(sumIntegerTile(sums, false));
}

/** No sum of products reaches 2^24, so f32 holds each exactly, and multiplies faster than i32. */
export function sumIntegers(sums: TileSums): void {
  if (sums.sparse) sumIntegerTile(sums, true);
  else sumDenseIntegers(sums);
}

function countCombined(a: v128, b: v128, accumulation: Accumulation): v128 {
  return inline.always(countOnes32(accumulation === Accumulation.countAnd ? v128.and(a, b) : v128.xor(a, b)));
}

export function sumBits(sums: TileSums): void {
  for (let at: u32 = 0, row = sums.row; at < PLANE_BYTES; at += LINE_BYTES, row += ROW_BYTES) {
    let even = i32x4.splat(0);
    let odd = even;
    for (let index: u32 = 0, term = sums.term; index < sums.termCount; index++, term += TERM_BYTES) {
      const a = v128.load32_splat(row + 4 * index);
      even = i32x4.add(even, inline.always(countCombined(a, v128.load(term), sums.accumulation)));
      odd = i32x4.add(odd, inline.always(countCombined(a, v128.load(term, TERM_ODD), sums.accumulation)));
    }
    accumulate(sums, at, even, odd);
  }
}
