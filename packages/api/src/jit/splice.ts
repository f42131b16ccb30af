// Writes tuning into PTX text without moving a line, so that every later message still points at the caller's file.

import type { CheckedModule, TuningDirectives } from "@ptxkit/parser";
import { formatTuningValue, type JitTuning, TUNING_NAMES, type TuningName, tighten } from "./tuning.ts";

/** The versions, times ten, that have each directive. Raising `.version` instead could make old PTX illegal. */
const VERSIONS: Record<TuningName, { readonly first: number; readonly last?: number }> = {
  maxnreg: { first: 13 },
  maxntid: { first: 13 },
  reqntid: { first: 21 },
  minnctapersm: { first: 20 },
  maxnctapersm: { first: 13, last: 20 },
};

const INSTEAD: Record<TuningName, string> = {
  maxnreg: "it is passed to the compiler as an option",
  maxntid: "it is enforced at launch",
  reqntid: "it is enforced at launch",
  minnctapersm: "it is only a hint, and is left out",
  maxnctapersm: "it is only a hint, and is left out",
};

export function versionHas(version: number, name: TuningName): boolean {
  const { first, last = version } = VERSIONS[name];
  return version >= first && version <= last;
}

/** A log line for each part of `tuning` that this version cannot spell. */
export function notesOnUnwritten(version: number, tuning: JitTuning): string[] {
  return [...TUNING_NAMES].flatMap((name) => {
    const value = tuning[name];
    if (value === undefined || versionHas(version, name)) return [];
    return `tuning: PTX ${(version / 10).toFixed(1)} has no .${name} ${formatTuningValue(value)}; ${INSTEAD[name]}`;
  });
}

function spell(directives: TuningDirectives, version: number): string {
  // A bound is the nearest that an older version comes to an exact block.
  const spelt = versionHas(version, "reqntid")
    ? directives
    : { ...directives, maxntid: directives.reqntid ?? directives.maxntid };
  let text = "";
  for (const name of TUNING_NAMES) {
    const value = spelt[name];
    if (value === undefined || !versionHas(version, name)) continue;
    text += `.${name} ${typeof value === "number" ? value : `${value.x}, ${value.y}, ${value.z}`} `;
  }
  return text;
}

interface Token {
  readonly text: string;
  readonly offset: number;
}

/** Comments and strings are matched only to be passed over. */
const TOKEN = /\/\/[^\n]*|\/\*[\s\S]*?\*\/|"[^"\n]*"|\.?[\w$%]+|[{;,]/g;

interface EntryHeader {
  readonly name: string;
  /** The entry's own tuning directives, with their operands. */
  readonly directives: Token[];
  /** The brace that opens the body. */
  readonly brace: Token;
}

function* entryHeaders(text: string): Generator<EntryHeader> {
  let header: Token[] | undefined;
  let isInPragma = false;
  for (const { 0: word, index: offset } of text.matchAll(TOKEN)) {
    const token = { text: word, offset };
    if (word === ".entry") {
      header = [];
    } else if (!header || word.startsWith("/")) {
      // Nothing outside a header matters.
    } else if (word === "{") {
      yield { name: header[0].text, directives: tuningTokens(header), brace: token };
      header = undefined;
    } else if (word === ";" && !isInPragma) {
      header = undefined;
    } else {
      isInPragma = word === ".pragma" || (isInPragma && word !== ";");
      header.push(token);
    }
  }
}

function tuningTokens(header: readonly Token[]): Token[] {
  let isInTuning = false;
  return header.filter(({ text }) => {
    if (text.startsWith(".")) isInTuning = TUNING_NAMES.has(text.slice(1) as TuningName);
    return isInTuning;
  });
}

/** Blanks each entry's own directives, and writes the tightened ones in front of its body. */
export function spliceTuning(module: CheckedModule, tuning: JitTuning): string {
  const { text, version } = module;
  const entries = new Map(module.functions.map((entry) => [entry.name, entry]));
  let spliced = "";
  let copiedTo = 0;
  for (const { name, directives, brace } of entryHeaders(text)) {
    const spelt = spell(tighten(entries.get(name)?.tuning ?? {}, tuning), version);
    if (spelt === "") continue;
    for (const token of directives) {
      spliced += text.slice(copiedTo, token.offset) + " ".repeat(token.text.length);
      copiedTo = token.offset + token.text.length;
    }
    const gap = /\s/.test(text[brace.offset - 1]) ? "" : " ";
    spliced += text.slice(copiedTo, brace.offset) + gap + spelt;
    copiedTo = brace.offset;
  }
  return spliced + text.slice(copiedTo);
}
