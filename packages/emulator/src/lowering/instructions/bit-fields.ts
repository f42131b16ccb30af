// The instructions that count, find and move bits and bytes: part of the manual's "Integer Arithmetic Instructions",
// and `prmt`.

import { constantOf, type Value } from "../../ir/ir.ts";
import { bits } from "../../primitives/bits.ts";
import type { Lowerer, Lowerings } from "../lowerer.ts";
import { type IntegerOperation, onIntegers } from "../math/integer-operands.ts";
import { Integers } from "../math/integers.ts";

/** For each mode of `prmt`, the generic selectors that the low two bits of `c` stand for, highest first. */
const PERMUTE_MODES = {
  f4e: 0x6543_5432_4321_3210n,
  b4e: 0x0123_7012_6701_5670n,
  rc8: 0x3333_2222_1111_0000n,
  ecl: 0x3333_3222_3211_3210n,
  ecr: 0x3210_2210_1110_0000n,
  rc16: 0x3232_1010_3232_1010n,
};

const NO_BYTE = 0x80;

/** The manual has `bfe` and `bfi` use 8 bits of a position or length. The 64-bit forms use them all. */
function fieldBound(lower: Lowerer, integers: Integers, bound: Value): Value {
  return integers.wide ? bound : new Integers(lower, "u32").and(bound, 0xff);
}

/** Shifts clamp by themselves. */
function wrapped(lower: Lowerer, integers: Integers, amount: Value): Value {
  return lower.has("wrap") ? integers.and(amount, 31) : amount;
}

function leadingZeros(lower: Lowerer, a: Value): Value {
  return lower.emit(a.length === 2 ? bits.countLeadingZeros64 : bits.countLeadingZeros32, a);
}

const findMostSignificant: IntegerOperation = (integers, [a], lower) => {
  const words = new Integers(lower, "u32");
  const zeros = leadingZeros(lower, integers.signed ? integers.xor(a, integers.shiftRight(a, integers.width - 1)) : a);
  if (!lower.has("shiftamt")) return words.subtract(integers.width - 1, zeros);
  return words.or(zeros, words.equal(zeros, integers.width));
};

/** The immediate of `pickBytes` for the source whose bytes are numbered from `first`. */
function bytePicks(selectors: number, first: number): number {
  return [3, 2, 1, 0].reduce((picks, index) => {
    const byte = ((selectors >> (4 * index)) & 7) - first;
    return picks * 256 + (byte >= 0 && byte < 4 ? byte : NO_BYTE);
  }, 0);
}

const permute: IntegerOperation = (words, [a, b, c], lower) => {
  const mode = lower.pick(PERMUTE_MODES);
  let selectors = c;
  if (mode !== undefined) {
    selectors = new Integers(lower, "u64").shiftRight(mode, words.shiftLeft(words.and(c, 3), 4)).slice(0, 1);
  }
  const known = constantOf(selectors);
  if (known === undefined) return lower.emit(bits.permuteBytes, a, b, selectors);

  const picked = lower.emit(bits.pickBytes, a, b, bytePicks(known, 0), bytePicks(known, 4));
  const signBytes = [0, 1, 2, 3].filter((index) => (known >> (4 * index)) & 8);
  const signed = new Integers(lower, "s32");
  return signBytes.reduce(
    (result, index) => words.insert(signed.extract(picked, 8 * index + 7, 1), result, 8 * index, 8),
    picked,
  );
};

export const bitFields: Lowerings = {
  popc: onIntegers((_, [a], lower) => {
    const [low, high] = a.map((word) => lower.emit(bits.countOnes32, [word]));
    return high ? new Integers(lower, "u32").add(low, high) : low;
  }),
  clz: onIntegers((_, [a], lower) => leadingZeros(lower, a)),
  bfind: onIntegers(findMostSignificant),
  fns: onIntegers((_, sources, lower) => lower.emit(bits.findSetBit, ...sources)),
  brev: onIntegers((_, [a], lower) => a.toReversed().flatMap((word) => lower.emit(bits.reverseBits32, [word]))),
  bfe: onIntegers((integers, [a, position, length], lower) =>
    integers.extract(a, fieldBound(lower, integers, position), fieldBound(lower, integers, length)),
  ),
  bfi: onIntegers((integers, [a, b, position, length], lower) =>
    integers.insert(a, b, fieldBound(lower, integers, position), fieldBound(lower, integers, length)),
  ),
  szext: onIntegers((integers, [a, length], lower) => integers.extract(a, 0, wrapped(lower, integers, length))),
  bmsk: onIntegers((integers, [position, length], lower) =>
    integers.mask(wrapped(lower, integers, position), wrapped(lower, integers, length)),
  ),
  prmt: onIntegers(permute),
};
