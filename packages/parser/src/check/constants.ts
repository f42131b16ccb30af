// Constant expressions, evaluated in 64 bits or f64 (PTX ISA, "Constant Expression Evaluation").

import { printExpression } from "../syntax/print.ts";
import type { BinaryNode, Expression, UnaryNode } from "../syntax/tree.ts";
import { PTX_TYPES, type PtxType } from "../types.ts";
import { fail } from "./problem.ts";

export type Constant =
  | { readonly kind: "signed" | "unsigned"; readonly value: bigint }
  /** A "single" is a `0f` literal. Bits, not numbers, so that a NaN keeps its payload. */
  | { readonly kind: "single" | "double"; readonly value: bigint };

export const WARP_SIZE_NAME = "WARP_SZ";
const LONGEST_INTEGER = 100;
const LEAST_NORMAL = 2 ** -1022;
const SIGN_BIT = 1n << 63n;
const scratch = new DataView(new ArrayBuffer(8));

const signed = (value: bigint): Constant => ({ kind: "signed", value: BigInt.asIntN(64, value) });
const unsigned = (value: bigint): Constant => ({ kind: "unsigned", value: BigInt.asUintN(64, value) });
const truth = (value: boolean): Constant => signed(value ? 1n : 0n);
export const isInteger = (constant: Constant): boolean => constant.kind === "signed" || constant.kind === "unsigned";

function double(value: number): Constant {
  scratch.setFloat64(0, value);
  return { kind: "double", value: scratch.getBigUint64(0) };
}

function numberOf(constant: Constant): number {
  scratch.setBigUint64(0, constant.value);
  return scratch.getFloat64(0);
}

export function evaluate(node: Expression): Constant {
  switch (node.kind) {
    case "integer":
      return readInteger(node.text, node);
    case "float":
      if (!/^0[fd]/i.test(node.text)) return readDecimal(node.text, node);
      return { kind: node.text.length === 10 ? "single" : "double", value: BigInt(`0x${node.text.slice(2)}`) };
    case "unary":
      return evaluateUnary(node);
    case "binary":
      return evaluateBinary(node);
    case "conditional": {
      const [whenTrue, whenFalse] = [evaluate(node.whenTrue), evaluate(node.whenFalse)];
      if (!isInteger(whenTrue) || !isInteger(whenFalse)) fail("constant", "?: chooses between integers only", node);
      return evaluateInteger(node.condition) === 0n ? whenFalse : whenTrue;
    }
    case "parentheses":
      if (node.elements.length === 1) return evaluate(node.elements[0]);
      break;
    case "name":
      if (node.name === WARP_SIZE_NAME && node.suffix === undefined) return signed(32n);
  }
  return fail("constant", `expected a constant, but found ${printExpression(node)}`, node);
}

export function evaluateInteger(node: Expression): bigint {
  const constant = evaluate(node);
  if (!isInteger(constant)) fail("constant", `expected an integer, but found ${printExpression(node)}`, node);
  return constant.value;
}

function readInteger(text: string, node: Expression): Constant {
  const isUnsigned = text.endsWith("U");
  const digits = isUnsigned ? text.slice(0, -1) : text;
  const isOctal = digits.length > 1 && digits[0] === "0" && digits[1] <= "7";
  const value = digits.length > LONGEST_INTEGER ? SIGN_BIT * 2n : BigInt(isOctal ? `0o${digits}` : digits);
  if (value >= SIGN_BIT * 2n) fail("constant", `${text} does not fit in 64 bits`, node);
  return { kind: isUnsigned || value >= SIGN_BIT ? "unsigned" : "signed", value };
}

function readDecimal(text: string, node: Expression): Constant {
  const value = Number(text);
  const underflows = value < LEAST_NORMAL && /^[0.]*[1-9]/.test(text);
  if (underflows || !Number.isFinite(value))
    fail("constant", `${text} is outside the normal range of a double; 0d... gives any bits`, node);
  return double(value);
}

function operandOf(node: Expression): Constant {
  const constant = evaluate(node);
  if (constant.kind === "single") {
    fail("constant", "a 0f literal is an exact bit pattern, and cannot be part of an expression", node);
  }
  return constant;
}

function evaluateUnary(node: UnaryNode): Constant {
  const operand = operandOf(node.operand);
  if (node.operator === "+") return operand;
  if (operand.kind === "double") {
    if (node.operator !== "-") fail("constant", `${node.operator} needs an integer`, node);
    return { kind: "double", value: operand.value ^ SIGN_BIT };
  }
  switch (node.operator) {
    case "-":
      return operand.kind === "signed" ? signed(-operand.value) : unsigned(-operand.value);
    case "!":
      return truth(operand.value === 0n);
    case "~":
      return unsigned(~operand.value);
    case "(.s64)":
      return signed(operand.value);
    case "(.u64)":
      return unsigned(operand.value);
    default:
      return fail("constant", "a constant can be cast only to (.s64) or (.u64)", node);
  }
}

function compare<T>(operator: string, a: T, b: T): boolean | undefined {
  const results = { "<": a < b, ">": a > b, "<=": a <= b, ">=": a >= b, "==": a === b, "!=": a !== b };
  return results[operator as keyof typeof results];
}

function evaluateBinary(node: BinaryNode): Constant {
  const [left, right] = [operandOf(node.left), operandOf(node.right)];
  if (isInteger(left) !== isInteger(right)) {
    fail("constant", `${node.operator} cannot mix an integer with a float`, node);
  }
  return isInteger(left) ? evaluateIntegers(node, left, right) : evaluateDoubles(node, numberOf(left), numberOf(right));
}

function evaluateDoubles(node: BinaryNode, a: number, b: number): Constant {
  const comparison = compare(node.operator, a, b);
  if (comparison !== undefined) return truth(comparison);
  if (node.operator === "/" && b === 0) fail("constant", "division by zero", node);
  const results = { "+": a + b, "-": a - b, "*": a * b, "/": a / b };
  return double(
    results[node.operator as keyof typeof results] ?? fail("constant", `${node.operator} needs integers`, node),
  );
}

function evaluateIntegers(node: BinaryNode, left: Constant, right: Constant): Constant {
  const { operator } = node;
  const convert = left.kind === "unsigned" || right.kind === "unsigned" || operator === "%" ? unsigned : signed;
  const [a, b] = [convert(left.value).value, convert(right.value).value];
  if (b === 0n && (operator === "/" || operator === "%")) fail("constant", "division by zero", node);
  const likeLeft = left.kind === "signed" ? signed : unsigned;
  switch (operator) {
    case "+":
      return convert(a + b);
    case "-":
      return convert(a - b);
    case "*":
      return convert(a * b);
    case "/":
      return convert(a / b);
    case "%":
      return convert(a % b);
    case "&":
      return convert(a & b);
    case "|":
      return convert(a | b);
    case "^":
      return convert(a ^ b);
    case "<<":
      return likeLeft(left.value << (b & 63n));
    case ">>":
      return likeLeft(left.value >> (b & 63n));
    case "&&":
      return truth(a !== 0n && b !== 0n);
    case "||":
      return truth(a !== 0n || b !== 0n);
    default:
      return truth(compare(operator, a, b) === true);
  }
}

/** The bits of a constant expression as an operand or initialiser of `type`. */
export function constantBits(node: Expression, type: PtxType): bigint {
  const constant = evaluate(node);
  const { kind, bits } = PTX_TYPES[type];
  const isWideFloat = type === "f32" || type === "f64";
  if ((kind === "float" && !isWideFloat) || type === "u16x2" || type === "s16x2") {
    fail("type", `a .${type} operand cannot be a literal; move its bits into a .b${bits} register first`, node);
  }
  if (isInteger(constant)) {
    if (kind === "predicate") return constant.value === 0n ? 0n : 1n;
    if (!isWideFloat) return BigInt.asUintN(bits, constant.value);
    const isHex = node.kind === "integer" && /^0x/i.test(node.text);
    const hint = isHex ? `a float's bits are written ${type === "f32" ? "0f" : "0d"}...` : `write ${constant.value}.0`;
    fail("type", `an integer cannot be a .${type} value; ${hint}`, node);
  }
  if (type === "f32" && constant.kind === "double") {
    scratch.setFloat32(0, numberOf(constant));
    return BigInt(scratch.getUint32(0));
  }
  if (isWideFloat || type === (constant.kind === "single" ? "b32" : "b64")) return constant.value;
  return fail("type", `the float ${printExpression(node)} cannot be a .${type} value`, node);
}
