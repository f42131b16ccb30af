import type { Lowering } from "../lowerer.ts";
import { factorOf, multiply, narrowSums, shapeOf, sparsityOf, widenSums } from "./matrix-product.ts";

export const mma: Lowering = (lower) => {
  if (lower.instruction.modifiers.some((modifier) => modifier.startsWith("kind::"))) lower.unsupported();
  const [d, a, b, c, metadata, selector] = lower.operands;
  const [typeD, typeA, typeB, typeC] = lower.instruction.types;
  const { m, n } = shapeOf(lower);
  if (m === 8 && typeA === "f16") lower.unsupported();
  const product = {
    a: factorOf(lower.readBits(a), typeA, m),
    b: factorOf(lower.readBits(b), typeB, n),
    sum: typeD,
    sparsity: metadata && sparsityOf(lower, metadata, selector),
  };
  lower.write(d, narrowSums(lower, multiply(lower, product, widenSums(lower, lower.readBits(c), typeC)), typeD));
};
