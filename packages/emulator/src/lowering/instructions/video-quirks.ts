// Every place where the scalar video instructions of an H100 depart from the manual. The emulator follows the card.

import type { PtxType } from "@ptxkit/parser";
import type { Value } from "../../ir/ir.ts";
import type { Lowerer } from "../lowerer.ts";
import { Integers, integerRange } from "../math/integers.ts";

/** The byte or half-word that a selector names. */
export interface Field {
  readonly position: number;
  readonly width: number;
}

function isShift(lower: Lowerer): boolean {
  return lower.instruction.opcode === "vshl" || lower.instruction.opcode === "vshr";
}

/** `.sat`, which by the manual clamps to the destination or to its field. */
export function saturateScalar(lower: Lowerer, result: Value, signed: boolean, field: Field | undefined): Value {
  const exact = new Integers(lower, "s64");
  // A shift wraps to 34 bits first, and ignores the field.
  if (isShift(lower)) return exact.clamp(exact.extract(result, 0, 34), 32, signed);
  // Whatever lies outside 0 to the field's maximum becomes that maximum, negative results too.
  if (field) return new Integers(lower, "u64").minimum(result, integerRange(field.width, signed)[1]);
  // An unsigned destination has no upper limit.
  return signed ? exact.clamp(result, 32, true) : exact.maximum(result, 0);
}

/** A secondary operation goes by the first type, though for `vset` that is the type of `a` and not the unsigned `d`. */
export function secondaryType(lower: Lowerer): PtxType {
  return lower.type;
}

/** What a secondary `.min` or `.max` compares with `c`: some results are first sign-extended from 32 bits. */
export function secondaryOperand(lower: Lowerer, result: Value): Value {
  const { opcode } = lower.instruction;
  const isCut = opcode === "vadd" || opcode === "vsub" || (isShift(lower) && lower.has("sat"));
  return isCut ? lower.widen(result.slice(0, 1), "s32", 64) : result;
}

/** A merge into the upper half takes the result's upper half, not its lower. */
export function mergeField(lower: Lowerer, result: Value, c: Value, { position, width }: Field): Value {
  const words = new Integers(lower, "u32");
  return width === 16 ? words.merge(words.mask(position, width), result, c) : words.insert(result, c, position, width);
}

/** `vmad` takes each operand as an s32, whatever its type. */
export function widenMadOperand(lower: Lowerer, operand: Value): Value {
  return lower.widen(operand, "s32", 64);
}
