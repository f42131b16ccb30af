import type { Linkage, Variable } from "../checked.ts";
import type { Qualifier } from "../syntax/tree.ts";
import { isPtxType, PTX_TYPES, type PtxType, type StateSpace } from "../types.ts";
import { evaluateInteger } from "./constants.ts";
import type { Context } from "./context.ts";
import { fail } from "./problem.ts";
import { didYouMean } from "./wording.ts";

/** What the words before a declared name say. */
export interface Qualifiers {
  linkage?: Linkage;
  space?: StateSpace;
  type?: PtxType;
  vectorLength?: number;
  alignment?: number;
  bank?: number;
  hasAttribute?: boolean;
  pointer?: { -readonly [Key in keyof NonNullable<Variable["pointer"]>]: NonNullable<Variable["pointer"]>[Key] };
}

export const CONST_BANKS = "1.5 until 2.1";

const SPACES = ["reg", "global", "const", "shared", "local", "param", "tex"];
const POINTEES = ["global", "const", "shared", "local"];
const LINKAGES = new Map([
  ["visible", "1.0"],
  ["extern", "1.0"],
  ["weak", "3.1"],
  ["common", "5.0"],
]);
const ATTRIBUTES = new Map([
  ["managed", "4.0 sm_30"],
  ["unified", "8.0 sm_90"],
]);
/** The types that a declaration may have; the others exist only in instructions. */
const DECLARABLE = new Map([
  ..."pred b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f16 f32 f64".split(" ").map((type) => [type, "1.0"] as const),
  ["f16x2", "4.2 sm_53"],
  ["b128", "8.3 sm_70"],
  ["texref", "1.5"],
  ["samplerref", "1.5"],
  ["surfref", "1.5"],
]);

export function readQualifiers(context: Context, nodes: readonly Qualifier[]): Qualifiers {
  const found: Qualifiers = {};
  for (const node of nodes) {
    const { name } = node;
    const set = <Key extends keyof Qualifiers>(key: Key, value: Qualifiers[Key]): void => {
      if (found[key] !== undefined)
        fail("declaration", `.${name} clashes with an earlier word of this declaration`, node);
      found[key] = value;
    };
    if (node.value && name !== "align" && name !== "const") fail("syntax", "only .const takes a [bank]", node);
    checkOrder(node, found);
    const linkageGate = LINKAGES.get(name);
    if (linkageGate) {
      context.require(linkageGate, `.${name}`, node);
      set("linkage", name as Linkage);
    } else if (SPACES.includes(name)) {
      if (found.pointer) found.pointer.space = name as StateSpace;
      else set("space", name as StateSpace);
      if (node.value) set("bank", readBank(context, node));
    } else if (name === "align") {
      if (found.pointer) found.pointer.alignment = readAlignment(node);
      else found.alignment = readAlignment(node);
    } else if (name === "ptr") {
      context.require("2.2", ".ptr", node);
      set("pointer", {});
    } else if (name === "v2" || name === "v4") {
      set("vectorLength", Number(name[1]));
    } else if (node.attributes) {
      found.hasAttribute = true;
      for (const attribute of node.attributes) {
        const since =
          ATTRIBUTES.get(attribute.name) ?? fail("declaration", "an attribute is .managed or .unified", attribute);
        context.require(since, `.attribute(.${attribute.name})`, attribute);
      }
    } else {
      set("type", readType(context, node));
    }
  }
  return found;
}

/** The linkage comes first, and the vector length and type last but for a `.ptr` attribute. */
function checkOrder(node: Qualifier, earlier: Qualifiers): void {
  const { name } = node;
  if (LINKAGES.has(name) && Object.keys(earlier).length > 0) fail("syntax", `.${name} must come first`, node);
  if (earlier.pointer) {
    const fits = name === "align" || (POINTEES.includes(name) && earlier.pointer.alignment === undefined);
    if (!fits) fail("syntax", "a pointer is marked like .ptr .global .align 16", node);
  } else if (earlier.type ? name !== "ptr" && name !== "align" : earlier.vectorLength && !isPtxType(name)) {
    fail("syntax", `.${name} must come before the ${earlier.type ? "type" : "vector length"}`, node);
  }
  if (earlier.type && name === "align" && earlier.space !== "param")
    fail("syntax", ".align must come before the type", node);
}

function readType(context: Context, node: Qualifier): PtxType {
  const { name } = node;
  if (!isPtxType(name)) {
    const known = [...DECLARABLE.keys(), ...SPACES, ...LINKAGES.keys(), "align", "entry", "func", "version", "target"];
    fail("syntax", `.${name} is not a directive, a state space or a type${didYouMean(name, known, ".")}`, node);
  }
  const since = DECLARABLE.get(name);
  if (!since) {
    fail("declaration", `.${name} exists only in instructions; declare .b${Math.max(8, PTX_TYPES[name].bits)}`, node);
  }
  context.require(since, `the type .${name}`, node);
  return name;
}

function readAlignment(node: Qualifier): number {
  const alignment = node.value ? evaluateInteger(node.value) : 0n;
  if (alignment <= 0n || (alignment & (alignment - 1n)) !== 0n || alignment >= 2n ** 32n) {
    fail("declaration", `an alignment is a power of two below 2^32, and ${alignment} is not`, node);
  }
  return Number(alignment);
}

function readBank(context: Context, node: Qualifier): number {
  const bank = node.value ? Number(evaluateInteger(node.value)) : 0;
  context.require(CONST_BANKS, "a .const bank", node);
  if (bank > 10) fail("declaration", "the const banks are 0 to 10", node);
  return bank;
}
