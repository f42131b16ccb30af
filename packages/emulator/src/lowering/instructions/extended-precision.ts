// PTX ISA, "Extended-Precision Integer Arithmetic Instructions". As on the hardware, a subtraction adds the
// complement, so after one the flag holds "no borrow".

import { constant, type Value, ZERO } from "../../ir/ir.ts";
import { integer } from "../../primitives/integer.ts";
import type { Lowerer, Lowerings } from "../lowerer.ts";
import { onIntegers } from "../math/integer-operands.ts";
import type { Integers } from "../math/integers.ts";
import { product } from "./integer-arithmetic.ts";

function addCarrying(lower: Lowerer, integers: Integers, a: Value, b: Value, carryIn?: Value): Value {
  let sum = integers.add(a, b);
  if (carryIn) sum = integers.add(sum, integers.wide ? [...carryIn, ZERO] : carryIn);
  if (lower.has("cc")) lower.writeCarry(lower.emit(integer.carryOut, a.slice(-1), b.slice(-1), sum.slice(-1)));
  return sum;
}

export const extendedPrecision: Lowerings = {
  add: onIntegers((integers, [a, b], lower) => addCarrying(lower, integers, a, b)),
  addc: onIntegers((integers, [a, b], lower) => addCarrying(lower, integers, a, b, lower.readCarry())),
  sub: onIntegers((integers, [a, b], lower) => addCarrying(lower, integers, a, integers.not(b), [constant(1)])),
  subc: onIntegers((integers, [a, b], lower) => addCarrying(lower, integers, a, integers.not(b), lower.readCarry())),
  mad: onIntegers((integers, [a, b, c], lower) => addCarrying(lower, integers, product(lower, integers, a, b), c)),
  madc: onIntegers((integers, [a, b, c], lower) =>
    addCarrying(lower, integers, product(lower, integers, a, b), c, lower.readCarry()),
  ),
};
