import { createToken, type ILexingResult, Lexer, type TokenType } from "chevrotain";

const token = (name: string, label: string, pattern: RegExp | string, ...categories: TokenType[]): TokenType =>
  createToken({ name, label, pattern, categories });
const category = (name: string, label: string, ...categories: TokenType[]): TokenType =>
  token(name, label, Lexer.NA, ...categories);
const sign = (name: string, text: string, ...categories: TokenType[]): TokenType =>
  token(name, `'${text}'`, text, ...categories);

export const IDENTIFIER = /[a-zA-Z][\w$]*|[_$%][\w$]+|_/;
/** Bounded, as each turn of a group takes room on the stack of the regular expression engine. */
export const MODIFIER = /\.\w+(?:::\w+){0,8}/;
/** An unclosed comment runs to the end of the text, and `parsePtx` reports it. */
const COMMENT = /\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/;

/** Any word after a dot. The lexer finds `Modifier`s, and `tokenize` picks the directives out of them. */
export const Dotted = category("Dotted", "a modifier");
export const Modifier = token("Modifier", "a modifier", MODIFIER, Dotted);
export const FunctionKeyword = category("FunctionKeyword", ".entry or .func", Dotted);
export const HeaderDirective = category("HeaderDirective", "a directive", Dotted);
export const TuningDirective = category("TuningDirective", "a directive", Dotted);
export const ListDirective = category("ListDirective", "a directive", Dotted);
export const FileKeyword = category("FileKeyword", ".file", Dotted);
export const LocKeyword = category("LocKeyword", ".loc", Dotted);
export const SectionKeyword = category("SectionKeyword", ".section", Dotted);

export const Name = token("Name", "a name", IDENTIFIER);
export const Float = token(
  "Float",
  "a number",
  /0[fF][\da-fA-F]{8}|0[dD][\da-fA-F]{16}|\d+(?:\.\d*(?:[eE][+-]?\d+)?|[eE][+-]?\d+)|\.\d+(?:[eE][+-]?\d+)?\b/,
);
export const Integer = token("Integer", "an integer", /(?:0[xX][\da-fA-F]+|0[bB][01]+|0[0-7]*|[1-9]\d*)U?/);
export const Text = token("Text", "a string", /"[^"\n]*"/);
export const Verbatim = token("Verbatim", "a line marker", /@@DWARF[^\n]*|#[ \t]*(?:line[ \t]+)?\d[^\n]*/);

export const Comma = sign("Comma", ",");
export const Semicolon = sign("Semicolon", ";");
export const Colon = sign("Colon", ":");
export const Question = sign("Question", "?");
export const Equals = sign("Equals", "=");
export const At = sign("At", "@");
export const OpenParenthesis = sign("OpenParenthesis", "(");
export const CloseParenthesis = sign("CloseParenthesis", ")");
export const OpenBracket = sign("OpenBracket", "[");
export const CloseBracket = sign("CloseBracket", "]");
export const OpenBrace = sign("OpenBrace", "{");
export const CloseBrace = sign("CloseBrace", "}");

export const Prefix = category("Prefix", "an operator");
export const Infix = category("Infix", "an operator");
export const Less = sign("Less", "<", Infix);
export const Greater = sign("Greater", ">", Infix);

/** The tokens that may be of any length. */
const WORDS: readonly TokenType[] = [Name, Float, Integer, Modifier, Text, Verbatim];

const LEXED: TokenType[] = [
  createToken({ name: "Space", pattern: /[ \t\n\r\f\v\u00a0]+/, group: Lexer.SKIPPED }),
  createToken({ name: "Comment", pattern: COMMENT, group: "comments" }),
  ...WORDS,
  ...[Comma, Semicolon, Colon, Question, At],
  ...[OpenParenthesis, CloseParenthesis, OpenBracket, CloseBracket, OpenBrace, CloseBrace],
  token("Operator", "an operator", /<<|>>|[<>=!]=|&&|\|\||[*/%&^|]/, Infix),
  token("Sign", "an operator", /[+-]/, Prefix, Infix),
  token("Not", "an operator", /[!~]/, Prefix),
  ...[Less, Greater, Equals],
  // Far cheaper than the lexer's own errors, which each come with a message.
  createToken({ name: "Stray", pattern: /[\0-\uffff]/, group: "strays" }),
];

const DIRECTIVE_NAMES: readonly (readonly [TokenType, string])[] = [
  [FunctionKeyword, "entry func callprototype"],
  [HeaderDirective, "version target address_size"],
  [TuningDirective, "maxnreg maxntid reqntid minnctapersm maxnctapersm noreturn abi_preserve abi_preserve_control"],
  [TuningDirective, "reqnctapercluster explicitcluster maxclusterrank blocksareclusters"],
  [ListDirective, "pragma alias branchtargets calltargets"],
  [FileKeyword, "file"],
  [LocKeyword, "loc"],
  [SectionKeyword, "section"],
];
const DIRECTIVES = new Map<string, TokenType>(
  DIRECTIVE_NAMES.flatMap(([type, names]) => names.split(" ").map((name) => [`.${name}`, type] as const)),
);

export const VOCABULARY: TokenType[] = [...LEXED, ...new Set(DIRECTIVES.values()), Dotted, Prefix, Infix];

/** True for a directive that ends in a semicolon. */
export function isListDirective(name: string): boolean {
  return DIRECTIVES.get(`.${name}`) === ListDirective;
}

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Where each token of the text lies, comments and spaces left out; for tools that edit PTX in place. */
export function tokenSpans(text: string): Span[] {
  return tokenize(text).tokens.map(({ startOffset, image }) => ({
    start: startOffset,
    end: startOffset + image.length,
  }));
}

/** Counts without keeping anything, where the lexer would fill the heap first. A stray character counts as one. */
export function hasMoreTokensThan(limit: number, text: string): boolean {
  if (text.length <= limit) return false;
  const patterns = [COMMENT, ...WORDS.map(({ PATTERN }) => PATTERN as RegExp), /\S/];
  const anyToken = new RegExp(patterns.map(({ source }) => source).join("|"), "g");
  let count = 0;
  while (count <= limit && anyToken.test(text)) count++;
  return count > limit;
}

/** Below this length, indexing the tokens by their first character takes longer than it saves. */
const SHORT_TEXT = 4096;
const lexers = new Map<boolean, Lexer>();

export function tokenize(text: string): ILexingResult {
  const safeMode = text.length < SHORT_TEXT && !lexers.has(false);
  const lexer =
    lexers.get(safeMode) ?? new Lexer(LEXED, { positionTracking: "onlyOffset", skipValidations: true, safeMode });
  lexers.set(safeMode, lexer);
  const result = lexer.tokenize(text);
  // One look-up here is far cheaper than trying two dozen keyword patterns at every dot.
  for (const found of result.tokens) {
    const type = found.tokenType === Modifier ? DIRECTIVES.get(found.image) : undefined;
    if (type) {
      found.tokenType = type;
      found.tokenTypeIdx = type.tokenTypeIdx as number;
    }
  }
  return result;
}
