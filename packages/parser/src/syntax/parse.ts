import type { IToken } from "chevrotain";
import type { Diagnostic } from "../diagnostic.ts";
import { PTX_LIMITS } from "../limits.ts";
import { NOWHERE, Reporter, type SourceOptions } from "../text/reporter.ts";
import { CommentWeaver } from "./comments.ts";
import { LimitExceeded } from "./expression-grammar.ts";
import { StatementGrammar } from "./statement-grammar.ts";
import { hasMoreTokensThan, tokenize } from "./tokens.ts";
import type { Statement, SyntaxTree } from "./tree.ts";

export interface ParseResult {
  /** Lacks the statements that did not parse. */
  readonly tree: SyntaxTree;
  readonly diagnostics: readonly Diagnostic[];
}

export interface ParsedStatements {
  readonly statements: Statement[];
  readonly comments: readonly IToken[];
  readonly skippedNames: ReadonlySet<string>;
}

/** Those that are not reported count too. */
const MOST_FAILURES = 10_000;

let grammar: StatementGrammar | undefined;

/** Reads PTX into a tree that keeps its comments. Whether it means anything is for `checkPtx` to say. */
export function parsePtx(text: string, options?: SourceOptions): ParseResult {
  const reporter = new Reporter(text, options);
  const { statements, comments } = parseStatements(reporter);
  new CommentWeaver(text, comments).weave(statements, 0, text.length);
  return { tree: { statements }, diagnostics: reporter.diagnostics };
}

export function parseStatements(reporter: Reporter): ParsedStatements {
  const { text } = reporter;
  const skippedNames = new Set<string>();
  const nothing = { statements: [], comments: [], skippedNames };
  if (text.length > PTX_LIMITS.textLength) {
    reporter.error("limit", `the PTX is longer than the limit of ${PTX_LIMITS.textLength / 2 ** 20} MiB`, NOWHERE);
    return nothing;
  }
  if (hasMoreTokensThan(PTX_LIMITS.tokens, text)) {
    reporter.error("limit", `the PTX has more than the limit of ${PTX_LIMITS.tokens} tokens and comments`, NOWHERE);
    return nothing;
  }

  // A second syntax error on a line is nearly always an echo of the first.
  const brokenLines = new Set<number>();
  let failures = 0;
  const syntaxError = (message: string, place: number): void => {
    const offset = Number.isNaN(place) ? text.length : place;
    const { line } = reporter.positionOf(offset);
    if (!brokenLines.has(line)) reporter.error("syntax", message, offset);
    brokenLines.add(line);
    if (++failures > MOST_FAILURES) throw new LimitExceeded("too much is broken to read further", offset);
  };

  grammar ??= new StatementGrammar();
  const { tokens, groups } = tokenize(text);
  for (const { startOffset } of groups.strays.slice(0, PTX_LIMITS.diagnostics)) {
    syntaxError(describeStray(text, startOffset), startOffset);
  }
  const last = groups.comments.at(-1);
  if (last?.image.startsWith("/*") && !last.image.slice(2).endsWith("*/")) {
    syntaxError("this comment is never closed", last.startOffset);
  }
  try {
    const statements = grammar.parse({ tokens, reporter, skippedNames, syntaxError });
    return { statements: statements ?? [], comments: groups.comments, skippedNames };
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    reporter.error("limit", error.message, error.offset);
    return nothing;
  }
}

function describeStray(text: string, offset: number): string {
  const character = text[offset];
  if (character === '"') return "this string is not closed on its line";
  if (character === "#") return "PTX has no preprocessor, and its comments begin with //";
  if (/[!-~]/.test(character)) return `unexpected character '${character}'`;
  const code = (text.codePointAt(offset) ?? 0).toString(16).toUpperCase().padStart(4, "0");
  return `unexpected character U+${code}; outside comments and strings, PTX is plain ASCII`;
}
