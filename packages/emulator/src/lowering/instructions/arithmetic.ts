// The opcodes that the manual describes once for integers and again for floating point.

import { PTX_TYPES } from "@ptxkit/parser";
import type { Lowerer, Lowering, Lowerings } from "../lowerer.ts";
import { extendedPrecision } from "./extended-precision.ts";
import { floatingPoint } from "./floating-point.ts";
import { integerArithmetic } from "./integer-arithmetic.ts";

function familyOf(lower: Lowerer): Lowerings {
  if (PTX_TYPES[lower.type].kind === "float") return floatingPoint;
  return lower.has("cc") ? extendedPrecision : integerArithmetic;
}

const byType: Lowering = (lower) => familyOf(lower)[lower.instruction.opcode](lower);

const overloaded = Object.keys(integerArithmetic).filter((opcode) => Object.hasOwn(floatingPoint, opcode));

export const arithmetic: Lowerings = {
  ...extendedPrecision,
  ...integerArithmetic,
  ...floatingPoint,
  ...Object.fromEntries(overloaded.map((opcode) => [opcode, byType])),
};
