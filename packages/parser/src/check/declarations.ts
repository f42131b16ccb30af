import type { Parameter, Register, Variable } from "../checked.ts";
import { PTX_LIMITS } from "../limits.ts";
import type { DeclarationNode, Declarator } from "../syntax/tree.ts";
import { specialRegisterNamed } from "../table/special-registers.ts";
import { PTX_TYPES, type PtxType, type StateSpace } from "../types.ts";
import { evaluateInteger } from "./constants.ts";
import type { Context } from "./context.ts";
import { initialize } from "./initializers.ts";
import { fail } from "./problem.ts";
import { type Qualifiers, readQualifiers } from "./qualifiers.ts";

/** Where a declaration stands. */
export type Site = "module" | "body" | "kernel parameter" | "function parameter";

export type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

type Storage = Qualifiers & { readonly space: StateSpace; readonly type: PtxType };

const WIDEST_VECTOR_BITS = 128;

/** Declares the names of one statement in the current scope, and returns those that are not patterns. */
export function declare(context: Context, node: DeclarationNode, site: Site): Parameter[] {
  const storage = context.attempt(() => readStorage(context, node, site));
  return node.declarators.flatMap((declarator) => {
    const declared = storage && context.attempt(() => declareOne(context, storage, declarator, site));
    if (declared) return declared;
    const broken = { kind: "broken" } as const;
    if (declarator.count) context.scope.definePattern(declarator.name, { count: Infinity, create: () => broken });
    else if (!context.scope.own(declarator.name)) context.scope.define(declarator.name, broken);
    return [];
  });
}

function readStorage(context: Context, node: DeclarationNode, site: Site): Storage {
  const qualifiers = readQualifiers(context, node.qualifiers);
  const { space, type, linkage, vectorLength = 1 } = qualifiers;
  const refuse = (message: string): never => fail("declaration", message, node);
  if (!space) return refuse("a declaration needs a state space, such as .reg or .global");
  if (!type) return refuse("a declaration needs a type, such as .u32");
  const { kind, bits } = PTX_TYPES[type];
  if (kind === "predicate" && space !== "reg") refuse("a predicate can only be a register");
  if (vectorLength > 1 && (kind === "predicate" || kind === "opaque")) refuse(`there is no vector of .${type}`);
  if (vectorLength * bits > WIDEST_VECTOR_BITS) refuse(`a vector holds at most ${WIDEST_VECTOR_BITS} bits`);
  if (kind === "opaque" && !(site === "module" ? space === "global" : site === "kernel parameter")) {
    refuse(`a .${type} is a .global variable of the module, or a kernel parameter`);
  }
  if (type === "samplerref" && !context.header.target.texmodeIndependent) {
    refuse(".samplerref needs texmode_independent in the .target directive");
  }
  if (linkage && site !== "module") refuse(`.${linkage} belongs outside functions`);
  if (qualifiers.hasAttribute && space !== "global") refuse("only a .global variable takes an .attribute");
  if (space === "param" && vectorLength > 1) refuse("a .param variable cannot be a vector; use an array");
  if (space === "tex" && (site !== "module" || (type !== "u32" && type !== "u64"))) {
    refuse("a .tex variable is .u32 or .u64, and belongs outside functions");
  }
  if (qualifiers.bank && linkage !== "extern") refuse("const banks above 0 hold only .extern arrays");
  if (linkage === "common" && space !== "global") refuse("only a .global variable can be .common");
  if (qualifiers.pointer && site !== "kernel parameter") refuse("only a kernel parameter can be marked .ptr");
  if (space === "tex") context.require("until 1.4", "a .tex variable (now .global .texref)", node);
  if (site === "kernel parameter" && space !== "param") refuse("a kernel's parameters are in .param space");
  if (site === "function parameter" && space !== "reg") {
    if (space !== "param") refuse("a function's parameters are in .reg or .param space");
    context.require("2.0 sm_20", "a .param parameter of a function", node);
  }
  if (site === "module" && space === "param") refuse("a .param variable belongs to a function");
  if (site === "module" && (space === "reg" || space === "local")) {
    context.require("until 2.3", `a .${space} variable outside a function`, node);
  }
  return { ...qualifiers, space, type };
}

function declareOne(context: Context, storage: Storage, node: Declarator, site: Site): Parameter[] {
  const create = (name: string): Parameter =>
    storage.space === "reg" ? newRegister(storage, name, site) : newVariable(context, storage, node, name, site);
  if (storage.space === "reg" && node.dimensions.length > 0)
    fail("declaration", "registers cannot form an array", node);
  if (node.initializer && storage.space !== "global" && storage.space !== "const") {
    fail("declaration", `only .global and .const variables take an initialiser, not .${storage.space}`, node);
  }
  if (!node.count) return [define(context, create(node.name), node, site)];

  if (node.initializer || node.dimensions.length > 0 || site.endsWith("parameter")) {
    fail("declaration", `${node.name}<...> declares plain registers or variables only`, node);
  }
  const owner = context.current?.variables ?? context.variables;
  const createMember = (name: string): Parameter => {
    const member = create(name);
    if (member.kind === "variable") owner.push(member);
    return member;
  };
  if (!context.scope.definePattern(node.name, { count: Number(evaluateInteger(node.count)), create: createMember })) {
    fail("duplicate", `${node.name}<...> declares a name that this scope already has`, node);
  }
  return [];
}

function define(context: Context, declared: Parameter, node: Declarator, site: Site): Parameter {
  const isPlaceholder = node.name === "_" && site.endsWith("parameter");
  if (site === "module" && specialRegisterNamed(node.name)) {
    fail("duplicate", `${node.name} is a special register`, node);
  }
  const earlier = context.scope.own(node.name);
  if (declared.kind === "register") {
    if (!isPlaceholder) context.define(node.name, declared, node);
    return declared;
  }
  if (earlier?.kind === "variable" && redeclares(earlier, declared)) {
    // Uses so far point to the earlier object, so the definition takes its place.
    if (declared.linkage !== "extern") Object.assign(earlier, declared);
    if (node.initializer) initialize(context, earlier, node.initializer);
    return earlier;
  }
  if (!isPlaceholder) context.define(node.name, declared, node);
  if (site === "module") context.variables.push(declared);
  else if (site === "body") context.current?.variables.push(declared);
  if (node.initializer) initialize(context, declared, node.initializer);
  return declared;
}

/** An `.extern` variable may be declared again. */
function redeclares(earlier: Variable, later: Variable): boolean {
  const isExtern = later.linkage === "extern" || (earlier.linkage === "extern" && later.linkage !== "internal");
  const sizesAgree = earlier.byteSize === later.byteSize || earlier.byteSize === 0 || later.byteSize === 0;
  return isExtern && earlier.space === later.space && earlier.type === later.type && sizesAgree;
}

function newRegister({ type, vectorLength = 1 }: Storage, name: string, site: Site): Register {
  return { kind: "register", name, type, vectorLength, moduleScope: site === "module" };
}

function newVariable(context: Context, storage: Storage, node: Declarator, name: string, site: Site): Variable {
  const { type, vectorLength = 1, linkage = "internal", bank, pointer } = storage;
  const dimensions = readDimensions(node, linkage === "extern" || site === "function parameter");
  if (site === "function parameter" && dimensions[0] === 0)
    context.require("6.0 sm_30", "a parameter of no size", node);
  const elementSize = (PTX_TYPES[type].bits / 8) * vectorLength;
  const byteSize = dimensions.reduce((size, length) => size * length, elementSize);
  if (!(byteSize <= PTX_LIMITS.variableBytes)) {
    fail("limit", `${name} is larger than the limit of ${PTX_LIMITS.variableBytes / 2 ** 30} GiB`, node);
  }
  return {
    kind: "variable",
    name,
    space: storage.space as Variable["space"],
    type,
    vectorLength,
    dimensions,
    byteSize,
    alignment: Math.max(storage.alignment ?? 1, elementSize),
    linkage,
    bank,
    pointer,
    position: context.reporter.positionOf(node.start),
  };
}

function readDimensions(node: Declarator, mayBeUnsized: boolean): number[] {
  if (node.dimensions.length > PTX_LIMITS.nesting) {
    fail("limit", `an array has at most ${PTX_LIMITS.nesting} dimensions`, node);
  }
  return node.dimensions.map((size, index) => {
    const length = size ? Number(evaluateInteger(size)) : 0;
    if (length > 0) return length;
    const listed = node.initializer?.kind === "braces" ? node.initializer.elements.length : 0;
    if (index === 0 && listed > 0) return listed;
    if (index === 0 && mayBeUnsized) return 0;
    return fail(
      "declaration",
      `${node.name} needs a size; only an .extern or initialised array may leave it out`,
      node,
    );
  });
}
