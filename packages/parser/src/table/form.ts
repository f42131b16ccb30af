// Reads the table's notation into forms.

import { isPtxType } from "../types.ts";
import type { FormDefinition, Gates, InstructionDefinition } from "./definition.ts";
import { type Gate, gate } from "./gate.ts";

/** One place in a mnemonic, such as `{.rn|rz}`. */
export interface Slot {
  readonly choices: readonly string[];
  readonly optional: boolean;
  readonly series?: Series;
}

/** Words of one series keep their order in a mnemonic, as it says which operand each belongs to. */
export type Series = "type" | "space" | "layout";

export function seriesOf(token: string): Series | undefined {
  if (isPtxType(token)) return "type";
  if (/^(global|const|shared|local|param)($|::)/.test(token)) return "space";
  return token === "row" || token === "col" ? "layout" : undefined;
}

export interface OperandPattern {
  readonly name: string;
  readonly role: "source" | "destination" | "constant" | "address" | "image" | "label" | "labels" | "call";
  /** A PTX type, or "1" to "5" for one of the instruction's, or "wide"; for an address or image, its space or kind. */
  readonly type: string;
  /** The lengths that a vector may have; "v" and "x" take the length from the `.v4` or `.x4` modifier. */
  readonly lengths?: readonly number[] | "v" | "x";
  /** The values that a constant may have here. */
  readonly values?: ValueRange;
  readonly selectors?: readonly string[];
  readonly needsSelector: boolean;
  readonly negatable: boolean;
  readonly sinkable: boolean;
  readonly registerOnly: boolean;
  /** The register may be wider than the type. */
  readonly wider: boolean;
  /** The name of a variable or function may stand for its address. */
  readonly symbolic: boolean;
  /** A special register may stand here. */
  readonly special: boolean;
  /** The predicate after `|`. */
  readonly pair?: "optional" | "required";
  /** The coordinates of an image. */
  readonly coordinates?: OperandPattern;
  /** The operand is present exactly when this modifier is. */
  readonly onlyWith?: string;
}

export interface ValueRange {
  readonly text: string;
  readonly first: number;
  readonly includes: (value: number) => boolean;
}

export interface Form {
  /** The manual's name for the instruction. */
  readonly name: string;
  readonly summary: string;
  readonly opcode: string;
  readonly syntax: string;
  readonly slots: readonly Slot[];
  /** One list for each way to leave out optional operands. */
  readonly operandLists: () => readonly (readonly OperandPattern[])[];
  readonly gate: Gate;
  readonly gates: readonly Gates[];
}

export function formsOf(name: string, definition: InstructionDefinition): Form[] {
  const rows = typeof definition.forms === "function" ? definition.forms() : definition.forms;
  return rows.flatMap((row) => readForm(name, definition, row));
}

function readForm(name: string, definition: InstructionDefinition, row: FormDefinition): Form[] {
  const [text, since = definition.since ?? "", gates = {}] = typeof row === "string" ? [row] : row;
  const [mnemonic] = text.split(" ", 1);
  const operands = text.slice(mnemonic.length).trim();
  const [opcode] = mnemonic.split(/[.{]/, 1);
  let lists: OperandPattern[][] | undefined;
  const operandLists = (): OperandPattern[][] => {
    lists ??= expand(operands, /\{(, [^{}]*)\}/).map(readOperands);
    return lists;
  };
  // Modifiers that come and go together, such as {.xorsign.abs}, make two forms.
  return expand(mnemonic, /\{(\.[^.{}]+\.[^{}]+)\}/).map((variant) => ({
    name,
    summary: definition.summary,
    opcode,
    syntax: `${variant} ${operands}`.trim(),
    slots: [...variant.matchAll(/(\{?)\.([^.{}]+)/g)].map(([, brace, list]) => {
      const choices = list.split("|");
      return { choices, optional: brace !== "", series: seriesOf(choices[0]) };
    }),
    operandLists,
    gate: gate(since),
    gates: [definition.gates ?? {}, gates],
  }));
}

/** Every text that results from dropping or keeping each optional part. */
function expand(text: string, optional: RegExp): string[] {
  if (!optional.test(text)) return [text];
  return ["", "$1"].flatMap((replacement) => expand(text.replace(optional, replacement), optional));
}

function readOperands(text: string): OperandPattern[] {
  return text === "" ? [] : text.split(/, (?![^[]*\])/).map(readOperand);
}

const VALUE_OPERAND = new RegExp(
  String.raw`^(?<marks>[-#~&%_=]*)(?<name>\w+)(?<selectors>\{?\.[\w|]+\}?)?(?::(?<type>\w+))?` +
    String.raw`(?:\*(?<lengths>[\dvx/]+))?(?:\((?<values>.*)\))?(?<pair>\|p|\{\|p\})?$`,
);
const ADDRESS_OPERAND = /^\[(?<name>\w+)(?::(?<type>\w+))?(?:, (?<coordinates>.*))?\]$/;
const IMAGE_KINDS = ["texref", "samplerref", "surfref", "tensormap"];

function readOperand(fullText: string): OperandPattern {
  const [text, onlyWith] = fullText.split(" if .");
  const isAddress = text.startsWith("[");
  const groups = (isAddress ? ADDRESS_OPERAND : VALUE_OPERAND).exec(text)?.groups;
  if (!groups) throw new Error(`the instruction table cannot read the operand "${text}"`);
  const { marks = "", name, selectors, type = isAddress ? "" : "1", lengths, values, pair, coordinates } = groups;
  return {
    name,
    role: isAddress ? (IMAGE_KINDS.includes(type) ? "image" : "address") : roleOf(name, type, marks),
    type,
    lengths: lengths === undefined || lengths === "v" || lengths === "x" ? lengths : lengths.split("/").map(Number),
    values: values === undefined ? undefined : readValues(values),
    selectors: selectors?.replace(/[{.}]/g, "").split("|"),
    needsSelector: selectors?.startsWith(".") ?? false,
    negatable: marks.includes("-"),
    sinkable: marks.includes("_"),
    registerOnly: marks.includes("="),
    wider: marks.includes("~"),
    symbolic: marks.includes("&"),
    special: marks.includes("%"),
    pair: pair === undefined ? undefined : pair === "|p" ? "required" : "optional",
    coordinates: coordinates === undefined ? undefined : readOperand(coordinates),
    onlyWith,
  };
}

function roleOf(name: string, type: string, marks: string): OperandPattern["role"] {
  if (type === "label" || type === "labels" || type === "call") return type;
  if (marks.includes("#")) return "constant";
  return /^d\d?$/.test(name) ? "destination" : "source";
}

/** Reads "4|8|16", "0..15", "32..1024 by 32" or "0.. by 32". */
function readValues(text: string): ValueRange {
  const range = /^(\d+)\.\.(\d+)?(?: by (\d+))?$/.exec(text);
  if (!range) {
    const values = text.split("|").map(Number);
    return { text: values.join(" or "), first: values[0], includes: (value) => values.includes(value) };
  }
  const [first, last, step] = [range[1], range[2] ?? Number.POSITIVE_INFINITY, range[3] ?? 1].map(Number);
  return {
    text: [step > 1 && `a multiple of ${step}`, range[2] && `from ${first} to ${last}`].filter(Boolean).join(" "),
    first,
    includes: (value) => value >= first && value <= last && value % step === 0,
  };
}
