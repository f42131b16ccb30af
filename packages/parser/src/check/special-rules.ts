// The few rules that tie an instruction to more than the types of its operands.

import type { Instruction, Operand, Variable } from "../checked.ts";
import type { InstructionNode } from "../syntax/tree.ts";
import { PTX_TYPES } from "../types.ts";
import type { Context } from "./context.ts";
import { fail } from "./problem.ts";

type SpecialRule = (context: Context, instruction: Instruction, node: InstructionNode) => void;

/** An address in these spaces fits 32 bits in any module. */
const SMALL_SPACE = /^(shared|local|const|param|tensormap)/;

function variableOf(operand: Operand): Variable | undefined {
  const named = operand.kind === "address" ? operand.base : operand.kind === "symbol" ? operand.symbol : undefined;
  return named?.kind === "variable" ? named : undefined;
}

function constantOf(operand: Operand | undefined): bigint | undefined {
  return operand?.kind === "immediate" ? operand.bits : undefined;
}

/** Inputs are read-only, results are write-only, and the `.param` variables of a call take no guard. */
const checkParameterAccess: SpecialRule = (context, { opcode, operands, guard }, node) => {
  const index = opcode === "st" ? 0 : 1;
  const variable = variableOf(operands[index]);
  if (variable?.space !== "param") return;
  const role = context.roleOf(variable);
  const refuse = (why: string): never => fail("operand", `${variable.name} ${why}`, node.operands[index]);
  if (role === "parameter" && opcode === "st") refuse("is an input parameter, which is read-only");
  if (role === "result" && opcode === "ld") refuse("is this function's result, which can only be written");
  if (role === "argument" && guard) refuse("belongs to a call, so its access cannot have a guard");
};

const checkAddressWidth: SpecialRule = (context, { modifiers, operands }, node) => {
  for (const operand of operands) {
    if (operand.kind !== "address" || operand.base?.kind !== "register") continue;
    const isNarrow = PTX_TYPES[operand.base.type].bits === 32;
    if (isNarrow && !modifiers.some((modifier) => SMALL_SPACE.test(modifier))) context.useNarrowAddress(node);
  }
};

const checkSymbolSpace: SpecialRule = (_, { modifiers, operands }, node) => {
  const space = modifiers.at(-1)?.split("::")[0] ?? "shared";
  const variable = variableOf(operands[1]);
  if (variable && variable.space !== space) {
    fail("operand", `${variable.name} is in .${variable.space} space, not .${space}`, node.operands[1]);
  }
};

const checkConversion: SpecialRule = (context, { types }, node) => {
  if (types[0] === "u32") context.useNarrowAddress(node);
};

const checkCacheHint: SpecialRule = (_, { opcode, modifiers }, node) => {
  if (modifiers.includes("L2::cache_hint") && modifiers.some((modifier) => modifier.startsWith("shared"))) {
    fail("instruction", `${opcode} takes .L2::cache_hint only for global memory`, node);
  }
};

const checkArrival: SpecialRule = (_, { modifiers, operands }, node) => {
  if (modifiers.includes("arrive") && constantOf(operands[1]) === 0n) {
    fail("operand", "an arrival needs a thread count above zero", node.operands[1]);
  }
};

const checkMbarrier: SpecialRule = (context, { modifiers, operands }, node) => {
  const variable = operands.map(variableOf).find(Boolean);
  if (variable && variable.space !== "shared") {
    fail("operand", `an mbarrier lives in shared memory, but ${variable.name} is .${variable.space}`, node);
  }
  if (operands[0].kind === "sink" && modifiers[0] === "arrive") context.require("7.1", "mbarrier.arrive into _", node);
};

const checkCopy: SpecialRule = (_, { name, operands: [, , size, length] }, node) => {
  if (name !== "cp.async" || length?.kind !== "immediate" || length.type !== "u32") return;
  if (length.bits > (constantOf(size) ?? 0n)) {
    fail("operand", "the source length cannot exceed the size of the copy", node.operands[3]);
  }
};

const checkAlignment: SpecialRule = (_, { operands }, node) => {
  const alignment = constantOf(operands[2]) ?? 1n;
  if ((alignment & (alignment - 1n)) !== 0n) fail("operand", "an alignment is a power of two", node.operands[2]);
};

const checkNegations: SpecialRule = (_, { operands }, node) => {
  const [, a, b, c] = operands.map((operand) => operand.kind === "register" && operand.negated);
  if (a !== b && c) fail("operand", "vmad can negate the product or the addend, but not both", node);
};

const checkTexture: SpecialRule = (context, { operands: [result, texture] }, node) => {
  if (result.kind === "pair") context.require("7.1 sm_60", "a texture's residency predicate", node);
  if (texture.kind === "image" && texture.coordinates.length < 4) {
    context.require("1.2", "a fetch with fewer than four coordinates", node);
  }
};

const checkQuery: SpecialRule = (_, { modifiers, operands: [, source] }, node) => {
  const isTexture = source.kind === "image" && source.image.kind === "variable" && source.image.type === "texref";
  if (isTexture && modifiers.includes("force_unnormalized_coords")) {
    fail("operand", "only a .samplerref has .force_unnormalized_coords", node.operands[1]);
  }
};

/** By opcode. */
export const SPECIAL_RULES: ReadonlyMap<string, readonly SpecialRule[]> = new Map(
  Object.entries({
    ld: [checkAddressWidth, checkParameterAccess],
    st: [checkAddressWidth, checkParameterAccess],
    ldu: [checkAddressWidth],
    prefetch: [checkAddressWidth],
    cvta: [checkConversion, checkSymbolSpace],
    mapa: [checkSymbolSpace],
    getctarank: [checkSymbolSpace],
    atom: [checkAddressWidth, checkCacheHint],
    red: [checkAddressWidth, checkCacheHint],
    bar: [checkArrival],
    barrier: [checkArrival],
    mbarrier: [checkAddressWidth, checkMbarrier],
    cp: [checkCopy],
    alloca: [checkAlignment],
    vmad: [checkNegations],
    tex: [checkTexture],
    txq: [checkQuery],
    tld4: [checkTexture],
  }),
);
