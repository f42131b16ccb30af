// PTX ISA, "mma" and "mma.sp".

import type { PtxType } from "@ptxkit/parser";
import { type Value, ZERO } from "../../ir/ir.ts";
import { float32 } from "../../primitives/float32.ts";
import { matrixQuadPairs } from "../../primitives/matrix.ts";
import type { Lowerer, Lowering } from "../lowerer.ts";
import {
  factorOf,
  multiply,
  narrowSums,
  type Product,
  shapeOf,
  sparsityOf,
  splitHalves,
  widenSums,
} from "./matrix-product.ts";

function multiplyQuadPairs(lower: Lowerer, c: Value): Value {
  const [, a, b] = lower.operands;
  const [typeD, , , typeC] = lower.instruction.types;
  const [layoutA, layoutB] = lower.instruction.modifiers.filter((modifier) => modifier === "row" || modifier === "col");
  return lower.perform(matrixQuadPairs.multiplyQuadPairs, {
    results: c.length,
    sources: [...splitHalves(lower, [...lower.readBits(a), ...lower.readBits(b)]), ...c],
    immediates: [layoutA === "col", layoutB === "row", typeC === "f16", typeD === "f16"].map(Number),
  });
}

function isFp8(type: PtxType): boolean {
  return type === "e4m3" || type === "e5m2";
}

/** On the H100 only `wgmma` multiplies fp8 as it is. `mma` makes f16 of it, sums from zero, and adds C last. */
function multiplyAsHalves(lower: Lowerer, product: Product, c: Value): Value {
  const sums = multiply(
    lower,
    { ...product, asHalves: true },
    c.map(() => ZERO),
  );
  return sums.flatMap((sum, index) => lower.emit(float32.addF32, [sum], [c[index]]));
}

function sumsOf(lower: Lowerer, c: Value): Value {
  const [, a, b, , metadata, selector] = lower.operands;
  const [typeD, typeA, typeB] = lower.instruction.types;
  const { m, n } = shapeOf(lower);
  if (m === 8 && typeA === "f16") return multiplyQuadPairs(lower, c);
  const product = {
    a: factorOf(lower.readBits(a), typeA, m),
    b: factorOf(lower.readBits(b), typeB, n),
    sum: typeD,
    sparsity: metadata && sparsityOf(lower, metadata, selector),
  };
  return isFp8(typeA) ? multiplyAsHalves(lower, product, c) : multiply(lower, product, c);
}

export const mma: Lowering = (lower) => {
  if (lower.instruction.modifiers.some((modifier) => modifier.startsWith("kind::"))) lower.unsupported();
  const [d, , , c] = lower.operands;
  const [typeD, , , typeC] = lower.instruction.types;
  lower.write(d, narrowSums(lower, sumsOf(lower, widenSums(lower, lower.readBits(c), typeC)), typeD));
};
