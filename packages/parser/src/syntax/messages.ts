import { EOF, type IParserErrorMessageProvider, type IToken } from "chevrotain";
import * as t from "./tokens.ts";

/** What could have stood where no alternative of a rule fits. */
const EXPECTED_BY_RULE = new Map([
  ["statement", "an instruction, a label, a declaration or a directive"],
  ["definition", "a declaration"],
  ["parameter", "a parameter such as .param .u32 n"],
  ["qualifier", "a state space or a type"],
  ["declarator", "a name"],
  ["functionEnd", "'{' or ';'"],
  ["sectionItem", "a label, or data such as .b8 0"],
  ["datum", "a number, a label or a section name"],
  ["value", "a name, a number or a string"],
]);

function describe(token: IToken): string {
  return token.tokenType === EOF ? "the end of the file" : `'${token.image}'`;
}

/** Explains the habits that people bring from C and from other assemblers. */
function hintFor(found: IToken, previous: IToken): string {
  const isNumber = previous.tokenType === t.Integer || previous.tokenType === t.Float;
  const touches = previous.startOffset + previous.image.length === found.startOffset;
  if (isNumber && touches && /^[fFuUlL]+$/.test(found.image)) return "; a PTX literal takes no suffix but U";
  if (found.tokenType === t.Text) return "; PTX has no string data, so list the bytes";
  if (found.tokenType === t.Semicolon && /^[;}]$/.test(previous.image)) return "; PTX has no empty statement";
  return "";
}

function expected(what: string, found: IToken, previous: IToken): string {
  return `expected ${what}, but found ${describe(found)}${hintFor(found, previous)}`;
}

function expectedInRule(options: { actual: IToken[]; previous: IToken; ruleName: string }): string {
  return expected(EXPECTED_BY_RULE.get(options.ruleName) ?? "an operand", options.actual[0], options.previous);
}

export const SYNTAX_MESSAGES: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({ expected: type, actual, previous }) => {
    const closesList = [t.Semicolon, t.CloseParenthesis, t.CloseBrace].includes(type);
    const what = closesList ? `',' or ${type.LABEL}` : `${type.LABEL}`;
    return expected(`${what} after '${previous.image}'`, actual, previous);
  },
  buildNotAllInputParsedMessage: ({ firstRedundant }) => `unexpected ${describe(firstRedundant)}`,
  buildNoViableAltMessage: expectedInRule,
  buildEarlyExitMessage: expectedInRule,
};
