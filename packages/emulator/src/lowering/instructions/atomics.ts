// PTX ISA, "Parallel Synchronization and Communication Instructions": atom and red.

import { type Operand, PTX_TYPES } from "@ptxkit/parser";
import { Ordering, Reduction, Scope } from "../../abi/index.ts";
import { type Value, wordCount } from "../../ir/ir.ts";
import { atomic } from "../../primitives/memory.ts";
import { accessImmediates, consistencyOf } from "../accesses.ts";
import { addressOf } from "../addresses.ts";
import type { Lowerer, Lowerings } from "../lowerer.ts";

/** The operation that the instruction's modifiers and type name. */
export function reductionOf(lower: Lowerer): Reduction {
  const { kind } = PTX_TYPES[lower.type];
  if (kind === "float") {
    if (lower.has("add") && lower.type === "f32") return Reduction.addF32;
    if (lower.has("add") && lower.type === "f64") return Reduction.addF64;
    return lower.unsupported();
  }
  const reduction = lower.pick({
    add: Reduction.add,
    and: Reduction.and,
    or: Reduction.or,
    xor: Reduction.xor,
    min: kind === "signed" ? Reduction.minSigned : Reduction.minUnsigned,
    max: kind === "signed" ? Reduction.maxSigned : Reduction.maxUnsigned,
    inc: Reduction.increment,
    dec: Reduction.decrement,
    exch: Reduction.exchange,
    cas: Reduction.compareAndSwap,
  });
  return reduction ?? lower.unsupported();
}

function update(lower: Lowerer, [a, b, c]: readonly Operand[], givesOld: boolean): Value {
  if (b.kind === "list" && b.elements.length > 1) lower.unsupported();
  const { bits } = PTX_TYPES[lower.type];
  const reduction = reductionOf(lower);
  const address = addressOf(lower, a);
  const consistency = consistencyOf(lower, { ordering: Ordering.relaxed, scope: Scope.device });
  const operands = reduction === Reduction.compareAndSwap ? [b, c] : [b];
  return lower.perform(atomic.updateMemory, {
    results: givesOld ? wordCount(bits) : 0,
    sources: [...address.words, ...operands.flatMap((operand) => lower.read(operand))],
    immediates: [...accessImmediates(address, bits / 8, consistency), reduction],
  });
}

export const atomics: Lowerings = {
  atom: (lower) => lower.write(lower.operands[0], update(lower, lower.operands.slice(1), true)),
  red: (lower) => void update(lower, lower.operands, false),
  "red.async": (lower) => lower.unsupported(),
};
