// A `.texref`, `.samplerref`, `.surfref` or `.tex` variable holds the handle of the image that is bound to it.

import { type CheckedFunction, PTX_TYPES, type RegisterOperand, type Variable } from "@ptxkit/parser";
import type { Value } from "../ir/ir.ts";
import { load } from "./accesses.ts";
import { homeOf } from "./addresses.ts";
import type { Lowerer } from "./lowerer.ts";
import { readParameter } from "./parameters.ts";

export const HANDLE_BYTES = 4;

export function isImageReference(symbol: Variable | CheckedFunction): symbol is Variable {
  return symbol.kind === "variable" && (symbol.space === "tex" || PTX_TYPES[symbol.type].kind === "opaque");
}

/** One word: the upper half of a handle is always zero. */
export function readHandle(lower: Lowerer, image: RegisterOperand | Variable): Value {
  if (image.kind === "register") return lower.readBits(image).slice(0, 1);
  const parameter = readParameter(lower, { kind: "address", base: image, byteOffset: 0n }, HANDLE_BYTES);
  return parameter ?? load(lower, homeOf(lower, image), HANDLE_BYTES);
}
