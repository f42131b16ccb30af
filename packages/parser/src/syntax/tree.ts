// The syntax tree: PTX as it was written. It knows statements, not opcodes, and names are only text.
// Directives and modifiers are kept without their leading dot.

interface Node {
  /** Offset of the first character. */
  readonly start: number;
}

interface StatementNode extends Node {
  /** Offset just past the last character. */
  readonly end: number;
}

export interface SyntaxTree {
  readonly statements: Statement[];
}

export type Statement =
  | InstructionNode
  | LabelNode
  | DeclarationNode
  | FunctionNode
  | BlockNode
  | DirectiveNode
  | FileNode
  | LocNode
  | SectionNode
  | VerbatimNode
  | CommentNode
  | BlankLineNode;

export interface InstructionNode extends StatementNode {
  readonly kind: "instruction";
  /** `p` or `!p`. */
  readonly guard: Expression | undefined;
  readonly opcode: string;
  readonly modifiers: readonly string[];
  readonly operands: readonly Expression[];
}

export interface LabelNode extends StatementNode {
  readonly kind: "label";
  readonly name: string;
}

/** One word before a declared name: `.extern`, `.const[2]`, `.align 4`, `.attribute(.managed)`, `.v4`, `.f32`. */
export interface Qualifier extends Node {
  readonly name: string;
  /** The alignment, or the bank. */
  readonly value?: Expression;
  readonly attributes?: readonly DirectiveNode[];
}

export interface Declarator extends Node {
  readonly name: string;
  /** The 9 of `%r<9>`. */
  readonly count?: Expression;
  /** `null` stands for `[]`. */
  readonly dimensions: readonly (Expression | null)[];
  readonly initializer?: Expression;
}

export interface DeclarationNode extends StatementNode {
  readonly kind: "declaration";
  readonly qualifiers: readonly Qualifier[];
  readonly declarators: readonly Declarator[];
  /** For a parameter: the comments that follow it in the list. */
  comments?: CommentNode[];
}

export interface FunctionNode extends StatementNode {
  readonly kind: "function";
  readonly keyword: "entry" | "func" | "callprototype";
  readonly qualifiers: readonly Qualifier[];
  readonly results?: readonly DeclarationNode[];
  readonly name: string;
  readonly parameters?: readonly DeclarationNode[];
  /** Offset just past the name and parameters, where directives go. */
  readonly signatureEnd: number;
  readonly directives: readonly DirectiveNode[];
  readonly body?: BlockNode;
}

export interface BlockNode extends StatementNode {
  readonly kind: "block";
  readonly statements: Statement[];
}

/** A directive with a plain list of values: `.target sm_20, debug`, `.maxntid 16, 16`, `.pragma "nounroll";`. */
export interface DirectiveNode extends StatementNode {
  readonly kind: "directive";
  readonly name: string;
  readonly values: readonly Expression[];
}

export interface FileNode extends StatementNode {
  readonly kind: "file";
  readonly index: number;
  readonly path: string;
  /** The timestamp and size. */
  readonly details: readonly Expression[];
}

export interface SourceLocation {
  readonly file: number;
  readonly line: number;
  readonly column: number;
}

export interface LocNode extends StatementNode {
  readonly kind: "loc";
  readonly location: SourceLocation;
  readonly inlined?: { readonly functionName: Expression; readonly at: SourceLocation };
}

/** Debug data: labels, and `.b8` to `.b64` directives. */
export interface SectionNode extends StatementNode {
  readonly kind: "section";
  readonly name: string;
  readonly body: BlockNode;
}

/** A `#line` or `@@DWARF` line. */
export interface VerbatimNode extends StatementNode {
  readonly kind: "verbatim";
  readonly text: string;
}

export interface CommentNode extends StatementNode {
  readonly kind: "comment";
  /** With its delimiters. */
  readonly text: string;
  /** True when it shares a line with what comes before it. */
  readonly trailing: boolean;
}

export interface BlankLineNode extends StatementNode {
  readonly kind: "blank";
}

export type Expression =
  NameNode | LiteralNode | UnaryNode | BinaryNode | ConditionalNode | ListNode | SubscriptNode | MemberNode;

/** A register, variable, label, function or section, or the sink `_`. */
export interface NameNode extends Node {
  readonly kind: "name";
  readonly name: string;
  /** The `x` of `%tid.x`, the `b0` of `a.b0`. */
  readonly suffix: string | undefined;
}

export interface LiteralNode extends Node {
  readonly kind: "integer" | "float" | "string";
  /** As spelt; a string without its quotes. */
  readonly text: string;
}

export interface UnaryNode extends Node {
  readonly kind: "unary";
  /** A sign, `!`, `~`, or a cast such as `(.s64)`. */
  readonly operator: string;
  readonly operand: Expression;
}

/** Also the pair `d|p`. */
export interface BinaryNode extends Node {
  readonly kind: "binary";
  readonly operator: string;
  readonly left: Expression;
  readonly right: Expression;
}

export interface ConditionalNode extends Node {
  readonly kind: "conditional";
  readonly condition: Expression;
  readonly whenTrue: Expression;
  readonly whenFalse: Expression;
}

/** `(a, b)`, `{a, b}` or `[a, b]`. */
export interface ListNode extends Node {
  readonly kind: "parentheses" | "braces" | "brackets";
  readonly elements: readonly Expression[];
  /** The `unified` of `[a].unified`. */
  readonly suffix: string | undefined;
}

/** `array[2]`, or the application `generic(x)` or `0xff(x)`. */
export interface SubscriptNode extends Node {
  readonly kind: "index" | "application";
  readonly target: Expression;
  readonly argument: Expression;
}

/** `filter_mode = nearest`. */
export interface MemberNode extends Node {
  readonly kind: "member";
  readonly name: string;
  readonly value: Expression;
}
