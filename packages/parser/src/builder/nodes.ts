// Makes nodes of the parser's tree. All text from the user passes through here, so none can become PTX of its own.

import { IDENTIFIER, MODIFIER } from "../syntax/tokens.ts";
import type * as tree from "../syntax/tree.ts";
import { asciiPtx } from "../text/decode.ts";
import { PTX_TYPES, type PtxType } from "../types.ts";
import { quote, refuse } from "./error.ts";

/** A built node has no place in any text yet. */
export const UNPLACED = { start: 0, end: 0 } as const;
export const BLANK_LINE: tree.Statement = { kind: "blank", ...UNPLACED };

const WHOLE_IDENTIFIER = new RegExp(`^(?:${IDENTIFIER.source})$`);
const WHOLE_MODIFIER = new RegExp(`^(?:${MODIFIER.source})$`);

export function checkName(name: string): string {
  if (typeof name === "string" && name !== "_" && WHOLE_IDENTIFIER.test(name)) return name;
  return refuse(`${quote(name)} is not a PTX name, which has letters, digits, _ and $, and no digit first`);
}

export function checkModifier(word: string): string {
  if (typeof word === "string" && WHOLE_MODIFIER.test(`.${word}`)) return word;
  return refuse(`${quote(word)} is not a PTX modifier or type`);
}

export function nameNode(name: string, suffix?: string): tree.NameNode {
  return { kind: "name", start: 0, name, suffix };
}

export function listNode(kind: tree.ListNode["kind"], elements: readonly tree.Expression[]): tree.ListNode {
  return { kind, start: 0, elements, suffix: undefined };
}

export function unaryNode(operator: string, operand: tree.Expression): tree.Expression {
  return { kind: "unary", start: 0, operator, operand };
}

export function binaryNode(left: tree.Expression, operator: string, right: tree.Expression): tree.Expression {
  return { kind: "binary", start: 0, operator, left, right };
}

export function integerNode(value: number | bigint): tree.Expression {
  if (typeof value !== "bigint" && !Number.isSafeInteger(value)) refuse(`expected an integer, not ${quote(value)}`);
  const node = { kind: "integer", start: 0, text: String(value < 0 ? -value : value) } as const;
  return value < 0 ? unaryNode("-", node) : node;
}

/** A number as a value of `type`. Floats are written as their exact bits. */
export function numberNode(value: number | bigint, type?: PtxType): tree.Expression {
  if (type === "f32" || type === "f64") {
    const view = new DataView(new ArrayBuffer(8));
    if (type === "f32") view.setFloat32(0, Number(value));
    else view.setFloat64(0, Number(value));
    const digits = view.getBigUint64(0).toString(16).toUpperCase().padStart(16, "0");
    return { kind: "float", start: 0, text: type === "f32" ? `0f${digits.slice(0, 8)}` : `0d${digits}` };
  }
  if (type === undefined) return integerNode(value);
  const { bits } = PTX_TYPES[type];
  // ptxas would cut the number to size without a word.
  const fits = value >= -(2n ** BigInt(bits - 1)) && value < 2n ** BigInt(bits);
  if (!fits || (typeof value === "number" && !Number.isSafeInteger(value))) {
    refuse(`${value} is not a .${type} value${fits && Number.isInteger(value) ? "; use a bigint" : ""}`);
  }
  return integerNode(value);
}

export function directiveNode(name: string, values: readonly tree.Expression[] = []): tree.DirectiveNode {
  return { kind: "directive", ...UNPLACED, name, values };
}

export function pragmaNode(text: string): tree.DirectiveNode {
  if (typeof text !== "string" || !/^[ !#-~]*$/.test(text)) {
    refuse(`a pragma is one line of ASCII with no double quote, and ${quote(text)} is not`);
  }
  return directiveNode("pragma", [{ kind: "string", start: 0, text }]);
}

/** One line comment for each line of the text. */
export function commentNodes(text: string): tree.CommentNode[] {
  return String(text)
    .split(/\r\n?|\n/)
    .map((line) => ({ kind: "comment", ...UNPLACED, text: `// ${asciiPtx(line)}`.trimEnd(), trailing: false }));
}

export function qualifierNode(name: string, value?: number): tree.Qualifier {
  return { start: 0, name: checkModifier(name), value: value === undefined ? undefined : integerNode(value) };
}

export function declarationNode(
  qualifiers: readonly tree.Qualifier[],
  declarators: readonly (Partial<tree.Declarator> & { name: string })[],
): tree.DeclarationNode {
  const complete = declarators.map((declarator) => ({ start: 0, dimensions: [], ...declarator }));
  return { kind: "declaration", ...UNPLACED, qualifiers, declarators: complete };
}
