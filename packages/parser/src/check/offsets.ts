import { printExpression } from "../syntax/print.ts";
import type { BinaryNode, Expression } from "../syntax/tree.ts";
import { evaluateInteger, WARP_SIZE_NAME } from "./constants.ts";
import { fail } from "./problem.ts";

export interface BaseAndOffset {
  /** A name, `array[i]` or `generic(name)`. */
  readonly base: Expression;
  readonly offset: bigint;
}

/** Splits `base + constant`. Returns nothing when the expression begins with a constant. */
export function splitOffset(node: Expression): BaseAndOffset | undefined {
  let base = node;
  let innermost: BinaryNode | undefined;
  while (base.kind === "binary") {
    innermost = base;
    base = base.left;
  }
  if (!isBase(base)) return undefined;
  if (!innermost) return { base, offset: 0n };
  if (innermost.operator === "-") {
    const spelling = `${printExpression(base)}+-${printExpression(innermost.right)}`;
    fail("syntax", `a negative offset is written ${spelling}`, innermost);
  }
  if (innermost.operator !== "+" || isBase(innermost.right)) {
    fail("syntax", "only a constant can be added to a name; compute anything else with an instruction first", node);
  }
  return { base, offset: BigInt.asIntN(64, evaluateInteger(withoutBase(node as BinaryNode))) };
}

function isBase(node: Expression): boolean {
  return node.kind === "name" ? node.name !== WARP_SIZE_NAME : node.kind === "index" || node.kind === "application";
}

/** All that follows the first `+` is the offset, whatever the precedence of its operators. */
function withoutBase(node: BinaryNode): Expression {
  return node.left.kind === "binary" ? { ...node, left: withoutBase(node.left) } : node.right;
}
