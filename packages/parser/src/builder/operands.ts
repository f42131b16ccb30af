import type { Expression } from "../syntax/tree.ts";
import { SPECIAL_REGISTERS } from "../table/special-registers.ts";
import type { PtxType } from "../types.ts";
import { quote, refuse } from "./error.ts";
import { binaryNode, checkModifier, integerNode, listNode, nameNode, numberNode, unaryNode } from "./nodes.ts";

/** An operand. A number takes the type that the instruction has in its place, and an array is a vector. */
export type PtxOperand = PtxValue | number | bigint | boolean | readonly PtxOperand[];

/** @internal Told of each declared thing that an operand mentions. */
export type Mention = (named: PtxNamed) => void;

/** Any operand that is not a plain number or array. */
export abstract class PtxValue {
  declare private readonly isPtxValue: true;

  /** @internal `type` is that of the numbers in it. */
  abstract toNode(mention: Mention, type?: PtxType): Expression;
}

/** A register, variable, label or function. */
export class PtxNamed extends PtxValue {
  /** @internal The function or module that declares it. */
  readonly owner: object;

  /** @internal */
  constructor(
    readonly name: string,
    owner: object,
  ) {
    super();
    this.owner = owner;
  }

  /** @internal */
  toNode(mention: Mention): Expression {
    mention(this);
    return nameNode(this.name);
  }
}

class Composite extends PtxValue {
  constructor(readonly toNode: (mention: Mention, type?: PtxType) => Expression) {
    super();
  }
}

/** @internal */
export function operandNode(operand: PtxOperand, mention: Mention, type?: PtxType): Expression {
  if (operand instanceof PtxValue) return operand.toNode(mention, type);
  if (typeof operand === "number" || typeof operand === "bigint") return numberNode(operand, type);
  if (typeof operand === "boolean") return integerNode(Number(operand));
  if (!Array.isArray(operand)) {
    refuse(`${quote(operand)} is not an operand; use a number, an array, or what the builder has returned`);
  }
  const elements = operand.map((element) => operandNode(element, mention, type));
  return listNode("braces", elements);
}

/** `name+bytes`: an address inside a variable, or a register plus a constant. */
export function offset(base: PtxValue, bytes: number | bigint): PtxValue {
  const distance = integerNode(bytes);
  return new Composite((mention) => {
    const node = operandNode(base, mention);
    return Number(bytes) === 0 ? node : binaryNode(node, "+", distance);
  });
}

/** `[base+bytes]`: the memory at a register's address, or in a variable. */
export function at(base: PtxValue, bytes: number | bigint = 0): PtxValue {
  const address = offset(base, bytes);
  return new Composite((mention) => listNode("brackets", [address.toNode(mention)]));
}

/** `[texture, {x, y}]`, or `[texture, sampler, {x, y}]`; likewise for a surface or a tensor map. */
export function image(...parts: readonly PtxOperand[]): PtxValue {
  return new Composite((mention, type) =>
    listNode(
      "brackets",
      parts.map((it) => operandNode(it, mention, type)),
    ),
  );
}

/** `v.x` of a vector register, or the `a.b0` of a video instruction. */
export function part(register: PtxNamed, selector: string): PtxValue {
  checkModifier(selector);
  return new Composite((mention) => {
    const node = operandNode(register, mention);
    return node.kind === "name" ? { ...node, suffix: selector } : refuse("only a register has parts");
  });
}

/** `d|p`: two results. */
export function pair(first: PtxOperand, second: PtxValue): PtxValue {
  return new Composite((mention) => binaryNode(operandNode(first, mention), "|", operandNode(second, mention)));
}

/** `!p` */
export function not(predicate: PtxValue): PtxValue {
  return new Composite((mention) => unaryNode("!", operandNode(predicate, mention)));
}

/** The `-a` of `vmad`. */
export function negated(register: PtxValue): PtxValue {
  return new Composite((mention) => unaryNode("-", operandNode(register, mention)));
}

/** `generic(variable)`, in an initialiser. */
export function generic(variable: PtxNamed): PtxValue {
  return new Composite((mention) => {
    return { kind: "application", start: 0, target: nameNode("generic"), argument: operandNode(variable, mention) };
  });
}

/** `_`: a result that is not wanted. */
export const sink: PtxValue = new Composite(() => nameNode("_"));

/** @internal Every special register by name; a vector one has `x`, `y`, `z` and `w` too. */
export function specialRegisters(): Record<string, PtxValue> {
  const named = (name: string, suffix?: string): PtxValue => new Composite(() => nameNode(`%${name}`, suffix));
  const entries = [...SPECIAL_REGISTERS].map(([name, { isVector }]) => {
    const components = isVector ? [..."xyzw"].map((letter) => [letter, named(name, letter)]) : [];
    return [name, Object.assign(named(name), Object.fromEntries(components))];
  });
  return Object.fromEntries(entries);
}
