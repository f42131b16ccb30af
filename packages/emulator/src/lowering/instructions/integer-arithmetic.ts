// PTX ISA, "Integer Arithmetic Instructions", but for those in bit-fields.ts.

import { PTX_TYPES } from "@ptxkit/parser";
import type { Value } from "../../ir/ir.ts";
import { integer } from "../../primitives/integer.ts";
import type { Lowerer, Lowerings } from "../lowerer.ts";
import { type IntegerOperation, onIntegers } from "../math/integer-operands.ts";
import { Integers, isSigned } from "../math/integers.ts";

/** The half of a * b that `.lo` or `.hi` names, or all of it for `.wide`. */
export function product(lower: Lowerer, integers: Integers, a: Value, b: Value): Value {
  const narrow = PTX_TYPES[lower.type].bits === 16;
  if (lower.has("hi")) return narrow ? integers.shiftRight(integers.multiply(a, b), 16) : integers.multiplyHigh(a, b);
  if (lower.has("wide") && !narrow) {
    return lower.emit(integers.signed ? integer.multiplyWideS32 : integer.multiplyWideU32, a, b);
  }
  return integers.multiply(a, b);
}

function product24(lower: Lowerer, integers: Integers, ...factors: Value[]): Value {
  if (!lower.has("hi")) {
    const [a, b] = factors.map((factor) => integers.extract(factor, 0, 24));
    return integers.multiply(a, b);
  }
  // Two shifts by 8 bring bits 47 to 16 of the product into its high word.
  const [a, b] = factors.map((factor) => integers.shiftLeft(factor, 8));
  return integers.multiplyHigh(a, b);
}

function sum(lower: Lowerer, integers: Integers, a: Value, b: Value): Value {
  return lower.has("sat") ? lower.emit(integer.addSaturatedS32, a, b) : integers.add(a, b);
}

const multiplyAdd: IntegerOperation = (integers, [a, b, c], lower) => {
  if (lower.has("hi")) return sum(lower, integers, product(lower, integers, a, b), c);
  if (c.length === a.length) return integers.multiplyAdd(a, b, c);
  return lower.emit(integers.signed ? integer.multiplyAddWideS32 : integer.multiplyAddWideU32, a, b, c);
};

function rectified(lower: Lowerer, integers: Integers, value: Value): Value {
  return lower.has("relu") ? integers.maximum(value, 0) : value;
}

const dotOfHalves: IntegerOperation = (halves, [a, b, c], lower) => {
  const bytes = new Integers(lower, lower.instruction.types[1]);
  const firstByte = lower.has("hi") ? 16 : 0;
  return [0, 1].reduce(
    (total, index) =>
      halves.multiplyAdd(halves.extract(a, 16 * index, 16), bytes.extract(b, firstByte + 8 * index, 8), total),
    c,
  );
};

export const integerArithmetic: Lowerings = {
  add: onIntegers((integers, [a, b], lower) => sum(lower, integers, a, b)),
  sub: onIntegers((integers, [a, b], lower) =>
    lower.has("sat") ? lower.emit(integer.subtractSaturatedS32, a, b) : integers.subtract(a, b),
  ),
  mul: onIntegers((integers, [a, b], lower) => product(lower, integers, a, b)),
  mad: onIntegers(multiplyAdd),
  mul24: onIntegers((integers, [a, b], lower) => product24(lower, integers, a, b)),
  mad24: onIntegers((integers, [a, b, c], lower) => sum(lower, integers, product24(lower, integers, a, b), c)),
  sad: onIntegers((integers, [a, b, c]) => integers.add(integers.distance(a, b), c)),
  div: onIntegers((integers, [a, b]) => integers.divide(a, b)),
  rem: onIntegers((integers, [a, b]) => integers.remainder(a, b)),
  abs: onIntegers((integers, [a]) => integers.absolute(a)),
  neg: onIntegers((integers, [a]) => integers.subtract(0, a)),
  min: onIntegers((integers, [a, b], lower) => rectified(lower, integers, integers.minimum(a, b))),
  max: onIntegers((integers, [a, b], lower) => rectified(lower, integers, integers.maximum(a, b))),
  dp4a: onIntegers((_, sources, lower) =>
    lower.emit(integer.dotBytes, ...sources, ...lower.instruction.types.map((type) => Number(isSigned(type)))),
  ),
  dp2a: onIntegers(dotOfHalves),
};
