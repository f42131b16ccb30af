import type { Operand, Parameter, Variable } from "../checked.ts";
import type { Expression, InstructionNode } from "../syntax/tree.ts";
import { PTX_TYPES } from "../types.ts";
import type { Context } from "./context.ts";
import { distinctSignatures } from "./functions.ts";
import { splitOffset } from "./offsets.ts";
import { fail } from "./problem.ts";
import type { Signature } from "./scope.ts";
import { checkScalar, checkVector, typeFits } from "./values.ts";
import { plural } from "./wording.ts";

/** Returns the results, the callee and the arguments of `call (results), callee, (arguments), prototype`. */
export function checkCall(context: Context, node: InstructionNode): Operand[] {
  const rest = [...node.operands];
  const takeList = (): readonly Expression[] => {
    const [first] = rest;
    if (first?.kind !== "parentheses") return [];
    rest.shift();
    return first.elements;
  };
  const results = takeList();
  const name = rest.shift();
  const values = takeList();
  const prototype = rest.shift();
  if (name?.kind !== "name" || rest.length > 0 || (prototype && prototype.kind !== "name")) {
    fail("syntax", "a call is written call (results), function, (arguments);", name ?? node);
  }

  const entity = context.resolve(name);
  let callee: Operand;
  let signatures: readonly Signature[];
  if (entity.kind === "function") {
    if (entity.isEntry) fail("call", `${name.name} is a kernel, which can be launched but not called`, name);
    if (prototype) fail("call", "a direct call takes no prototype; its arguments go in parentheses", prototype);
    if (!context.calls.has(entity)) context.calls.set(entity, node);
    callee = { kind: "symbol", symbol: entity, byteOffset: 0, type: "u64" };
    signatures = [entity];
  } else {
    if (entity.kind !== "register") fail("call", `${name.name} is not a function`, name);
    context.require("2.1 sm_20", "an indirect call", node);
    if (!prototype) fail("call", "an indirect call must end with the label of a .callprototype or .calltargets", node);
    callee = checkScalar(context, name, {
      name: "callee",
      role: "source",
      type: entity.type.endsWith("32") ? "u32" : "u64",
    });
    signatures = signaturesOf(context, prototype);
  }
  const [lists] = signatures.map((signature) => [
    checkList(context, node, results, signature, "results"),
    checkList(context, node, values, signature, "parameters"),
  ]);
  return [lists[0], callee, lists[1]];
}

function signaturesOf(context: Context, node: Expression & { kind: "name" }): readonly Signature[] {
  const entity = context.resolve(node);
  if (entity.kind === "calltargets") return entity.signatures;
  const signatures = entity.kind === "variable" ? signaturesInTable(entity) : [];
  if (signatures.length > 0) return signatures;
  return fail("call", `${node.name} is not a .callprototype, a .calltargets list or a table of functions`, node);
}

const tables = new WeakMap<Variable, readonly Signature[]>();

function signaturesInTable(table: Variable): readonly Signature[] {
  let signatures = tables.get(table);
  if (!signatures) {
    const symbols = (table.initializer?.addresses ?? []).map(({ symbol }) => symbol);
    signatures = distinctSignatures(symbols.filter((symbol) => symbol.kind === "function"));
    tables.set(table, signatures);
  }
  return signatures;
}

function checkList(
  context: Context,
  call: InstructionNode,
  nodes: readonly Expression[],
  signature: Signature,
  side: "results" | "parameters",
): Operand {
  const formals = signature[side];
  const last = formals.at(-1);
  // The argument for a last parameter such as `rest[]` may be left out.
  const omitsUnsized = last?.kind === "variable" && last.byteSize === 0 && nodes.length === formals.length - 1;
  if (nodes.length !== formals.length && !omitsUnsized) {
    const has =
      side === "results" ? `returns ${plural(formals.length, "value")}` : `takes ${plural(formals.length, "argument")}`;
    fail("call", `${signature.name} ${has}, but this call has ${nodes.length}`, call);
  }
  const role = side === "results" ? "destination" : "source";
  return { kind: "list", elements: nodes.map((node, index) => checkArgument(context, node, formals[index], role)) };
}

/** False for a part of a register, or anything computed from one. */
function isWhole(node: Expression): boolean {
  if (node.kind === "name") return node.suffix === undefined;
  return node.kind !== "braces" && !splitOffset(node.kind === "unary" ? node.operand : node);
}

function checkArgument(context: Context, node: Expression, formal: Parameter, role: "source" | "destination"): Operand {
  const { name, type, vectorLength } = formal;
  if (!isWhole(node)) {
    fail("syntax", "a call takes whole registers, .param variables and constants", node);
  }
  const isArray = formal.kind === "variable" && formal.dimensions.length > 0;
  const actual = node.kind === "name" ? context.scope.lookup(node.name) : undefined;
  if (actual?.kind === "variable" && actual.space === "param") {
    if (context.roleOf(actual) !== "argument") {
      fail(
        "call",
        `${actual.name} is this function's own; a call needs a register or a .param variable of the body`,
        node,
      );
    }
    const byteSize = formal.kind === "variable" ? formal.byteSize : (PTX_TYPES[type].bits / 8) * vectorLength;
    if (actual.byteSize !== byteSize && byteSize > 0) {
      fail("call", `${actual.name} has ${plural(actual.byteSize, "byte")}, but ${name} has ${byteSize}`, node);
    }
    if (actual.dimensions.length > 0 !== isArray || !typeFits(actual.type, type)) {
      fail("call", `${actual.name} does not have the type of the parameter ${name}`, node);
    }
    if (formal.kind === "variable" && actual.alignment !== formal.alignment) {
      fail("call", `${actual.name} is aligned to ${actual.alignment}, but ${name} to ${formal.alignment}`, node);
    }
    return { kind: "symbol", symbol: actual, byteOffset: 0, type };
  }
  if (isArray) fail("call", `${name} is an array, so it is passed in a .param array of the same size`, node);
  const rule = { name, role, type, sinkable: role === "destination" };
  if (vectorLength > 1) return { kind: "list", elements: checkVector(context, node, rule, [vectorLength]) };
  return checkScalar(context, node, rule);
}
