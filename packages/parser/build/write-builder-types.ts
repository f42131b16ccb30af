// Writes the types by which an editor completes the builder's opcodes, modifiers and special registers.

import { mkdirSync, writeFileSync } from "node:fs";
import type { Form } from "../src/table/form.ts";
import { allOpcodes, formsOfOpcode } from "../src/table/index.ts";
import { SPECIAL_REGISTERS } from "../src/table/special-registers.ts";

const FOLDER = new URL("../src/builder/generated/", import.meta.url);
/** Beyond this many, an opcode's forms are merged by instruction, to keep the types small. */
const MOST_FORMS = 30;
const MOST_SUMMARIES = 4;

function wordSets(forms: readonly Form[]): string[] {
  const groups = new Map<string, Set<string>>();
  for (const form of forms) {
    const words = form.slots.flatMap((slot) => slot.choices);
    const key = forms.length > MOST_FORMS ? form.name : words.join();
    groups.set(key, new Set([...(groups.get(key) ?? []), ...words]));
  }
  return [...groups.values()].map((words) => `[${[...words].map((word) => `"${word}"`).join(" | ") || "never"}]`);
}

function opcodeMember(opcode: string): string {
  const forms = formsOfOpcode(opcode);
  const summaries = [...new Set(forms.map((form) => form.summary))].slice(0, MOST_SUMMARIES);
  return `  /** ${summaries.join(" ")} */\n  readonly ${opcode}: Mnemonic<${wordSets(forms).join(" | ")}>;`;
}

export function writeBuilderTypes(): void {
  const registers = [...SPECIAL_REGISTERS].map(
    ([name, { summary, isVector }]) => `  /** ${summary} */\n  readonly ${name}: ${isVector ? "Vector" : "PtxValue"};`,
  );
  const lines = [
    'import type { Mnemonic } from "../chain.ts";',
    'import type { PtxValue } from "../operands.ts";',
    'export type Vector = PtxValue & Readonly<Record<"x" | "y" | "z" | "w", PtxValue>>;',
    "export interface Instructions {",
    ...[...allOpcodes()].map(opcodeMember),
    "}",
    "export interface SpecialRegisters {",
    ...registers,
    "}",
  ];
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(new URL("instructions.ts", FOLDER), `${lines.join("\n")}\n`);
}
