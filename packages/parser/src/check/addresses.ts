import type { AddressOperand, ImageOperand, RegisterOperand, Variable } from "../checked.ts";
import type { Expression, NameNode, SubscriptNode } from "../syntax/tree.ts";
import type { OperandRule } from "../table/match.ts";
import { PTX_TYPES, type PtxType } from "../types.ts";
import { evaluateInteger } from "./constants.ts";
import type { Context } from "./context.ts";
import { splitOffset } from "./offsets.ts";
import { fail } from "./problem.ts";
import { checkScalar, checkVector, requireHandle } from "./values.ts";

/** A generic access can name a variable of these spaces; the others need a cvta. */
const GENERIC_SPACES = ["global", "shared", "local"];

export function checkAddress(context: Context, node: Expression, rule: OperandRule): AddressOperand {
  if (node.kind === "index") return checkElement(context, node, rule);
  if (node.kind !== "brackets" && context.mayOmitBrackets) return checkPlace(context, node, rule);
  if (node.kind !== "brackets" || node.elements.length !== 1) {
    fail("operand", "expected an address in brackets here, such as [pointer] or [pointer+4]", node);
  }
  if (node.suffix !== undefined) {
    if (node.suffix !== "unified") fail("syntax", `an address cannot be followed by .${node.suffix}`, node);
    context.require("8.0 sm_90", "a .unified address", node);
  }
  return checkPlace(context, node.elements[0], rule);
}

/** What stands inside the brackets. */
function checkPlace(context: Context, inside: Expression, rule: OperandRule): AddressOperand {
  const split = splitOffset(inside);
  if (!split) {
    if (rule.space !== "local") fail("operand", "only .local memory can be addressed by a bare number", inside);
    return { kind: "address", byteOffset: evaluateInteger(inside) };
  }
  if (split.base.kind !== "name") fail("syntax", "an address is a register or a variable, plus a constant", inside);
  const base = checkBase(context, split.base);
  if (base.kind === "variable") checkSpace(base, split.base, rule);
  return { kind: "address", base, byteOffset: split.offset };
}

function checkBase(context: Context, node: NameNode): RegisterOperand | Variable {
  const entity = context.resolve(node);
  if (node.suffix !== undefined) fail("syntax", `an address cannot have the component .${node.suffix}`, node);
  if (entity.kind === "variable") return entity;
  if (entity.kind !== "register") fail("operand", `${node.name} is not a register or a variable`, node);
  const { kind, bits } = PTX_TYPES[entity.type];
  if (kind === "float" || kind === "predicate" || bits > 64) {
    fail("type", `${node.name} is .${entity.type}, but an address needs an integer register`, node);
  }
  return checkScalar(context, node, { name: "address", role: "source", type: entity.type }) as RegisterOperand;
}

function checkSpace({ name, space, type }: Variable, node: NameNode, rule: OperandRule): void {
  if (PTX_TYPES[type].kind === "opaque" && space !== "param") {
    fail("operand", `${name} is a .${type}, which only texture and surface instructions can use`, node);
  }
  if (rule.space === undefined ? !GENERIC_SPACES.includes(space) : rule.space !== space) {
    fail(
      "operand",
      `${name} is in .${space} space, but this address is ${rule.space ? `.${rule.space}` : "generic"}`,
      node,
    );
  }
}

/** `array[2]` or `array[i+1]`. */
export function checkElement(context: Context, node: SubscriptNode, rule?: OperandRule): AddressOperand {
  const name = node.target as NameNode;
  const base = checkBase(context, name);
  if (base.kind !== "variable" || base.dimensions.length === 0) fail("operand", `${name.name} is not an array`, node);
  if (rule) checkSpace(base, name, rule);
  const scale = (PTX_TYPES[base.type].bits / 8) * base.vectorLength;
  const split = splitOffset(node.argument);
  if (!split) return { kind: "address", base, byteOffset: evaluateInteger(node.argument) * BigInt(scale) };
  const register = split.base.kind === "name" ? checkBase(context, split.base) : undefined;
  if (register?.kind !== "register") fail("operand", "an index is a register or a constant", node.argument);
  return { kind: "address", base, index: { register, scale }, byteOffset: split.offset * BigInt(scale) };
}

/** `[image]`, `[image, {coordinates}]` or `[texture, sampler, {coordinates}]`. */
export function checkImage(context: Context, node: Expression, rule: OperandRule): ImageOperand {
  const isIndependent = context.header.target.texmodeIndependent;
  const takesSampler = rule.type === "texref" && rule.coordinates !== undefined;
  const counts = rule.coordinates ? (takesSampler ? [2, 3] : [2]) : [1];
  if (node.kind !== "brackets" || !counts.includes(node.elements.length)) {
    fail("operand", `expected [${rule.name}${rule.coordinates ? ", {coordinates}" : ""}] here`, node);
  }
  const hasSampler = node.elements.length === 3;
  if (takesSampler && hasSampler !== isIndependent) {
    const wanted = isIndependent ? "[texture, sampler, {coordinates}]" : "[texture, {coordinates}]";
    fail("operand", `under texmode_${isIndependent ? "independent" : "unified"} this operand is ${wanted}`, node);
  }
  // A unified texture is its own sampler.
  const kind = rule.type === "samplerref" && !isIndependent ? "texref" : rule.type;
  const image = checkHandle(context, node.elements[0], rule.space === "tensor" ? undefined : kind);
  const sampler = hasSampler ? checkHandle(context, node.elements[1], "samplerref") : undefined;
  const last = node.elements[node.elements.length - 1];
  const place = rule.coordinates;
  const coordinates = place ? checkVector(context, last, { ...place, mayMix: true }, place.lengths ?? [1]) : [];
  return { kind: "image", image, sampler, coordinates };
}

/** With no `type`, any address will do: a tensor map is plain memory. */
function checkHandle(context: Context, node: Expression, type: PtxType | undefined): RegisterOperand | Variable {
  if (node.kind !== "name") fail("operand", "expected the name of a variable or register here", node);
  const handle = checkBase(context, node);
  if (type === undefined) return handle;
  if (handle.kind === "register") {
    requireHandle(context, type, handle.type, node);
  } else if ((handle.space === "tex" ? "texref" : handle.type) !== type) {
    fail("type", `${node.name} is not a .${type}`, node);
  }
  return handle;
}
