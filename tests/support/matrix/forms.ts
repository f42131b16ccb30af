// Every matrix instruction that an H100 runs, spelled out from the parser's table.

import { listInstructions, type PtxType } from "@ptxkit/parser";
import { Random } from "../random-kernels/random.ts";

export type MatrixOperand =
  | { readonly kind: "registers"; readonly name: string; readonly type: PtxType; readonly count: number }
  | { readonly kind: "scalar"; readonly name: string; readonly type: PtxType }
  | { readonly kind: "address"; readonly name: "address" }
  | { readonly kind: "constant"; readonly name: string; readonly value: number };

export interface MatrixForm {
  /** Unique: the opcode, then what sets its operands apart. */
  readonly name: string;
  readonly opcode: string;
  readonly tokens: readonly string[];
  readonly operands: readonly MatrixOperand[];
}

const NEWEST_TARGET = 90;
/** Of the 32 widths of `wgmma`: the least, one that is no power of two, and the greatest. */
const SKIPPED_WIDTH = /\.m64n(?!(8|48|256)k)/;

function combinations<Item>(choices: readonly (readonly Item[])[]): Item[][] {
  const extend = (starts: Item[][], items: readonly Item[]): Item[][] =>
    starts.flatMap((start) => items.map((item) => [...start, item]));
  return choices.reduce(extend, [[]]);
}

function spellingsOf(notation: string): string[][] {
  const slots = [...notation.matchAll(/(\{?)\.?([^.{}]+)\}?/g)].map(([, optional, choices]) => [
    ...(optional ? [""] : []),
    ...choices.split("|").filter((choice) => choice !== "shared::cta"),
  ]);
  return combinations(slots).map((tokens) => tokens.filter(Boolean));
}

/** The ways to write one operand. Signs are picked at random, as trying each would only multiply the forms. */
function choicesOf(notation: string, tokens: readonly string[], random: Random): MatrixOperand[] {
  if (notation === "[a]") return [{ kind: "address", name: "address" }];
  const [name, type, detail] = notation.replace(/^[#=]/, "").split(/[:*()]/) as [string, PtxType, string?];
  if (detail === undefined) return [{ kind: "scalar", name, type }];
  if (!notation.startsWith("#")) {
    const count = detail === "x" ? tokens.find((token) => /^x\d$/.test(token))?.slice(1) : detail;
    return [{ kind: "registers", name, type, count: Number(count) }];
  }
  const values = detail.includes("..") ? [...Array(Number(detail.at(-1)) + 1).keys()] : detail.split("|").map(Number);
  return (name.startsWith("scale") ? [random.pick(values)] : values).map((value) => ({
    kind: "constant",
    name,
    value,
  }));
}

function markOf(operand: MatrixOperand): string[] {
  if (operand.kind === "constant") return [`${operand.name}=${operand.value}`];
  if (operand.kind === "scalar" && operand.type === "u64") return [`shared-${operand.name}`];
  return operand.name === "stride" ? ["stride"] : [];
}

function formsOf(syntax: string): MatrixForm[] {
  const [head] = syntax.split(" ");
  const tail = syntax.slice(head.length + 1);
  const lists = new Set([tail.replace(/\{.*\}/, ""), tail.replace(/[{}]/g, "")]);
  return combinations<string | string[]>([spellingsOf(head), [...lists]]).flatMap(([spelling, list]) => {
    const tokens = [...spelling];
    const opcode = tokens.join(".");
    const random = new Random(`${opcode} ${list.includes("a:u64")}`);
    const choices = String(list)
      .split(", ")
      .map((notation) => choicesOf(notation, tokens, random));
    return combinations(choices).map((operands) => {
      const name = [opcode.replace(".sync.aligned", ""), ...operands.flatMap(markOf)].join(" ");
      return { name, opcode, tokens, operands };
    });
  });
}

export function matrixForms(): MatrixForm[] {
  return listInstructions()
    .filter(({ family }) => family.endsWith("matrix operations"))
    .flatMap(({ forms }) => forms)
    .filter(({ targets }) => Number.parseInt(targets[0].slice("sm_".length), 10) <= NEWEST_TARGET)
    .filter(({ syntax }) => /\.aligned\S* .*,/.test(syntax) && !SKIPPED_WIDTH.test(syntax))
    .flatMap(({ syntax }) => formsOf(syntax));
}

export function isWarpgroup({ tokens }: MatrixForm): boolean {
  return tokens[0] === "wgmma";
}

export function isProduct({ tokens }: MatrixForm): boolean {
  return tokens.some((token) => token.startsWith("mma"));
}

/** A store's result is the memory that it wrote to. */
export function isStore({ operands }: MatrixForm): boolean {
  return operands[0].kind === "address";
}

export function shapeOf({ opcode }: MatrixForm): { m: number; n: number; k: number } {
  const [, m, n, k] = /\.m(\d+)n(\d+)k?(\d*)/.exec(opcode)?.map(Number) ?? [];
  return { m, n, k };
}
