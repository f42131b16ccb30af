// Legal instructions made from the table's forms.

import { PTX_TYPES } from "../types.ts";
import type { Form, Slot } from "./form.ts";
import { type Gate, isOpen } from "./gate.ts";
import { type Match, matchesOf, type OperandRule } from "./match.ts";
import { ARCHITECTURES, type Architecture, formatVersion, PTX_VERSIONS } from "./targets.ts";

export interface Sample {
  /** Without its semicolon. */
  readonly instruction: string;
  readonly gates: readonly Gate[];
}

export interface SampleHeader {
  readonly version: number;
  readonly target: Architecture;
}

const IMAGES = new Map([
  ["texref", "texture"],
  ["surfref", "surface"],
]);

/** The plainest mnemonic of a form, one for each other choice of each slot, then one with every slot filled. */
export function spellingsOf({ slots }: Form): string[][] {
  const plain = (slot: Slot): string[] => (slot.optional ? [] : [slot.choices[0]]);
  const spellings = [
    slots.flatMap(plain),
    ...slots.flatMap((varied) =>
      varied.choices.map((choice) => slots.flatMap((it) => (it === varied ? choice : plain(it)))),
    ),
    slots.map((slot) => slot.choices[slot.choices.length - 1]),
  ];
  return [...new Map(spellings.map((tokens) => [tokens.join(), tokens])).values()];
}

/** One for each list of operands. */
export function samplesOf(form: Form, tokens: readonly string[]): Sample[] {
  return matchesOf(form, tokens).map((match) => ({
    instruction: `${[form.opcode, ...tokens].join(".")} ${sampleOperands(match).join(", ")}`.trimEnd(),
    gates: match.needs.map((need) => need.gate),
  }));
}

export function sampleOperands(match: Match): string[] {
  let count = 0;
  const register = ({ type }: OperandRule): string =>
    `%${type === "pred" ? "p" : `b${PTX_TYPES[type].bits}_`}${count++}`;
  const value = (rule: OperandRule): string => {
    if (rule.role === "constant") return String(rule.values?.first ?? 0);
    if (rule.needsSelector) return `${register(rule)}.${rule.selectors?.[0]}`;
    const first = rule.lengths
      ? `{${Array.from({ length: rule.lengths[0] }, () => register(rule)).join(", ")}}`
      : register(rule);
    return rule.pair === "required" ? `${first}|%p${count++}` : first;
  };
  return match.operands.map((rule) => {
    switch (rule.role) {
      case "address":
        return rule.space === "param" && match.types.length > 0
          ? "[argument]"
          : rule.space === "tensor"
            ? "[%b32_200]"
            : "[%b64_200]";
      case "image": {
        const image = IMAGES.get(rule.type) ?? "%b64_200";
        return `[${image}${rule.coordinates ? `, ${value(rule.coordinates)}` : ""}]`;
      }
      case "label":
        return "next";
      case "labels":
        return "targets";
      case "call":
        return "callee";
      default:
        return rule.sinkable && match.form.opcode === "mbarrier" && match.modifiers.includes("shared::cluster")
          ? "_"
          : value(rule);
    }
  });
}

/** The oldest target that opens every gate, with the oldest version for it. */
export function lowestHeader(gates: readonly Gate[], lowest: Partial<SampleHeader> = {}): SampleHeader | undefined {
  for (const target of ARCHITECTURES) {
    if (target.sm < (lowest.target?.sm ?? 0)) continue;
    const floor = Math.max(target.version, lowest.version ?? 0, ...gates.map((gate) => gate.version));
    const version = PTX_VERSIONS.find((candidate) => candidate >= floor);
    if (version !== undefined && gates.every((gate) => isOpen(gate, version, target))) return { version, target };
  }
  return undefined;
}

/** A module whose kernel `sample` holds the instructions, one to a line, after the declarations that they need. */
export function sampleModule(instructions: readonly string[], { version, target }: SampleHeader): string {
  const text = instructions.join("\n");
  const ifUsed = (name: string, line: string): string[] => (text.includes(name) ? [line] : []);
  return [
    `.version ${formatVersion(version)}`,
    `.target ${target.name}`,
    ...(version >= 23 && !/^cvta\S*u32/m.test(text) ? [".address_size 64"] : []),
    ...ifUsed("[texture", version >= 15 ? ".global .texref texture;" : ".tex .u64 texture;"),
    ...ifUsed("[surface", ".global .surfref surface;"),
    ...ifUsed("callee", ".func callee { ret; }"),
    ".entry sample {",
    ...ifUsed("%p", ".reg .pred %p<256>;"),
    ...[8, 16, 32, 64, 128].flatMap((bits) => ifUsed(`%b${bits}_`, `.reg .b${bits} %b${bits}_<256>;`)),
    ...ifUsed("[argument", ".param .align 16 .b8 argument[16];"),
    ...ifUsed(" targets", "targets: .branchtargets next;"),
    ...instructions.map((instruction) => `${instruction};`),
    "next: exit;",
    "}",
    "",
  ].join("\n");
}
