// Colours only. Whether the text is right is the parser's to say, in the worker.

import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

interface State {
  inComment: boolean;
  /** The next name is a mnemonic. */
  atStart: boolean;
}

function readComment(stream: StringStream, state: State): string {
  state.inComment = !stream.skipTo("*/");
  if (state.inComment) stream.skipToEnd();
  else stream.match("*/");
  return "comment";
}

function token(stream: StringStream, state: State): string | null {
  if (state.inComment) return readComment(stream, state);
  // A statement also starts after a brace, and after a directive that ends with its line.
  if (stream.sol() && stream.match(/^\s*(?:@|[a-z]\w*(?:\.\w|\s+[%($\w]|\s*;))/, false)) state.atStart = true;
  if (stream.eatSpace()) return null;
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match("/*")) return readComment(stream, state);
  if (stream.match(/^@!?[%\w$]+/)) return "meta";
  if (stream.match(/^[%\w$]+(?=:(?!:))/)) return "labelName";

  const { atStart } = state;
  state.atStart = false;
  if (stream.match(/^"[^"]*"/)) return "string";
  if (stream.match(/^\d[\w.]*/)) return "number";
  if (stream.match(/^%[\w$]+(?:\.\w+)?/)) return "variableName";
  if (stream.match(/^\.\w+(?:::\w+)*/)) return "typeName";
  if (stream.match(/^[\w$]+/)) return atStart ? "keyword" : null;
  state.atStart = stream.next() === ";";
  return null;
}

export const ptxLanguage: Extension = [
  StreamLanguage.define<State>({
    name: "ptx",
    startState: () => ({ inComment: false, atStart: true }),
    token,
    languageData: { commentTokens: { line: "//" } },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.comment, class: "ptx-comment" },
      { tag: tags.keyword, class: "ptx-mnemonic" },
      { tag: tags.typeName, class: "ptx-modifier" },
      { tag: tags.variableName, class: "ptx-register" },
      { tag: [tags.number, tags.string], class: "ptx-literal" },
      { tag: [tags.meta, tags.labelName], class: "ptx-flow" },
    ]),
  ),
];
