import type { CheckedFunction, Parameter } from "../checked.ts";
import type { DeclarationNode, DirectiveNode, FunctionNode } from "../syntax/tree.ts";
import type { Context } from "./context.ts";
import { declare, type Mutable } from "./declarations.ts";
import { fail } from "./problem.ts";
import { readQualifiers } from "./qualifiers.ts";
import { Scope, type Signature } from "./scope.ts";
import { checkTuning } from "./tuning.ts";

/** The most parameter bytes that a kernel may have before PTX 8.1. */
const SMALL_PARAMETER_BYTES = 4352;
const MOST_PARAMETER_BYTES = 32764;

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
  if (isEntry && !node.body) context.require("3.0", "a kernel with no body", node);
  const results = declareAll(node.results);
  const parameters = declareAll(node.parameters).concat(declareAll(parametersInBody(context, node)));
  context.scope = outer;
  if (results.length > 1 && results.some((result) => result.kind === "variable")) {
    context.reporter.error(
      "declaration",
      "several results must all be .reg; pack them into one .param array",
      node.start,
    );
  }

  if (isEntry && packedSize(parameters) > SMALL_PARAMETER_BYTES) {
    const place = { start: node.body ? node.body.end - 1 : node.start };
    context.require("8.1 sm_70", `a kernel with over ${SMALL_PARAMETER_BYTES} bytes of parameters`, place);
    if (packedSize(parameters) > MOST_PARAMETER_BYTES && context.header.version >= 81) {
      context.reporter.error("limit", `a kernel has at most ${MOST_PARAMETER_BYTES} bytes of parameters`, place.start);
    }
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
  const { linkage = "internal", hasAttribute: _, ...others } = readQualifiers(context, node.qualifiers);
  if (Object.keys(others).length > 0 || linkage === "common") {
    fail("syntax", `only .visible, .extern or .weak can come before .${node.keyword}`, node);
  }
  if (linkage === "extern" && node.body) fail("declaration", "an .extern function cannot have a body", node);
  return linkage;
}

/** Enters a function in the module, merged with its prototype if it has one. The scope holds its parameters. */
export function declareFunction(context: Context, node: FunctionNode): [Mutable<CheckedFunction>, Scope] {
  const [declared, scope] = readSignature(context, node);
  const inner = context.scope;
  context.scope = context.moduleScope;
  const merged = context.attempt(() => merge(context, declared, node)) ?? declared;
  context.scope = inner;
  context.functions.set(merged, node);
  return [merged, scope];
}

function merge(context: Context, declared: CheckedFunction, node: FunctionNode): CheckedFunction {
  const earlier = context.scope.own(node.name);
  if (earlier?.kind !== "function") {
    context.define(node.name, declared, node);
    return declared;
  }
  const { line } = earlier.position;
  // ptxas compares the two once it has read the whole signature, and names the line that it has reached.
  const place = { start: node.body && !declared.isEntry ? node.body.start : node.signatureEnd - 1 };
  if (earlier.body && !context.current) fail("duplicate", `${node.name} is already defined, on line ${line}`, place);
  if (earlier.isEntry !== declared.isEntry || !sameSignature(earlier, declared)) {
    fail("declaration", `the parameters of ${node.name} do not match its declaration on line ${line}`, place);
  }
  if (declared.linkage !== earlier.linkage && !context.current) {
    const isImplied = declared.linkage === "internal" && earlier.linkage !== "extern";
    if (!isImplied) fail("declaration", `${node.name} is ${earlier.linkage} on line ${line}, but not here`, place);
  }
  return node.body ? Object.assign(earlier, declared, { linkage: earlier.linkage }) : earlier;
}

function layoutOf({ results, parameters }: Signature): string {
  const describe = (it: Parameter): unknown[] =>
    it.kind === "variable" ? [it.type, it.byteSize, it.alignment] : [it.type, it.vectorLength];
  return JSON.stringify([results.map(describe), parameters.map(describe)]);
}

function sameSignature(a: Signature, b: Signature): boolean {
  return layoutOf(a) === layoutOf(b);
}

/** One of each layout, as a call need be checked against no more. */
export function distinctSignatures(signatures: readonly Signature[]): Signature[] {
  return [...new Map(signatures.map((signature) => [layoutOf(signature), signature])).values()];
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
