import { EmbeddedActionsParser, type IToken, type TokenType } from "chevrotain";
import { PTX_LIMITS } from "../limits.ts";
import { SYNTAX_MESSAGES } from "./messages.ts";
import * as t from "./tokens.ts";
import type { Expression, ListNode, LiteralNode, NameNode } from "./tree.ts";

/** The text is past one of `PTX_LIMITS`, and parsing stops. */
export class LimitExceeded extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** From the loosest binding to the tightest (PTX ISA, "Constant Expressions"). */
const PRECEDENCE = new Map(
  ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"].flatMap((operators, level) =>
    operators.split(" ").map((operator) => [operator, level] as const),
  ),
);

export function literal(kind: LiteralNode["kind"], token: IToken): LiteralNode {
  return { kind, start: token.startOffset, text: kind === "string" ? token.image.slice(1, -1) : token.image };
}

export function nameOf(token: IToken, suffix?: IToken): NameNode {
  return { kind: "name", start: token.startOffset, name: token.image, suffix: suffix?.image.slice(1) };
}

/** Operands, initialisers and constants share one grammar; the checker says which shape may stand where. */
export abstract class ExpressionGrammar extends EmbeddedActionsParser {
  protected depth = 0;
  private operatorCount = 0;

  constructor() {
    super(t.VOCABULARY, { maxLookahead: 1, skipValidations: true, errorMessageProvider: SYNTAX_MESSAGES });
  }

  /** Most operands are a lone name or integer, and skip the rules below. */
  protected operand(index: number): Expression {
    if (!this.RECORDING_PHASE) {
      const follower = this.LA(2).tokenType;
      if (
        follower === t.Comma ||
        follower === t.Semicolon ||
        follower === t.CloseBracket ||
        follower === t.CloseBrace
      ) {
        if (this.sees(t.Name)) return nameOf(this.consume(index, t.Name));
        if (this.sees(t.Integer)) return literal("integer", this.consume(index, t.Integer));
      }
      if (this.depth === 0) this.operatorCount = 0;
    }
    return this.subrule(index, this.expression);
  }

  protected readonly expression = this.RULE("expression", (): Expression => {
    this.descend();
    const operands = [this.SUBRULE(this.unary)];
    const operators: string[] = [];
    this.MANY(() => {
      const operator = this.CONSUME(t.Infix).image;
      this.ACTION(() => {
        this.countOperator();
        reduce(operands, operators, PRECEDENCE.get(operator) ?? 0);
      });
      operators.push(operator);
      operands.push(this.SUBRULE2(this.unary));
    });
    this.ACTION(() => reduce(operands, operators, 0));
    const [condition] = operands;
    const conditional = this.OPTION((): Expression => {
      this.CONSUME(t.Question);
      const whenTrue = this.SUBRULE(this.expression);
      this.CONSUME(t.Colon);
      return {
        kind: "conditional",
        start: condition.start,
        condition,
        whenTrue,
        whenFalse: this.SUBRULE2(this.expression),
      };
    });
    this.depth--;
    return conditional ?? condition;
  });

  private readonly unaryAlternatives = [
    { ALT: (): Expression => this.subscripted(this.SUBRULE(this.name)) },
    { ALT: (): Expression => this.SUBRULE(this.integer) },
    { ALT: (): Expression => literal("float", this.CONSUME(t.Float)) },
    { ALT: (): Expression => this.SUBRULE(this.brackets) },
    { ALT: (): Expression => this.SUBRULE(this.braces) },
    { ALT: (): Expression => this.SUBRULE(this.parentheses) },
    { ALT: (): Expression => this.prefixed(this.CONSUME(t.Prefix)) },
  ];

  private readonly unary = this.RULE("unary", (): Expression => this.OR(this.unaryAlternatives));

  protected readonly name = this.RULE("name", (): NameNode => {
    const name = this.CONSUME(t.Name);
    const suffix = this.OPTION(() => this.CONSUME(t.Modifier));
    return this.ACTION(() => nameOf(name, suffix));
  });

  private readonly integer = this.RULE("integer", (): Expression => {
    const value = literal("integer", this.CONSUME(t.Integer));
    return this.OPTION(() => this.subscript("application", value, t.OpenParenthesis, t.CloseParenthesis)) ?? value;
  });

  private readonly brackets = this.RULE("brackets", (): ListNode => {
    const start = this.CONSUME(t.OpenBracket).startOffset;
    const elements: Expression[] = [];
    this.AT_LEAST_ONE_SEP({ SEP: t.Comma, DEF: () => elements.push(this.operand(0)) });
    this.CONSUME(t.CloseBracket);
    const suffix = this.OPTION(() => this.CONSUME(t.Modifier).image.slice(1));
    return { kind: "brackets", start, elements: elements.slice(), suffix };
  });

  private readonly braces = this.RULE("braces", (): ListNode => {
    const start = this.CONSUME(t.OpenBrace).startOffset;
    const elements: Expression[] = [];
    // A list may be long, so only its busiest element counts towards the limit on operators.
    const before = this.operatorCount;
    let most = before;
    const element = (): void => {
      this.operatorCount = before;
      const isMember = !this.RECORDING_PHASE && this.LA(2).tokenType === t.Equals;
      elements.push(isMember ? this.SUBRULE(this.member) : this.operand(0));
      most = Math.max(most, this.operatorCount);
    };
    this.MANY_SEP({ SEP: t.Comma, DEF: element });
    this.operatorCount = most;
    this.CONSUME(t.CloseBrace);
    return { kind: "braces", start, elements, suffix: undefined };
  });

  private readonly member = this.RULE("member", (): Expression => {
    const { image: name, startOffset: start } = this.CONSUME(t.Name);
    this.CONSUME(t.Equals);
    return { kind: "member", start, name, value: this.SUBRULE(this.expression) };
  });

  private readonly parentheses = this.RULE("parentheses", (): Expression => {
    const open = this.CONSUME(t.OpenParenthesis);
    const cast = this.OPTION(() => {
      const type = this.CONSUME(t.Modifier).image;
      this.CONSUME(t.CloseParenthesis);
      return this.prefixed({ ...open, image: `(${type})` });
    });
    if (cast && !this.RECORDING_PHASE) return cast;
    const elements: Expression[] = [];
    this.MANY_SEP({ SEP: t.Comma, DEF: () => elements.push(this.operand(0)) });
    this.CONSUME2(t.CloseParenthesis);
    return { kind: "parentheses", start: open.startOffset, elements, suffix: undefined };
  });

  private prefixed(operator: IToken): Expression {
    this.descend();
    const operand = this.SUBRULE(this.unary);
    this.depth--;
    return { kind: "unary", start: operator.startOffset, operator: operator.image, operand };
  }

  private subscripted(name: NameNode): Expression {
    if (this.RECORDING_PHASE) return name;
    if (this.sees(t.OpenBracket)) return this.subscript("index", name, t.OpenBracket, t.CloseBracket);
    if (this.sees(t.OpenParenthesis)) return this.subscript("application", name, t.OpenParenthesis, t.CloseParenthesis);
    return name;
  }

  private subscript(kind: "index" | "application", target: Expression, open: TokenType, close: TokenType): Expression {
    this.CONSUME(open);
    const argument = this.SUBRULE(this.expression);
    this.CONSUME(close);
    return { kind, start: target.start, target, argument };
  }

  protected sees(type: TokenType): boolean {
    return this.LA(1).tokenType === type;
  }

  private descend(): void {
    if (++this.depth > PTX_LIMITS.nesting) {
      throw new LimitExceeded(`this is nested more than ${PTX_LIMITS.nesting} deep`, this.LA(0).startOffset);
    }
  }

  private countOperator(): void {
    const limit = PTX_LIMITS.operatorsPerExpression;
    if (++this.operatorCount > limit) {
      throw new LimitExceeded(`this expression has more than ${limit} operators`, this.LA(0).startOffset);
    }
  }
}

/** Applies the waiting operators that bind at least as tightly as `level`. */
function reduce(operands: Expression[], operators: string[], level: number): void {
  while (operators.length > 0 && (PRECEDENCE.get(operators[operators.length - 1]) ?? 0) >= level) {
    const right = operands.pop() as Expression;
    const left = operands.pop() as Expression;
    operands.push({ kind: "binary", start: left.start, operator: operators.pop() as string, left, right });
  }
}
