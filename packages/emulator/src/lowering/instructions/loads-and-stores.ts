// PTX ISA, "Data Movement and Conversion Instructions": ld, ldu, st and the cache hints.

import { type Operand, PTX_TYPES } from "@ptxkit/parser";
import { ZERO } from "../../ir/ir.ts";
import { consistencyOf, load, store, WEAK } from "../accesses.ts";
import { addressOf } from "../addresses.ts";
import type { Lowerer, Lowering, Lowerings } from "../lowerer.ts";
import { elementsOf, readPacked, writePacked } from "../packing.ts";
import { readParameter, writeParameter } from "../parameters.ts";

function accessSize(lower: Lowerer, data: Operand): number {
  return (PTX_TYPES[lower.type].bits / 8) * elementsOf(data).length;
}

const ld: Lowering = (lower) => {
  const [d, a] = lower.operands;
  const { kind, bits } = PTX_TYPES[lower.type];
  const size = accessSize(lower, d);
  const parameter = readParameter(lower, a, size);
  const value = parameter ?? load(lower, addressOf(lower, a), size, consistencyOf(lower, WEAK));

  const [first] = elementsOf(d);
  // Memory gives a narrow value with zeros above it, so there is nothing left to clear.
  const isExtended = !parameter && size < 4 && bits === 8 * size && kind !== "signed";
  if (isExtended && first.kind === "register") lower.write({ ...first, type: "u32" }, value);
  else writePacked(lower, d, value, bits);
};

const st: Lowering = (lower) => {
  const [a, b] = lower.operands;
  if (elementsOf(b).some(({ kind }) => kind === "sink")) lower.unsupported("a store that skips elements");
  const size = accessSize(lower, b);
  const value = readPacked(lower, b, PTX_TYPES[lower.type].bits);
  if (!writeParameter(lower, a, size, value))
    store(lower, addressOf(lower, a), size, value, consistencyOf(lower, WEAK));
};

/** There is no cache to advise. */
const hint: Lowering = () => {};

export const loadsAndStores: Lowerings = {
  ld,
  ldu: ld,
  st,
  "st.bulk": (lower) => lower.unsupported(),
  prefetch: hint,
  prefetchu: hint,
  applypriority: hint,
  discard: hint,
  createpolicy: (lower) => lower.write(lower.operands[0], [ZERO, ZERO]),
};
