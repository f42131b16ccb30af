import type { AddressInitializer, Variable } from "../checked.ts";
import { PTX_LIMITS } from "../limits.ts";
import { printExpression } from "../syntax/print.ts";
import type { Expression } from "../syntax/tree.ts";
import { PTX_TYPES, type PtxType } from "../types.ts";
import { constantBits, evaluate, evaluateInteger, isInteger } from "./constants.ts";
import type { Context } from "./context.ts";
import type { Mutable } from "./declarations.ts";
import { splitOffset } from "./offsets.ts";
import { fail } from "./problem.ts";
import { didYouMean, listOf, plural } from "./wording.ts";

const ADDRESS_MODES = ["wrap", "mirror", "clamp_ogl", "clamp_to_edge", "clamp_to_border"];
const NUMERIC_MEMBERS = `width height depth channel_data_type channel_order normalized_coords
  force_unnormalized_coords array_size num_mipmap_levels num_samples memory_layout`.split(/\s+/);
const NAMED_MEMBERS = new Map([
  ["filter_mode", ["nearest", "linear"]],
  ["addr_mode_0", ADDRESS_MODES],
  ["addr_mode_1", ADDRESS_MODES],
  ["addr_mode_2", ADDRESS_MODES],
]);

export function initialize(context: Context, variable: Mutable<Variable>, node: Expression): void {
  if (variable.linkage === "extern") fail("initializer", "an .extern variable cannot have an initialiser", node);
  if (PTX_TYPES[variable.type].kind === "opaque") {
    variable.members = readMembers(node);
    return;
  }
  const shape = variable.vectorLength > 1 ? [...variable.dimensions, variable.vectorLength] : variable.dimensions;
  const elementSize = PTX_TYPES[variable.type].bits / 8;
  const leaves: Expression[] = [];
  flatten(node, shape, 0, leaves);
  if (leaves.length % variable.vectorLength !== 0)
    fail("initializer", "a vector needs a value for every element", node);
  context.initializerBytes += leaves.length * elementSize;
  if (context.initializerBytes > PTX_LIMITS.initializerBytes) {
    fail("limit", `the module initialises more than ${PTX_LIMITS.initializerBytes / 2 ** 20} MiB`, node);
  }

  const bytes = new Uint8Array(leaves.length * elementSize);
  const addresses: AddressInitializer[] = [];
  leaves.forEach((leaf, index) => {
    const byteOffset = index * elementSize;
    const value = readLeaf(context, variable, leaf);
    if (typeof value !== "bigint" && value.symbol === variable)
      fail("initializer", "a variable cannot hold its own address", leaf);
    if (typeof value !== "bigint") addresses.push({ ...value, byteOffset });
    else
      for (let byte = 0; byte < elementSize; byte++)
        bytes[byteOffset + byte] = Number((value >> BigInt(8 * byte)) & 0xffn);
  });
  variable.initializer = { bytes, addresses };
}

/** ptxas lays the values end to end: a short inner list is not padded, as it would be in C. */
function flatten(node: Expression, shape: readonly number[], depth: number, leaves: Expression[]): void {
  if (depth === shape.length) {
    if (node.kind === "braces") fail("initializer", "expected one value here, not a list", node);
    leaves.push(node);
    return;
  }
  if (node.kind !== "braces") fail("initializer", "an array or vector is initialised with a list in braces", node);
  if (node.elements.length > shape[depth]) {
    const message = `this list has ${plural(node.elements.length, "value")}, with room for ${shape[depth]}`;
    fail("initializer", message, node.elements.at(-1) ?? node);
  }
  for (const element of node.elements) flatten(element, shape, depth + 1, leaves);
}

type Address = Omit<AddressInitializer, "byteOffset">;

function readLeaf(context: Context, { type }: Variable, node: Expression): bigint | Address {
  if (node.kind === "application" && node.target.kind === "integer") {
    context.require("7.1", "the mask() operator", node);
    const mask = evaluateInteger(node.target);
    const shift = [0, 8, 16, 24, 32, 40, 48, 56].find((bits) => mask === 0xffn << BigInt(bits));
    if (shift === undefined) fail("initializer", "a mask selects one whole byte, as 0xff00 does", node);
    const address = readAddress(context, node.argument);
    if (address) return { ...address, byteSize: 1, shift };
    context.require("7.3", "mask() of a number", node);
    return (evaluateInteger(node.argument) >> BigInt(shift)) & 0xffn;
  }
  const address = readAddress(context, node);
  if (!address) return initialBits(node, type);
  const { kind, bits } = PTX_TYPES[type];
  if (kind !== "unsigned" || bits < 32) fail("initializer", `an address is .u32 or .u64, not .${type}`, node);
  return { ...address, byteSize: bits / 8, shift: 0 };
}

/** Unlike an operand, a variable of a bit type takes any float. */
function initialBits(node: Expression, type: PtxType): bigint {
  const { kind, bits } = PTX_TYPES[type];
  if (kind !== "bits" || isInteger(evaluate(node))) return constantBits(node, type);
  return constantBits(node, bits === 32 ? "f32" : "f64");
}

function readAddress(context: Context, node: Expression): Pick<Address, "symbol" | "addend" | "generic"> | undefined {
  const split = splitOffset(node);
  if (!split) return undefined;
  const { base } = split;
  const isGeneric = base.kind === "application" && printExpression(base.target) === "generic";
  if (isGeneric) context.require("3.1", "generic()", base);
  const name = isGeneric ? base.argument : base;
  if (name.kind !== "name") fail("initializer", "expected a name, generic(name) or a constant", name);
  const symbol = context.resolve(name);
  const addend = Number(split.offset);
  if (symbol.kind === "function") {
    context.require(symbol.isEntry ? "3.1 sm_35" : "2.1", "the address of a function", name);
    return { symbol, addend, generic: isGeneric };
  }
  if (symbol.kind !== "variable" || (symbol.space !== "global" && symbol.space !== "const")) {
    fail("initializer", "an initialiser can hold only the address of a function or a .global or .const variable", name);
  }
  context.require("2.1", "an address in an initialiser", name);
  return { symbol, addend, generic: isGeneric || (context.header.version < 31 && symbol.space === "global") };
}

function readMembers(node: Expression): Map<string, string | number> {
  const usage = "a texture, sampler or surface is initialised like { filter_mode = nearest }";
  if (node.kind !== "braces") fail("initializer", usage, node);
  const members = new Map<string, string | number>();
  for (const member of node.elements) {
    if (member.kind !== "member") fail("initializer", usage, member);
    const { name, value } = member;
    const choices = NAMED_MEMBERS.get(name);
    if (choices) {
      const choice = printExpression(value);
      if (!choices.includes(choice)) fail("initializer", `${name} is ${listOf(choices)}`, value);
      members.set(name, choice);
    } else if (NUMERIC_MEMBERS.includes(name)) {
      members.set(name, Number(evaluateInteger(value)));
    } else {
      const hint = didYouMean(name, [...NUMERIC_MEMBERS, ...NAMED_MEMBERS.keys()]);
      fail("initializer", `${name} is not a member of a texture, sampler or surface${hint}`, member);
    }
  }
  return members;
}
