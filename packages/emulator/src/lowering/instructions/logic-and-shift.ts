// PTX ISA, "Logic and Shift Instructions".

import { constantOf, type Value } from "../../ir/ir.ts";
import { bits } from "../../primitives/bits.ts";
import type { Lowerer, Lowerings } from "../lowerer.ts";
import { type IntegerOperation, onIntegers } from "../math/integer-operands.ts";
import { Integers } from "../math/integers.ts";
import { combinePredicates } from "./comparison.ts";

/** The function of `inputs` with that truth table, split on the first input. Constant halves fold away. */
function lookUp(words: Integers, table: number, inputs: readonly Value[]): Value {
  if (inputs.length === 0) return words.value(-table);
  const [input, ...rest] = inputs;
  const rows = 2 ** rest.length;
  const everyRow = 2 ** rows - 1;
  const whenClear = table & everyRow;
  const whenSet = table >> rows;
  if (whenSet === whenClear) return lookUp(words, whenClear, rest);
  if (whenSet === everyRow) return words.or(input, lookUp(words, whenClear, rest));
  return words.xor(lookUp(words, whenClear, rest), words.and(input, lookUp(words, whenClear ^ whenSet, rest)));
}

function lop3(lower: Lowerer): void {
  const [destination, ...operands] = lower.operands;
  const [a, b, c, table, predicate] = operands.map((operand) => lower.read(operand));
  const words = new Integers(lower, "u32");
  const result = lookUp(words, (constantOf(table) ?? lower.unsupported()) & 0xff, [a, b, c]);
  if (predicate) lower.writePair(destination, result, combinePredicates(lower, words.notEqual(result, 0), predicate));
  else lower.write(destination, result);
}

const funnelShift: IntegerOperation = (words, [low, high, amount], lower) => {
  const known = constantOf(amount);
  if (known !== undefined) {
    const count = lower.has("wrap") ? known & 31 : Math.min(known, 32);
    const left = lower.has("l") ? count : 32 - count;
    if (left % 32 === 0) return left === 0 ? high : low;
    return lower.emit(bits.funnelLeftBy32, low, high, left);
  }
  const count = lower.has("wrap") ? words.and(amount, 31) : words.minimum(amount, 32);
  const rest = words.subtract(32, count);
  const [left, right] = lower.has("l") ? [count, rest] : [rest, count];
  return words.or(words.shiftLeft(high, left), words.shiftRight(low, right));
};

export const logicAndShift: Lowerings = {
  and: onIntegers((integers, [a, b]) => integers.and(a, b)),
  or: onIntegers((integers, [a, b]) => integers.or(a, b)),
  xor: onIntegers((integers, [a, b]) => integers.xor(a, b)),
  not: onIntegers((integers, [a]) => integers.not(a)),
  cnot: onIntegers((integers, [a]) => integers.choose(integers.equal(a, 0), 1, 0)),
  lop3,
  shf: onIntegers(funnelShift),
  shl: onIntegers((integers, [a, amount]) => integers.shiftLeft(a, amount)),
  shr: onIntegers((integers, [a, amount]) => integers.shiftRight(a, amount)),
};
