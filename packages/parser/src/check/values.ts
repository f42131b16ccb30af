// Operands that are values: registers, constants, special registers, symbols and vectors of them.

import type { Operand, Register, RegisterOperand, SpecialOperand, SymbolOperand } from "../checked.ts";
import { printExpression } from "../syntax/print.ts";
import type { Expression, NameNode } from "../syntax/tree.ts";
import type { OperandRule } from "../table/match.ts";
import { type SpecialRegister, specialRegisterNamed } from "../table/special-registers.ts";
import { PTX_TYPES, type PtxType, type TypeInfo, type TypeKind } from "../types.ts";
import { constantBits, evaluateInteger, WARP_SIZE_NAME } from "./constants.ts";
import type { Context } from "./context.ts";
import { splitOffset } from "./offsets.ts";
import { fail } from "./problem.ts";
import type { Entity } from "./scope.ts";
import { listOf, plural } from "./wording.ts";

/** The part of an operand's rule that says which values fit. */
export type ValueRule = Pick<OperandRule, "name" | "role" | "type"> &
  Partial<OperandRule> & {
    /** Only the size of a register matters. */
    readonly untyped?: boolean;
    /** A vector may hold both integers and floats, as the coordinates of a texture array do. */
    readonly mayMix?: boolean;
  };

const COMPONENTS = new Map([..."xyzwrgba"].map((letter, index) => [letter, index % 4]));

/** Whether a register of type `held` can be an operand of type `wanted` (PTX ISA, "Operand Type Information"). */
export function typeFits(held: PtxType, wanted: PtxType, mayBeWider = false): boolean {
  if (held === wanted) return true;
  const [register, operand] = [PTX_TYPES[held], PTX_TYPES[wanted]];
  if (register.kind === "predicate" || operand.kind === "predicate") return false;
  if (register.bits < operand.bits || (register.bits > operand.bits && !mayBeWider)) return false;
  if (register.kind === "bits" || operand.kind === "bits") return true;
  return register.kind !== "float" && operand.kind !== "float" && wanted !== "u16x2" && wanted !== "s16x2";
}

export function registerOperand(register: Register, type: PtxType, element = 0): RegisterOperand {
  return { kind: "register", register, type, element, negated: false };
}

export function checkScalar(context: Context, node: Expression, rule: ValueRule): Operand {
  if (node.kind === "name" && node.name !== WARP_SIZE_NAME) return checkName(context, node, rule);
  if (node.kind === "braces") {
    if (node.elements.length === 1 && rule.mayBrace) {
      return checkScalar(context, node.elements[0], { ...rule, mayBrace: false });
    }
    fail("operand", "expected one value here; a vector needs .v2 or .v4 on the instruction", node);
  }
  if (node.kind === "brackets") fail("operand", "expected a register here, not an address; ld reads memory", node);
  if (rule.role === "destination") fail("operand", "the result needs a register", node);
  if (node.kind === "integer" || node.kind === "float") return checkImmediate(node, rule);
  if (node.kind === "unary" && node.operand.kind === "name" && node.operand.name !== WARP_SIZE_NAME) {
    const isAllowed = node.operator === "!" ? rule.type === "pred" : node.operator === "-" && rule.negatable;
    if (!isAllowed) fail("operand", `${node.operator} cannot be applied to a register here`, node);
    const operand = checkName(context, node.operand, rule);
    return operand.kind === "register" ? { ...operand, negated: true } : fail("operand", "expected a register", node);
  }
  const split = splitOffset(node);
  if (!split) return checkImmediate(node, rule);
  const { base, offset } = split;
  if (base.kind !== "name" || rule.registerOnly || rule.selectors) {
    fail("operand", `${printExpression(node)} cannot stand here`, node);
  }
  const operand = checkName(context, base, { ...rule, symbolic: true });
  if (operand.kind === "symbol") return { ...operand, byteOffset: Number(offset) };
  if (operand.kind === "register" && !["float", "predicate"].includes(PTX_TYPES[rule.type].kind)) {
    return { ...operand, addend: offset };
  }
  return fail("operand", "a constant can be added only to an integer register or to a variable's address", node);
}

function checkImmediate(node: Expression, { name, type, values, registerOnly }: ValueRule): Operand {
  if (registerOnly) fail("operand", "this operand must be a register", node);
  const bits = constantBits(node, type);
  if (values && !values.includes(Number(evaluateInteger(node)))) {
    fail("operand", `the ${name} must be ${values.text}, not ${printExpression(node)}`, node);
  }
  return { kind: "immediate", type, bits };
}

function checkName(context: Context, node: NameNode, rule: ValueRule): Operand {
  if (rule.role === "constant") fail("operand", `the ${rule.name} must be a constant`, node);
  const entity = context.scope.lookup(node.name);
  if (entity?.kind === "register") return checkRegister(context, entity, node, rule);
  if (node.name === "_") {
    return rule.sinkable ? { kind: "sink", type: rule.type } : fail("operand", "the sink _ cannot stand here", node);
  }
  const special = entity ? undefined : specialRegisterNamed(node.name);
  if (!special) return checkSymbol(context, context.resolve(node), node, rule);
  if (special.isVector !== true ? node.suffix !== undefined : !COMPONENTS.has(node.suffix ?? "")) {
    fail(
      "operand",
      special.isVector ? `${node.name} needs a component: .x, .y or .z` : `${node.name} has no components`,
      node,
    );
  }
  return checkSpecial(context, special, node, rule, COMPONENTS.get(node.suffix ?? "") ?? 0);
}

function checkRegister(context: Context, register: Register, node: NameNode, rule: ValueRule): RegisterOperand {
  const { name, suffix } = node;
  checkRegisterType(context, register, node, rule);
  if (register.vectorLength > 1) {
    if (rule.selectors) fail("operand", `a video instruction cannot use the vector ${name}`, node);
    const element = COMPONENTS.get(suffix ?? "") ?? register.vectorLength;
    if (element < register.vectorLength) return registerOperand(register, rule.type, element);
    const components = [..."xyzw".slice(0, register.vectorLength)].map((letter) => `.${letter}`);
    fail("operand", `${name} is a vector; pick its ${listOf(components)}`, node);
  }
  const operand = registerOperand(register, rule.type);
  if (suffix === undefined) {
    return rule.needsSelector
      ? fail("operand", `${name} needs a selector, such as .${rule.selectors?.[0]}`, node)
      : operand;
  }
  if (!rule.selectors) fail("operand", `${name} is not a vector, so it has no .${suffix}`, node);
  if (!rule.selectors.some((selector) => selectorFits(selector, suffix))) {
    fail(
      "operand",
      `.${suffix} is no selector here; use ${listOf(rule.selectors.map((choice) => `.${choice}`))}`,
      node,
    );
  }
  return { ...operand, selector: suffix };
}

function selectorFits(selector: string, suffix: string): boolean {
  if (selector === "hxy") return /^h[0-3]{2}$/.test(suffix);
  return selector === "bxyzw" ? /^b[0-7]{4}$/.test(suffix) : selector === suffix;
}

function checkRegisterType(context: Context, register: Register, node: NameNode, rule: ValueRule): void {
  context.use(register, node);
  if (typeFits(register.type, rule.type, rule.wider)) return;
  const [held, wanted] = [PTX_TYPES[register.type], PTX_TYPES[rule.type]];
  if (rule.untyped && held.bits === wanted.bits) return;
  let hint = "; cvt converts between sizes";
  if (held.kind === "predicate") hint = "; selp turns a predicate into a number";
  else if (wanted.kind === "predicate") hint = "; setp makes a predicate";
  else if (held.bits === wanted.bits) hint = `; a .b${held.bits} register would fit`;
  fail("type", `${node.name} is .${register.type}, but this operand is .${rule.type}${hint}`, node);
}

function checkSpecial(
  context: Context,
  special: SpecialRegister,
  node: NameNode,
  rule: ValueRule,
  element: number,
): SpecialOperand {
  if (rule.role === "destination") fail("operand", `${node.name} is read-only`, node);
  if (!rule.special) fail("operand", `only mov and integer cvt read ${node.name}; move it to a register first`, node);
  const { bits } = PTX_TYPES[rule.type];
  const mayNarrow = rule.wider === true || bits >= (special.narrowest ?? Number.POSITIVE_INFINITY);
  if (PTX_TYPES[rule.type].kind === "float" || !typeFits(special.type, rule.type, mayNarrow)) {
    fail("type", `${node.name} is .${special.type}, but this operand is .${rule.type}`, node);
  }
  context.require(special.since, node.name, node);
  return { kind: "special", name: node.name.slice(1), element, type: rule.type };
}

function checkSymbol(context: Context, symbol: Entity, node: NameNode, rule: ValueRule): SymbolOperand {
  const { name } = node;
  if (symbol.kind !== "variable" && symbol.kind !== "function") {
    fail("operand", `${name} is a label, and cannot be used as a value`, node);
  }
  if (!rule.symbolic || node.suffix !== undefined) {
    const what = symbol.kind === "function" ? "a function" : `a .${symbol.space} variable`;
    fail("operand", `${name} is ${what}, not a register; ld and st reach memory, and mov takes an address`, node);
  }
  const { kind, bits } = PTX_TYPES[rule.type];
  if (kind === "float" || kind === "predicate") fail("type", `the address of ${name} cannot be .${rule.type}`, node);
  if (symbol.kind === "function") {
    context.require(symbol.isEntry ? "3.1 sm_35" : "2.1", "the address of a function", node);
  } else if (symbol.space === "param" && context.roleOf(symbol) === "argument") {
    fail("operand", `${name} belongs to a call, and has no address`, node);
  } else if (symbol.space === "param" && context.roleOf(symbol) === "result") {
    context.require("6.0 sm_30", "the address of a result", node);
  } else if (symbol.space === "tex" || PTX_TYPES[symbol.type].kind === "opaque") {
    requireHandle(context, symbol.space === "tex" ? "texref" : symbol.type, rule.type, node);
  } else if (symbol.space === "global" && bits === 32) {
    context.useNarrowAddress(node);
  }
  return { kind: "symbol", symbol, byteOffset: 0, type: rule.type };
}

/** For a texture, sampler or surface that is held in a register of the type `holder`. */
export function requireHandle(context: Context, type: PtxType, holder: PtxType, node: NameNode): void {
  context.require("3.1 sm_20", `a .${type} held in a register`, node);
  if (PTX_TYPES[holder].bits !== 64) fail("type", `a .${type} is held in a 64-bit register`, node);
}

/** `{a, b}`, or the name of a vector register. */
export function checkVector(
  context: Context,
  node: Expression,
  rule: ValueRule,
  lengths: readonly number[],
): Operand[] {
  const expectLength = (length: number): void => {
    if (lengths.includes(length)) return;
    const wanted = lengths.length > 1 ? `${listOf(lengths.map(String))} values` : plural(lengths[0], "value");
    fail("operand", `expected ${wanted} in braces here, but found ${length}`, node);
  };
  if (node.kind === "braces") {
    expectLength(node.elements.length);
    const held: TypeInfo[] = [];
    for (const element of node.elements) {
      const entity = element.kind === "name" ? context.scope.lookup(element.name) : undefined;
      if (entity?.kind === "register") held.push(PTX_TYPES[entity.type]);
    }
    if (held.some(({ bits }) => bits !== held[0].bits))
      fail("type", "the registers of a vector must all have one size", node);
    const has = (...kinds: TypeKind[]): boolean => held.some(({ kind }) => kinds.includes(kind));
    if (!rule.mayMix && has("float") && has("signed", "unsigned"))
      fail("type", "a vector cannot mix float and integer registers", node);
    const elementRule: ValueRule = {
      ...rule,
      mayBrace: false,
      special: true,
      sinkable: rule.role === "destination" && node.elements.length > 1,
      // ptxas takes a vector for plain bits unless it is all floats. Matrix fragments are held to their types.
      untyped: rule.mayBrace && has("bits", "signed", "unsigned"),
    };
    const elements = node.elements.map((element) => checkScalar(context, element, elementRule));
    if (elements.every((element) => element.kind === "sink")) fail("operand", "this vector holds only sinks", node);
    return elements;
  }
  if (node.kind === "name" && node.suffix === undefined) {
    const entity = context.scope.lookup(node.name);
    if (entity?.kind === "register" && entity.vectorLength > 1) {
      expectLength(entity.vectorLength);
      checkRegisterType(context, entity, node, rule);
      return Array.from({ length: entity.vectorLength }, (_, element) => registerOperand(entity, rule.type, element));
    }
    const special = entity ? undefined : specialRegisterNamed(node.name);
    if (special?.isVector && rule.mayBrace) {
      expectLength(4);
      return [0, 1, 2, 3].map((element) => checkSpecial(context, special, node, rule, element));
    }
    if (!special) context.resolve(node);
  }
  expectLength(1);
  return [checkScalar(context, node, rule)];
}
