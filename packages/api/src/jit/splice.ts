// Writes tuning into PTX text without moving a line, so that every later message still points at the caller's file.

import type { CheckedModule, Dim3, EntrySite, TuningDirectives } from "@ptxkit/parser";
import { formatTuningValue, type JitTuning, TUNING_NAMES, type TuningName } from "./tuning.ts";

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

/** The directives to write into an entry that has `own`. */
function additions(own: TuningDirectives, tuning: JitTuning, version: number): Map<TuningName, number | Dim3> {
  const added = new Map<TuningName, number | Dim3>();
  for (const name of TUNING_NAMES) {
    const value = tuning[name];
    // A bound is the nearest that an older version comes to an exact block.
    const spelt = name === "reqntid" && !versionHas(version, name) ? "maxntid" : name;
    const isImplied = name === "maxntid" && own.reqntid !== undefined;
    if (value !== undefined && !isImplied && versionHas(version, spelt)) added.set(spelt, value);
  }
  return added;
}

function spell([name, value]: [TuningName, number | Dim3]): string {
  return ` .${name} ${typeof value === "number" ? value : `${value.x}, ${value.y}, ${value.z}`}`;
}

/** Writes the new directives after each entry's parameters, and blanks those that they replace. */
export function spliceTuning(module: CheckedModule, sites: readonly EntrySite[], tuning: JitTuning): string {
  const { text, version } = module;
  const declared = new Map(module.functions.map((entry) => [entry.name, entry.tuning]));
  let spliced = "";
  let copiedTo = 0;
  for (const { name, directiveOffset, directives } of sites) {
    const added = additions(declared.get(name) ?? {}, tuning, version);
    spliced += text.slice(copiedTo, directiveOffset) + [...added].map(spell).join("");
    if (added.size > 0 && /\S/.test(text[directiveOffset])) spliced += " ";
    copiedTo = directiveOffset;
    for (const { name: own, start, end } of directives) {
      const isReplaced = added.has(own as TuningName) || (own === "maxntid" && added.has("reqntid"));
      if (!isReplaced) continue;
      spliced += text.slice(copiedTo, start) + text.slice(start, end).replace(/[^\n]/g, " ");
      copiedTo = end;
    }
  }
  return spliced + text.slice(copiedTo);
}
