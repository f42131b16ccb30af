import type { EditorState, Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { analysis } from "../state/session.ts";
import { WORD } from "../words.ts";

export interface Help {
  readonly word: string;
  readonly summary: string;
  readonly from: number;
  readonly to: number;
}

/** For each mnemonic and special register in the line at a position. */
export function helpInLine(state: EditorState, position: number): Help[] {
  const line = state.doc.lineAt(position);
  const [code] = line.text.split("//", 1);
  return [...code.matchAll(WORD)].flatMap(({ 0: word, index }) => {
    const summary = analysis.value?.help.get(word);
    const from = line.from + index;
    // A parameter may be named like an instruction, and a modifier often is.
    const isMnemonic = /(?:^|[;:{]|@!?[%\w$]+)\s*$/.test(code.slice(Math.max(0, index - 80), index));
    return summary && (isMnemonic || word.startsWith("%")) ? { word, summary, from, to: from + word.length } : [];
  });
}

export const hoverHelp: Extension = hoverTooltip((view, position) => {
  const help = helpInLine(view.state, position).find(({ from, to }) => from <= position && position <= to);
  if (!help) return null;
  const dom = Object.assign(document.createElement("div"), { className: "help" });
  dom.append(Object.assign(document.createElement("code"), { textContent: help.word }), " ", help.summary);
  return { pos: help.from, end: help.to, above: true, create: () => ({ dom }) };
});
