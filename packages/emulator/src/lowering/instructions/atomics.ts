// PTX ISA, "Parallel Synchronization and Communication Instructions": atom and red.

import { type Operand, PTX_TYPES, type PtxType } from "@ptxkit/parser";
import { Ordering, Reduction, Scope } from "../../abi/index.ts";
import { type Value, wordCount } from "../../ir/ir.ts";
import { atomic } from "../../primitives/memory.ts";
import { accessImmediates, consistencyOf } from "../accesses.ts";
import { addressOf } from "../addresses.ts";
import type { Lowerer, Lowerings } from "../lowerer.ts";
import { elementsOf, readPacked, writePacked } from "../packing.ts";

const ON_F16 = { add: Reduction.addF16, min: Reduction.minF16, max: Reduction.maxF16 };
const ON_BF16 = { add: Reduction.addBf16, min: Reduction.minBf16, max: Reduction.maxBf16 };

const FLOAT_REDUCTIONS: Partial<Record<PtxType, Record<string, Reduction>>> = {
  f16: ON_F16,
  f16x2: ON_F16,
  bf16: ON_BF16,
  bf16x2: ON_BF16,
  f32: { add: Reduction.addF32 },
  f64: { add: Reduction.addF64 },
};

/** The operation that the instruction's modifiers and type name. */
export function reductionOf(lower: Lowerer): Reduction {
  const { kind } = PTX_TYPES[lower.type];
  if (kind === "float") {
    return lower.pick(FLOAT_REDUCTIONS[lower.type] ?? {}) ?? lower.unsupported();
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
  const width = PTX_TYPES[lower.type].bits;
  const bits = width * elementsOf(b).length;
  const read = (operand: Operand): Value => (bits > width ? readPacked(lower, operand, width) : lower.read(operand));
  const reduction = reductionOf(lower);
  const address = addressOf(lower, a);
  const consistency = consistencyOf(lower, { ordering: Ordering.relaxed, scope: Scope.device });
  const operands = reduction === Reduction.compareAndSwap ? [b, c] : [b];
  return lower.perform(atomic.updateMemory, {
    results: givesOld ? wordCount(bits) : 0,
    sources: [...address.words, ...operands.flatMap(read)],
    immediates: [...accessImmediates(address, bits / 8, consistency), reduction],
  });
}

export const atomics: Lowerings = {
  atom: (lower) => {
    const [d, ...operands] = lower.operands;
    writePacked(lower, d, update(lower, operands, true), PTX_TYPES[lower.type].bits);
  },
  red: (lower) => void update(lower, lower.operands, false),
};
