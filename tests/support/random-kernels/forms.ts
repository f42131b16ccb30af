// Every form of register arithmetic that a target has, spelt out from the instruction table.

import { PTX_TYPES, type PtxType } from "@ptxkit/parser";
import { type Form, formsOf } from "../../../packages/parser/src/table/form.ts";
import { isOpen } from "../../../packages/parser/src/table/gate.ts";
import { formsOfOpcode } from "../../../packages/parser/src/table/index.ts";
import { COMPARISON, LOGIC } from "../../../packages/parser/src/table/instructions/comparison-and-logic.ts";
import { CONVERSION } from "../../../packages/parser/src/table/instructions/conversion.ts";
import { FLOATING_POINT } from "../../../packages/parser/src/table/instructions/floating-point.ts";
import { HALF_PRECISION } from "../../../packages/parser/src/table/instructions/half-precision.ts";
import { INTEGER_ARITHMETIC } from "../../../packages/parser/src/table/instructions/integer-arithmetic.ts";
import { VIDEO } from "../../../packages/parser/src/table/instructions/video.ts";
import { type Match, matchesOf, type OperandRule } from "../../../packages/parser/src/table/match.ts";
import { type Architecture, architectureNamed, formatVersion } from "../../../packages/parser/src/table/targets.ts";
import { Random } from "./random.ts";

export interface Dialect {
  /** 1.4 is 14. */
  readonly version: number;
  readonly target: string;
}

export const MODERN: Dialect = { version: 85, target: "sm_90" };

export function headerOf({ version, target }: Dialect): string {
  return `.version ${formatVersion(version)}\n.target ${target}\n${version >= 23 ? ".address_size 64\n" : ""}`;
}

export interface Place {
  readonly type: PtxType;
  /** Of the register that holds it; 1 for a predicate. */
  readonly bits: number;
}

/** One instruction, with the few around it that make its result well defined. It may use a `.b32` named `scratch`. */
export interface ArithmeticForm {
  /** The instruction, with placeholders for its operands. */
  readonly name: string;
  readonly dialect: Dialect;
  readonly opcode: string;
  readonly isFloat: boolean;
  readonly destinations: readonly Place[];
  readonly sources: readonly Place[];
  spell(destinations: readonly string[], sources: readonly string[]): string[];
}

const WORD: Place = { type: "u32", bits: 32 };
const PREDICATE: Place = { type: "pred", bits: 1 };

function everySpelling({ slots }: Form): string[][] {
  let heads: string[][] = [[]];
  for (const { choices, optional } of slots) {
    heads = heads.flatMap((head) => [...(optional ? [head] : []), ...choices.map((choice) => [...head, choice])]);
  }
  return heads;
}

function placeOf({ type, wider }: OperandRule): Place {
  return { type, bits: wider ? Math.max(PTX_TYPES[type].bits, 16) : PTX_TYPES[type].bits };
}

/** Selectors, negations and truth tables are too many to list, so each form gets its own, drawn from its name. */
function selectorFor({ selectors, needsSelector }: OperandRule, random: Random): string {
  if (!selectors || (!needsSelector && random.chance(0.4))) return "";
  const pattern = random.pick(selectors);
  return `.${pattern.replace(/[w-z]/g, () => String(random.below(pattern.startsWith("b") ? 8 : 4)))}`;
}

function describe(mnemonic: string, { form, modifiers, types, operands }: Match, dialect: Dialect): ArithmeticForm {
  const random = new Random(`${mnemonic}/${operands.length}`);
  const [result, ...inputs] = operands;
  const variables = inputs.filter(({ role }) => role === "source");
  const readsCarry = ["addc", "subc", "madc"].includes(form.opcode);
  const writesCarry = modifiers.includes("cc");
  const resultSelector = selectorFor(result, random);
  const negated = random.below(inputs.length + 1);
  const marks = inputs.map((rule, index) => ({
    rule,
    prefix: index === negated ? negationOf(rule) : "",
    suffix: rule.role === "constant" ? String(random.below(256)) : selectorFor(rule, random),
  }));

  const instruction = (d: readonly string[], s: readonly string[]): string => {
    const texts = marks.map(({ rule, prefix, suffix }) => prefix + (s[variables.indexOf(rule)] ?? "") + suffix);
    return `${mnemonic} ${d[0]}${resultSelector}${result.pair ? `|${d[1]}` : ""}, ${texts.join(", ")};`;
  };
  const origin = dialect === MODERN ? "" : ` (PTX ${formatVersion(dialect.version)}, ${dialect.target})`;
  return {
    name: instruction(["d", "p"], ["a", "b", "c", "e"]).slice(0, -1) + origin,
    dialect,
    opcode: form.opcode,
    isFloat: types.some((type) => PTX_TYPES[type].kind === "float"),
    destinations: [placeOf(result), ...(result.pair ? [PREDICATE] : []), ...(writesCarry ? [WORD] : [])],
    sources: [...variables.map(placeOf), ...(readsCarry ? [WORD] : [])],
    spell(d, s) {
      if (form.opcode === "fns") return [`and.b32 scratch, ${s[1]}, 31;`, instruction(d, [s[0], "scratch", s[2]])];
      return [
        ...(readsCarry ? [`add.cc.u32 scratch, ${s.at(-1)}, 0x80000000;`] : []),
        instruction(d, s),
        ...(writesCarry ? [`addc.u32 ${d[1]}, 0, 0;`] : []),
      ];
    },
  };
}

function negationOf({ type, negatable }: OperandRule): string {
  if (type === "pred") return "!";
  return negatable ? "-" : "";
}

export function arithmeticForms(dialect = MODERN): ArithmeticForm[] {
  const target = architectureNamed(dialect.target) as Architecture;
  const families = [INTEGER_ARITHMETIC, FLOATING_POINT, HALF_PRECISION, COMPARISON, LOGIC, CONVERSION, VIDEO];
  const rows = families.flatMap(({ instructions }) => Object.entries(instructions).flatMap((row) => formsOf(...row)));
  const forms = [...rows, ...formsOfOpcode("prmt")].flatMap((form) =>
    everySpelling(form).flatMap((tokens) =>
      matchesOf(form, tokens)
        .filter(({ needs }) => needs.every(({ gate }) => isOpen(gate, dialect.version, target)))
        .map((match) => describe([form.opcode, ...tokens].join("."), match, dialect)),
    ),
  );
  return [...new Map(forms.map((form) => [form.name, form])).values()];
}
