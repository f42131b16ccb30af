// What random kernels avoid because NVIDIA's assembler, by design or by mistake, does not keep to the plain meaning of
// the PTX. docs/exactness.md lists each of these.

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
export function mayBeGuarded({ opcode, destinations }: ArithmeticForm): boolean {
  return !["set", "testp"].includes(opcode) && !(["ex2", "tanh"].includes(opcode) && destinations[0].bits === 16);
}

/** What follows a form to make a NaN's bits certain. */
export function settleNaN({ opcode, isFloat, destinations: [{ type }] }: ArithmeticForm, result: string): string[] {
  // Which of several NaNs an f64 operation returns depends on the order that it gives the operands.
  if (type === "f64") return [`testp.notanumber.f64 flag, ${result};`, `selp.b64 ${result}, -1, ${result}, flag;`];
  // It may do `abs` and `neg` on the bits alone.
  return isFloat && ["abs", "neg"].includes(opcode) ? [`add.rn.${type} ${result}, ${result}, ${result};`] : [];
}

/** It makes a copy of `min` and `max` of one register, which keeps a NaN's bits. */
export function mayRepeatRegisters({ opcode, isFloat }: ArithmeticForm): boolean {
  return !(isFloat && ["min", "max"].includes(opcode));
}

export function needsLoadedSource({ opcode, sources }: ArithmeticForm, column: number): boolean {
  // It drops the `abs` of a pair whose register holds a saturated f32.
  if (opcode === "abs") return sources[0].type.endsWith("x2");
  // It converts the amount of a 64-bit shift as a number, if a float instruction wrote its register.
  return ["shl", "shr"].includes(opcode) && sources[0].bits === 64 && column === 1;
}

/** It does the same to what a store cuts to a narrower type, so an integer operation must come between. */
export function storeNarrowed(store: string, value: string, bits: number): string[] {
  const word =
    bits === 16
      ? [`cvt.u32.u16 other, ${value};`, "xor.b32 other, other, thread;"]
      : [`xor.b32 other, ${value}, thread;`];
  return [...word, `${store} [address], other;`];
}

export function allowsConstant(form: ArithmeticForm, column: number, constant: string): boolean {
  // It loses the product of a 64-bit `madc.hi.cc` whose carry it knows.
  if (form.opcode === "madc") return column < form.sources.length - 1;
  // It gets a 32-bit field wrong that starts past the word or is longer than it.
  return !["bfe", "bfi"].includes(form.opcode) || form.sources[0].bits === 64 || Number(constant) < 32;
}
