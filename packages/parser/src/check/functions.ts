import type { CheckedFunction, Parameter } from "../checked.ts";
import type { DeclarationNode, DirectiveNode, FunctionNode } from "../syntax/tree.ts";
import { PTX_TYPES } from "../types.ts";
import type { Context } from "./context.ts";
import { declare, type Mutable } from "./declarations.ts";
import { fail } from "./problem.ts";
import { readQualifiers } from "./qualifiers.ts";
import { Scope, type Signature } from "./scope.ts";
import { checkTuning } from "./tuning.ts";
import { typeFits } from "./values.ts";

/** The most parameter bytes that a kernel may have before PTX 8.1. */
const SMALL_PARAMETER_BYTES = 4352;

/** Reads all of a function but its body. The scope that is returned holds its parameters. */
export function readSignature(context: Context, node: FunctionNode): [Mutable<CheckedFunction>, Scope] {
  const isEntry = node.keyword === "entry";
  const outer = context.scope;
  const scope = new Scope(outer);
  context.scope = scope;
  const declareAll = (nodes: readonly DeclarationNode[] = []): Parameter[] =>
    nodes.flatMap((parameter) => declare(context, parameter, isEntry ? "kernel parameter" : "function parameter"));
  if (isEntry && node.results) {
    context.reporter.error("syntax", "a kernel has no result; it writes through a pointer parameter", node.start);
  }
  if (isEntry && node.parameters?.length) context.require("1.4", "a kernel's parameter list", node);
  const results = declareAll(node.results);
  const parameters = declareAll(node.parameters).concat(declareAll(parametersInBody(context, node)));
  context.scope = outer;

  if (isEntry && packedSize(parameters) > SMALL_PARAMETER_BYTES) {
    const place = { start: node.body ? node.body.end - 1 : node.start };
    context.require("8.1 sm_70", `a kernel with over ${SMALL_PARAMETER_BYTES} bytes of parameters`, place);
  }
  const linkage = context.attempt(() => readLinkage(context, node)) ?? "internal";
  const position = context.reporter.positionOf(node.start);
  const tuning = checkTuning(context, node);
  return [{ kind: "function", name: node.name, isEntry, linkage, parameters, results, tuning, position }, scope];
}

/** Up to PTX 1.3 a kernel declares its parameters in its body. */
export function parametersInBody(context: Context, node: FunctionNode): DeclarationNode[] {
  if (node.keyword !== "entry" || context.header.version > 13) return [];
  return (node.body?.statements ?? []).filter(
    (statement): statement is DeclarationNode =>
      statement.kind === "declaration" && statement.qualifiers.some((qualifier) => qualifier.name === "param"),
  );
}

function packedSize(parameters: readonly Parameter[]): number {
  return parameters.reduce((end, parameter) => {
    if (parameter.kind === "register") return end;
    return Math.ceil(end / parameter.alignment) * parameter.alignment + parameter.byteSize;
  }, 0);
}

function readLinkage(context: Context, node: FunctionNode): CheckedFunction["linkage"] {
  const { linkage = "internal", ...others } = readQualifiers(context, node.qualifiers);
  if (Object.keys(others).length > 0 || linkage === "common") {
    fail("syntax", `only .visible, .extern or .weak can come before .${node.keyword}`, node);
  }
  if (linkage === "extern" && node.body) fail("declaration", "an .extern function cannot have a body", node);
  return linkage;
}

/** Enters a function in the module's scope, merged with its prototype if it has one. */
export function defineFunction(context: Context, declared: CheckedFunction, node: FunctionNode): CheckedFunction {
  const earlier = context.scope.own(node.name);
  if (earlier?.kind !== "function") {
    context.define(node.name, declared, node);
    return declared;
  }
  if (earlier.body && node.body) {
    fail("duplicate", `${node.name} is already defined, on line ${earlier.position.line}`, node);
  }
  if (earlier.isEntry !== declared.isEntry || !sameSignature(earlier, declared)) {
    fail("declaration", `${node.name} does not match its declaration on line ${earlier.position.line}`, node);
  }
  return node.body ? Object.assign(earlier, declared) : earlier;
}

function sameSignature(a: Signature, b: Signature): boolean {
  const sizeOf = (parameter: Parameter): number =>
    parameter.kind === "variable" ? parameter.byteSize : PTX_TYPES[parameter.type].bits * parameter.vectorLength;
  const same = (left: readonly Parameter[], right: readonly Parameter[]): boolean =>
    left.length === right.length &&
    left.every(
      (it, at) => it.kind === right[at].kind && typeFits(it.type, right[at].type) && sizeOf(it) === sizeOf(right[at]),
    );
  return same(a.parameters, b.parameters) && same(a.results, b.results);
}

/** Returns the alias and the function that it names. */
export function checkAlias(context: Context, node: DirectiveNode): [CheckedFunction, CheckedFunction] {
  context.require("6.3 sm_30", ".alias", node);
  const [alias, target] = node.values.map((value) => (value.kind === "name" ? context.resolve(value) : undefined));
  if (node.values.length !== 2 || alias?.kind !== "function" || target?.kind !== "function") {
    fail("directive", ".alias takes the names of two functions", node);
  }
  if (alias.body || alias === target || alias.isEntry || target.isEntry) {
    fail("directive", "an alias is a .func with no body that names another .func", node);
  }
  if (!sameSignature(alias, target))
    fail("directive", `${alias.name} and ${target.name} differ in their parameters`, node);
  return [alias, target];
}
