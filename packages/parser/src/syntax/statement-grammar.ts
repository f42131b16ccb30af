import { EOF, type IRecognitionException, type IToken, isRecognitionException, type ParserMethod } from "chevrotain";
import { PTX_LIMITS } from "../limits.ts";
import type { Reporter } from "../text/reporter.ts";
import { ExpressionGrammar, LimitExceeded, literal, nameOf } from "./expression-grammar.ts";
import { resumeIndex } from "./recovery.ts";
import * as t from "./tokens.ts";
import type * as tree from "./tree.ts";

/** The state of one parse. */
export interface ParseRun {
  readonly tokens: IToken[];
  readonly reporter: Reporter;
  /** Names in statements that were dropped; the checker does not call them undeclared. */
  readonly skippedNames: Set<string>;
  readonly syntaxError: (message: string, offset: number) => void;
}

const withoutDot = (token: IToken): string => token.image.slice(1);

export class StatementGrammar extends ExpressionGrammar {
  /** Chevrotain's index of the last token consumed. */
  declare currIdx: number;
  private run!: ParseRun;
  private blockDepth = 0;

  constructor() {
    super();
    this.performSelfAnalysis();
  }

  parse(run: ParseRun): tree.Statement[] {
    this.run = run;
    this.input = run.tokens;
    this.blockDepth = 0;
    try {
      return this.module();
    } finally {
      // The grammar outlives the parse, and must not keep its text alive.
      this.input = [];
      this.run = undefined as never;
    }
  }

  private readonly module = this.RULE("module", (): tree.Statement[] => this.statements(this.statement));

  private readonly statementAlternatives = [
    { GATE: () => this.LA(2).tokenType === t.Colon, ALT: (): tree.Statement => this.SUBRULE(this.label) },
    { ALT: (): tree.Statement => this.SUBRULE(this.instruction) },
    { ALT: (): tree.Statement => this.SUBRULE(this.loc) },
    { ALT: (): tree.Statement => this.SUBRULE(this.definition) },
    { ALT: (): tree.Statement => this.SUBRULE(this.block) },
    { ALT: (): tree.Statement => this.SUBRULE(this.directive) },
    { ALT: (): tree.Statement => this.SUBRULE(this.file) },
    { ALT: (): tree.Statement => this.SUBRULE(this.section) },
    { ALT: (): tree.Statement => this.SUBRULE(this.verbatim) },
  ];

  private readonly statement = this.RULE("statement", (): tree.Statement => this.OR(this.statementAlternatives));

  private readonly label = this.RULE("label", (): tree.LabelNode => {
    const { image: name, startOffset: start } = this.CONSUME(t.Name);
    this.CONSUME(t.Colon);
    return { kind: "label", start, end: this.end(), name };
  });

  private readonly instruction = this.RULE("instruction", (): tree.InstructionNode => {
    const start = this.start();
    const guard = this.OPTION(() => this.SUBRULE(this.guard));
    const opcode = this.CONSUME(t.Name).image;
    const modifiers: string[] = [];
    this.MANY(() => modifiers.push(this.withBank(withoutDot(this.CONSUME(t.Dotted)))));
    const operands: tree.Expression[] = [];
    this.MANY_SEP({ SEP: t.Comma, DEF: () => operands.push(this.operand(0)) });
    this.CONSUME(t.Semicolon);
    // An array that grew by `push` has room for seventeen, so the tree keeps copies of the right size.
    return {
      kind: "instruction",
      start,
      end: this.end(),
      guard,
      opcode,
      modifiers: modifiers.slice(),
      operands: operands.slice(),
    };
  });

  private readonly guard = this.RULE("guard", (): tree.Expression => {
    this.CONSUME(t.At);
    const not = this.OPTION(() => this.CONSUME(t.Prefix));
    const operand = nameOf(this.CONSUME(t.Name));
    return not ? { kind: "unary", start: not.startOffset, operator: not.image, operand } : operand;
  });

  private readonly block = this.RULE("block", (): tree.BlockNode => this.braced(this.statement));

  /** A variable or a function: both begin with qualifiers. */
  private readonly definition = this.RULE("definition", (): tree.DeclarationNode | tree.FunctionNode => {
    const start = this.start();
    return this.OR([
      { ALT: () => this.SUBRULE(this.function, { ARGS: [start, []] }) },
      {
        ALT: () => {
          const qualifiers = this.qualifiers();
          if (!this.RECORDING_PHASE && this.sees(t.FunctionKeyword)) {
            return this.SUBRULE2(this.function, { ARGS: [start, qualifiers] });
          }
          const declarators = [this.SUBRULE(this.declarator)];
          this.MANY(() => {
            this.CONSUME(t.Comma);
            declarators.push(this.SUBRULE2(this.declarator));
          });
          this.CONSUME(t.Semicolon);
          return { kind: "declaration", start, end: this.end(), qualifiers, declarators };
        },
      },
    ]);
  });

  private readonly qualifier = this.RULE("qualifier", (): tree.Qualifier => {
    const token = this.CONSUME(t.Modifier);
    const qualifier = { start: token.startOffset, name: withoutDot(token) };
    if (qualifier.name === "align") return { ...qualifier, value: literal("integer", this.CONSUME(t.Integer)) };
    const bank = this.OPTION(() => {
      this.CONSUME(t.OpenBracket);
      const value = literal("integer", this.CONSUME2(t.Integer));
      this.CONSUME(t.CloseBracket);
      return { ...qualifier, value };
    });
    if (qualifier.name !== "attribute") return bank ?? qualifier;
    return { ...qualifier, attributes: this.SUBRULE(this.attributes) };
  });

  private readonly attributes = this.RULE("attributes", (): tree.DirectiveNode[] => {
    const attributes: tree.DirectiveNode[] = [];
    const attribute = (): void => {
      const token = this.CONSUME(t.Modifier);
      const values = this.OPTION(() => [this.SUBRULE(this.expression)]) ?? [];
      attributes.push(this.directiveNode(token, values));
    };
    this.CONSUME(t.OpenParenthesis);
    this.AT_LEAST_ONE_SEP({ SEP: t.Comma, DEF: attribute });
    this.CONSUME(t.CloseParenthesis);
    return attributes;
  });

  private readonly declarator = this.RULE("declarator", (): tree.Declarator => {
    const { image: name, startOffset: start } = this.CONSUME(t.Name);
    const count = this.OPTION(() => {
      this.CONSUME(t.Less);
      const value = literal("integer", this.CONSUME(t.Integer));
      this.CONSUME(t.Greater);
      return value;
    });
    const dimensions: (tree.Expression | null)[] = [];
    this.MANY(() => {
      this.CONSUME(t.OpenBracket);
      dimensions.push(this.OPTION2(() => this.SUBRULE(this.value)) ?? null);
      this.CONSUME(t.CloseBracket);
    });
    const initializer = this.OPTION3(() => {
      this.CONSUME(t.Equals);
      return this.operand(1);
    });
    return { start, name, count, dimensions, initializer };
  });

  private readonly function = this.RULE("function", (start: number, before: tree.Qualifier[]): tree.FunctionNode => {
    const keyword = withoutDot(this.CONSUME(t.FunctionKeyword)) as tree.FunctionNode["keyword"];
    const attribute = this.OPTION({
      GATE: () => this.LA(1).image === ".attribute",
      DEF: () => this.SUBRULE(this.qualifier),
    });
    const results = this.OPTION2(() => this.SUBRULE(this.parameters));
    const name = this.CONSUME(t.Name).image;
    const parameters = this.OPTION3(() => this.SUBRULE2(this.parameters));
    const signatureEnd = this.end();
    const directives: tree.DirectiveNode[] = [];
    this.MANY({ GATE: () => !this.sees(t.HeaderDirective), DEF: () => directives.push(this.SUBRULE(this.directive)) });
    const body = this.SUBRULE(this.functionEnd, { ARGS: [keyword] });
    const qualifiers = this.ACTION(() => (attribute ? [...before, attribute] : before));
    const signature = { keyword, qualifiers, results, name, parameters, signatureEnd, directives };
    return { kind: "function", start, end: this.end(), ...signature, body };
  });

  private readonly functionEnd = this.RULE("functionEnd", (keyword: string): tree.BlockNode | undefined =>
    this.OR([
      { GATE: () => keyword !== "callprototype", ALT: () => this.SUBRULE(this.block) },
      { ALT: () => void this.CONSUME(t.Semicolon) },
      // Old compilers leave the semicolon off a prototype.
      { GATE: () => keyword === "func" && this.LA(1).image.startsWith("."), ALT: () => undefined },
    ]),
  );

  private readonly parameters = this.RULE("parameters", (): tree.DeclarationNode[] => {
    const parameters: tree.DeclarationNode[] = [];
    this.CONSUME(t.OpenParenthesis);
    this.MANY_SEP({ SEP: t.Comma, DEF: () => parameters.push(this.SUBRULE(this.parameter)) });
    this.CONSUME(t.CloseParenthesis);
    return parameters;
  });

  private readonly parameter = this.RULE("parameter", (): tree.DeclarationNode => {
    const start = this.start();
    const qualifiers = this.qualifiers();
    const declarators = [this.SUBRULE(this.declarator)];
    return { kind: "declaration", start, end: this.end(), qualifiers, declarators };
  });

  private readonly directive = this.RULE("directive", (): tree.DirectiveNode => {
    const token = this.OR([
      { ALT: () => this.CONSUME(t.HeaderDirective) },
      { ALT: () => this.CONSUME(t.TuningDirective) },
      { ALT: () => this.CONSUME(t.ListDirective) },
    ]);
    const values: tree.Expression[] = [];
    this.MANY_SEP({ SEP: t.Comma, DEF: () => values.push(this.SUBRULE(this.value)) });
    if (token.tokenType === t.ListDirective) this.CONSUME(t.Semicolon);
    return this.ACTION(() => this.directiveNode(token, values));
  });

  private readonly value = this.RULE(
    "value",
    (): tree.Expression =>
      this.OR([
        { ALT: () => literal("integer", this.CONSUME(t.Integer)) },
        { ALT: () => literal("float", this.CONSUME(t.Float)) },
        { ALT: () => literal("string", this.CONSUME(t.Text)) },
        { ALT: () => this.SUBRULE(this.namePattern) },
      ]),
  );

  /** `.branchtargets` may list `L<4>`. */
  private readonly namePattern = this.RULE("namePattern", (): tree.Expression => {
    const name = this.CONSUME(t.Name);
    const count = this.OPTION(() => [this.CONSUME(t.Less), this.CONSUME(t.Integer), this.CONSUME(t.Greater)]);
    return this.ACTION(() => nameOf(count ? { ...name, image: `${name.image}<${count[1].image}>` } : name));
  });

  private readonly file = this.RULE("file", (): tree.FileNode => {
    const start = this.CONSUME(t.FileKeyword).startOffset;
    const index = Number(this.CONSUME(t.Integer).image);
    const path = literal("string", this.CONSUME(t.Text)).text;
    const details: tree.Expression[] = [];
    this.MANY(() => {
      this.CONSUME(t.Comma);
      details.push(literal("integer", this.CONSUME2(t.Integer)));
    });
    return { kind: "file", start, end: this.end(), index, path, details };
  });

  private readonly loc = this.RULE("loc", (): tree.LocNode => {
    const start = this.CONSUME(t.LocKeyword).startOffset;
    const location = this.SUBRULE(this.location);
    const inlined = this.OPTION(() => {
      this.CONSUME(t.Comma);
      this.expectWord("function_name", this.CONSUME(t.Name));
      const functionName = this.SUBRULE(this.data);
      this.CONSUME2(t.Comma);
      this.expectWord("inlined_at", this.CONSUME2(t.Name));
      return { functionName, at: this.SUBRULE2(this.location) };
    });
    return { kind: "loc", start, end: this.end(), location, inlined };
  });

  private readonly location = this.RULE("location", (): tree.SourceLocation => {
    const number = (index: number): number => Number(this.consume(index, t.Integer).image);
    return { file: number(0), line: number(1), column: number(2) };
  });

  private readonly section = this.RULE("section", (): tree.SectionNode => {
    const start = this.CONSUME(t.SectionKeyword).startOffset;
    const name = withoutDot(this.CONSUME(t.Dotted));
    const body = this.braced(this.sectionItem);
    return { kind: "section", start, end: this.end(), name, body };
  });

  private readonly sectionItem = this.RULE("sectionItem", (): tree.Statement => {
    const data = (): tree.Statement => {
      const token = this.CONSUME(t.Modifier);
      const values: tree.Expression[] = [];
      this.AT_LEAST_ONE_SEP({ SEP: t.Comma, DEF: () => values.push(this.SUBRULE(this.data)) });
      return this.directiveNode(token, values);
    };
    return this.OR([{ ALT: data }, { ALT: () => this.SUBRULE(this.label) }]);
  });

  /** A datum, or the sum or difference of two. */
  private readonly data = this.RULE("data", (): tree.Expression => {
    const left = this.SUBRULE(this.datum);
    const sum = this.OPTION((): tree.Expression => {
      const operator = this.CONSUME(t.Prefix).image;
      return { kind: "binary", start: left.start, operator, left, right: this.SUBRULE2(this.datum) };
    });
    return sum ?? left;
  });

  private readonly datum = this.RULE("datum", (): tree.Expression => {
    const signed = (): tree.Expression => {
      const { image: operator, startOffset: start } = this.CONSUME(t.Prefix);
      return { kind: "unary", start, operator, operand: literal("integer", this.CONSUME2(t.Integer)) };
    };
    return this.OR([
      { ALT: () => literal("integer", this.CONSUME(t.Integer)) },
      { ALT: () => nameOf(this.CONSUME(t.Name)) },
      { ALT: () => nameOf(this.CONSUME(t.Modifier)) },
      { ALT: signed },
    ]);
  });

  private readonly verbatim = this.RULE("verbatim", (): tree.VerbatimNode => {
    const { image, startOffset: start } = this.CONSUME(t.Verbatim);
    return { kind: "verbatim", start, end: this.end(), text: image.trimEnd() };
  });

  /** Reads on through the `[2]` of `ld.const[2].u32`. */
  private withBank(modifier: string): string {
    if (modifier !== "const" || !this.sees(t.OpenBracket) || this.LA(2).tokenType !== t.Integer) return modifier;
    const parts = [t.OpenBracket, t.Integer, t.CloseBracket].map((type) => this.CONSUME(type).image);
    return modifier + parts.join("");
  }

  private qualifiers(): tree.Qualifier[] {
    const qualifiers: tree.Qualifier[] = [];
    this.AT_LEAST_ONE(() => qualifiers.push(this.SUBRULE(this.qualifier)));
    return qualifiers;
  }

  private directiveNode(token: IToken, values: tree.Expression[]): tree.DirectiveNode {
    return { kind: "directive", start: token.startOffset, end: this.end(), name: withoutDot(token), values };
  }

  private expectWord(word: string, found: IToken): void {
    if (this.RECORDING_PHASE || found.image === word) return;
    this.run.syntaxError(`expected ${word}, but found '${found.image}'`, found.startOffset);
  }

  private braced(item: ParserMethod<[], tree.Statement>): tree.BlockNode {
    const start = this.CONSUME(t.OpenBrace).startOffset;
    if (++this.blockDepth > PTX_LIMITS.nesting) {
      throw new LimitExceeded(`blocks are nested more than ${PTX_LIMITS.nesting} deep`, start);
    }
    const statements = this.statements(item);
    this.blockDepth--;
    if (this.RECORDING_PHASE || this.sees(t.CloseBrace)) this.CONSUME(t.CloseBrace);
    else {
      const { reporter, syntaxError } = this.run;
      syntaxError(`the file ends before the '}' of the '{' on line ${reporter.positionOf(start).line}`, Number.NaN);
    }
    return { kind: "block", start, end: this.end(), statements };
  }

  /** Reads items up to a closing brace or the end. A broken one is reported and dropped, and the next is read. */
  private statements(item: ParserMethod<[], tree.Statement>): tree.Statement[] {
    const statements: tree.Statement[] = [];
    if (this.RECORDING_PHASE) return statements;
    const inBlock = this.blockDepth > 0;
    while (!this.sees(EOF) && !(inBlock && this.sees(t.CloseBrace)) && !this.run.reporter.isFull) {
      const first = this.currIdx + 1;
      this.depth = 0;
      try {
        statements.push(this.SUBRULE(item));
      } catch (error) {
        if (!isRecognitionException(error as Error)) throw error;
        this.recover(error as IRecognitionException, first, inBlock);
      }
    }
    return statements;
  }

  private recover(error: IRecognitionException, first: number, inBlock: boolean): void {
    const { tokens, reporter, skippedNames, syntaxError } = this.run;
    const opening = tokens[first];
    if (!inBlock && opening.tokenType === t.Name) {
      syntaxError(`expected a directive or a declaration, but found '${opening.image}'`, opening.startOffset);
    } else {
      syntaxError(error.message, error.token.startOffset);
    }
    const next = resumeIndex(tokens, reporter.text, { first, failed: this.currIdx + 1, inBlock });
    for (let index = first; index < next; index++) {
      if (tokens[index].tokenType === t.Name) skippedNames.add(tokens[index].image);
    }
    this.currIdx = next - 1;
  }

  private start(): number {
    return this.RECORDING_PHASE ? 0 : this.LA(1).startOffset;
  }

  private end(): number {
    if (this.RECORDING_PHASE) return 0;
    const last = this.LA(0);
    return last.startOffset + last.image.length;
  }
}
