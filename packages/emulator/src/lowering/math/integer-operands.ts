import type { Value } from "../../ir/ir.ts";
import type { Lowerer, Lowering } from "../lowerer.ts";
import { Integers, packHalves } from "./integers.ts";
import { isPair } from "./narrow-floats.ts";

/** An instruction's result, given its sources extended to whole words. */
export type IntegerOperation = (integers: Integers, sources: Value[], lower: Lowerer) => Value;

/** The lowering that applies `operation` in the instruction's first type; for `.u16x2` and `.s16x2`, to each half. */
export function onIntegers(operation: IntegerOperation): Lowering {
  return (lower) => {
    const [destination, ...operands] = lower.operands;
    const integers = new Integers(lower, lower.type);
    const sources = operands.map((operand) => lower.read(operand));
    const half = (position: number): Value => {
      const halves = sources.map((source) => integers.extract(source, position, 16));
      return operation(integers, halves, lower);
    };
    const result = isPair(lower.type) ? packHalves(lower, half(0), half(16)) : operation(integers, sources, lower);
    lower.write(destination, result);
  };
}
