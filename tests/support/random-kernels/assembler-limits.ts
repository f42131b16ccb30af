// What random kernels avoid because NVIDIA's assembler, by design or by mistake, does not keep to the plain meaning of
// the PTX. docs/exactness.md lists each of these.

import { takesConstants } from "./constants.ts";
import type { ArithmeticForm } from "./forms.ts";

export function isReproducible({ name, opcode, isFloat, sources, destinations }: ArithmeticForm): boolean {
  if (!isFloat) return true;
  // It may fuse a `mul` and an `add` that state no rounding.
  if (["add", "sub", "mul"].includes(opcode)) return /\.r[nzmp]\./.test(name);
  // It leaves a second copy of the result above the 16 bits, where a later `cvt` finds it.
  if (opcode === "set") return destinations[0].bits > 16 || !sources[0].type.endsWith("f16");
  // A conversion to the same type may or may not quiet a NaN.
  return !/^cvt\.(\w+)\.\1 /.test(name);
}

/** It expands these into several instructions, and forgets the guard on some. */
export function mayBeGuarded({ opcode }: ArithmeticForm): boolean {
  return opcode !== "set" && opcode !== "testp";
}

/** It makes a copy of `min` and `max` of one register, which keeps a NaN's bits. */
export function mayRepeatRegisters({ opcode, isFloat }: ArithmeticForm): boolean {
  return !(isFloat && ["min", "max"].includes(opcode));
}

/** It converts the amount of a 64-bit shift as a number, if a float instruction wrote its register. */
export function needsLoadedSource({ opcode, sources }: ArithmeticForm, column: number): boolean {
  return ["shl", "shr"].includes(opcode) && sources[0].bits === 64 && column === 1;
}

/** It loses the product of a 64-bit `madc.hi.cc` whose carry it knows. */
export function mayBeConstant(form: ArithmeticForm, column: number): boolean {
  return takesConstants(form) && !(form.opcode === "madc" && column === form.sources.length - 1);
}
