import { type IToken, tokenMatcher } from "chevrotain";
import * as t from "./tokens.ts";

/** A statement that did not parse, by token index. */
interface Failure {
  readonly first: number;
  readonly failed: number;
  readonly inBlock: boolean;
}

/** Finds the token at which the statement after a broken one begins. */
export function resumeIndex(tokens: readonly IToken[], text: string, failure: Failure): number {
  const { first, failed, inBlock } = failure;
  let braces = 0;
  let inSignature = false;
  for (let index = first; index < tokens.length; index++) {
    const type = tokens[index].tokenType;
    const isPast = index >= failed;
    if (isPast && index > first && !inSignature && (inBlock || braces === 0) && startsStatement(tokens, text, index)) {
      return index;
    }
    if (type === t.FunctionKeyword && !inBlock && braces === 0) {
      if (inSignature) return index;
      inSignature = true;
    } else if (type === t.OpenBrace) {
      braces++;
    } else if (type === t.CloseBrace) {
      if (braces === 0) return inBlock ? index : index + 1;
      if (--braces === 0 && inSignature) return index + 1;
    } else if (type === t.Semicolon && isPast && !inSignature) {
      return index + 1;
    }
  }
  return tokens.length;
}

/** After a missing semicolon, the next statement shows by opening its line with a directive, guard, label or opcode. */
function startsStatement(tokens: readonly IToken[], text: string, index: number): boolean {
  const token = tokens[index];
  if (!text.slice(tokens[index - 1].startOffset, token.startOffset).includes("\n")) return false;
  if (token.tokenType === t.At || tokenMatcher(token, t.Dotted)) return true;
  const next = tokens[index + 1];
  return (
    token.tokenType === t.Name && next !== undefined && (next.tokenType === t.Colon || tokenMatcher(next, t.Dotted))
  );
}
