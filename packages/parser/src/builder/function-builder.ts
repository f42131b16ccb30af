import type * as tree from "../syntax/tree.ts";
import { specialRegisterNamed } from "../table/special-registers.ts";
import type { PtxType } from "../types.ts";
import { checkOptions, refuse } from "./error.ts";
import { addOpcodes, instructionNode, type PtxInstructions, setParameterTypes } from "./instruction-writer.ts";
import * as nodes from "./nodes.ts";
import { type Mention, not, operandNode, PtxNamed, type PtxOperand, type PtxValue } from "./operands.ts";
import { newVariable, type PtxVariable, SHAPE_OPTIONS, type ShapeOptions } from "./variables.ts";

type Extent = number | readonly number[];

export interface EntryOptions {
  readonly linkage?: "visible" | "weak";
  readonly maxnreg?: number;
  readonly maxntid?: Extent;
  readonly reqntid?: Extent;
  readonly minnctapersm?: number;
  readonly maxnctapersm?: number;
  readonly reqnctapercluster?: Extent;
  readonly explicitcluster?: boolean;
  readonly maxclusterrank?: number;
}

export interface FuncOptions {
  /** An `extern` function, such as vprintf, has no body. */
  readonly linkage?: "visible" | "weak" | "extern";
  readonly noreturn?: boolean;
}

export interface ParameterOptions extends ShapeOptions {
  /** A function's parameters are registers unless they are arrays or it is `extern`; a kernel's never are. */
  readonly space?: "reg" | "param";
}

/** @internal What a function needs of its module. */
export interface ModuleLink {
  readonly module: object;
  /** Told of what the function mentions that is not its own. */
  readonly mention: Mention;
  readonly hasName: (name: string) => boolean;
}

/** A kernel or device function. Its opcodes add instructions: `k.add.f32(d, a, b)`. */
export type PtxFunction = FunctionBuilder & PtxInstructions;

const REGISTERS_PER_LINE = 8;
/** The prototype of what `when` returns. */
const GUARDED = {};

export class FunctionBuilder extends PtxNamed {
  readonly #names = new Set<string>();
  readonly #counters = new Map<string, number>();
  readonly #parameters: PtxVariable[] = [];
  readonly #results: PtxVariable[] = [];
  readonly #variables: PtxVariable[] = [];
  readonly #registers = new Set<PtxVariable>();
  readonly #used = new Set<PtxNamed>();
  readonly #unplaced = new Set<PtxNamed>();
  readonly #statements: tree.Statement[] = [];
  readonly #directives: tree.DirectiveNode[];
  readonly #linkage?: string;
  readonly #link: ModuleLink;

  /** @internal */
  constructor(
    readonly keyword: "entry" | "func",
    name: string,
    options: EntryOptions | FuncOptions,
    link: ModuleLink,
  ) {
    super(name, link.module);
    const { linkage, ...directives } = options;
    this.#linkage = linkage === undefined ? undefined : nodes.checkModifier(linkage);
    this.#link = link;
    this.#directives = Object.entries(directives)
      .filter(([, value]) => value !== undefined && value !== false)
      .map(([key, value]) =>
        nodes.directiveNode(key, value === true ? [] : [value as Extent].flat().map(nodes.integerNode)),
      );
  }

  /** Adds the next parameter. */
  param(type: PtxType, name?: string, options: ParameterOptions = {}): PtxVariable {
    this.#parameters.push(this.#formal(type, name, options));
    setParameterTypes(this, this.#parameters);
    return this.#parameters[this.#parameters.length - 1];
  }

  /** Adds a result to a device function. */
  result(type: PtxType, name?: string, options: ParameterOptions = {}): PtxVariable {
    this.#results.push(this.#formal(type, name, options));
    return this.#results[this.#results.length - 1];
  }

  /** A new register. It is declared if some instruction uses it. */
  reg(type: PtxType, name?: string, options: Pick<ShapeOptions, "vector"> = {}): PtxVariable {
    checkOptions("a register", options, ["vector"]);
    const signed = typeof name === "string" && !name.startsWith("%") ? `%${name}` : name;
    const register = this.#variable("reg", type, this.#claim(signed, `%${nodes.checkModifier(type)}_`), options);
    this.#registers.add(register);
    return register;
  }

  regs(type: PtxType, count: number): PtxVariable[] {
    return Array.from({ length: count }, () => this.reg(type));
  }

  /** A variable of the body. One in `param` space carries an argument or result of a call. */
  variable(space: "shared" | "local" | "param", type: PtxType, name?: string, options: ShapeOptions = {}): PtxVariable {
    checkOptions("a variable", options, SHAPE_OPTIONS);
    const variable = this.#variable(space, type, this.#claim(name, `${nodes.checkModifier(space)}_`), options);
    this.#variables.push(variable);
    return variable;
  }

  /** A label that can be branched to at once, and placed later. */
  label(name?: string): PtxNamed {
    const label = new PtxNamed(this.#claim(name, "$L"), this);
    this.#unplaced.add(label);
    return label;
  }

  /** Puts a label, or a new one, before the next instruction. */
  place(label: PtxNamed = this.label()): PtxNamed {
    if (!this.#unplaced.delete(label))
      refuse(`${label?.name} is not a label of ${this.name} that is still to be placed`);
    this.#statements.push({ kind: "label", ...nodes.UNPLACED, name: label.name });
    return label;
  }

  /** `@p`: the instruction that follows runs only where the predicate holds, as in `k.when(p).bra(done)`. */
  when(predicate: PtxValue): PtxInstructions {
    const guard = operandNode(predicate, this.#mention);
    const emit = (mnemonic: string, ...operands: PtxOperand[]): void => {
      this.#statements.push(instructionNode(mnemonic, operands, this.#mention, guard));
    };
    return Object.assign(Object.create(GUARDED), { emit });
  }

  /** `@!p` */
  unless(predicate: PtxValue): PtxInstructions {
    return this.when(not(predicate));
  }

  /** @internal Declared by `PtxInstructions`. */
  emit(mnemonic: string, ...operands: PtxOperand[]): void {
    this.#statements.push(instructionNode(mnemonic, operands, this.#mention));
  }

  /** The list of labels that `brx.idx` takes. */
  branchTargets(labels: readonly PtxNamed[]): PtxNamed {
    return this.#targets("branchtargets", labels);
  }

  /** The functions that an indirect `call` may reach: its last operand. */
  callTargets(functions: readonly PtxFunction[]): PtxNamed {
    const list = this.#targets("calltargets", functions);
    setParameterTypes(list, (functions[0] as FunctionBuilder).#parameters);
    return list;
  }

  comment(text: string): void {
    for (const line of nodes.commentNodes(text)) this.#statements.push(line);
  }

  pragma(text: string): void {
    this.#statements.push(nodes.pragmaNode(text));
  }

  /** @internal Without its body. */
  toPrototype(): tree.FunctionNode {
    const declarationsOf = (formals: PtxVariable[]) => formals.map((formal) => formal.declaration);
    return {
      kind: "function",
      ...nodes.UNPLACED,
      keyword: this.keyword,
      qualifiers: this.#linkage === undefined ? [] : [nodes.qualifierNode(this.#linkage)],
      results: this.#results.length > 0 ? declarationsOf(this.#results) : undefined,
      name: this.name,
      parameters: declarationsOf(this.#parameters),
      signatureEnd: 0,
      directives: this.#directives,
    };
  }

  /** @internal */
  toDefinition(version: number): tree.FunctionNode {
    const head = this.toPrototype();
    if (this.#linkage === "extern" && this.#statements.length === 0) return head;
    // Up to PTX 1.3 a kernel declares its parameters in its body.
    const isOldKernel = this.keyword === "entry" && version <= 13;
    const declarations = [
      ...(isOldKernel ? this.#parameters : []).concat(this.#variables).map((variable) => variable.declaration),
      ...this.#registerDeclarations(),
    ];
    const statements = [...declarations, ...(declarations.length > 0 ? [nodes.BLANK_LINE] : []), ...this.#statements];
    const body = { kind: "block", ...nodes.UNPLACED, statements } as const;
    return { ...head, parameters: isOldKernel ? undefined : head.parameters, body };
  }

  /** The registers in use, a few of one type to a line. */
  #registerDeclarations(): tree.DeclarationNode[] {
    const lines: { qualifiers: readonly tree.Qualifier[]; declarators: tree.Declarator[] }[] = [];
    const openLines = new Map<string, (typeof lines)[number]>();
    for (const register of this.#registers) {
      if (!this.#used.has(register)) continue;
      const { qualifiers, declarators } = register.declaration;
      const kind = qualifiers.map((qualifier) => qualifier.name).join();
      let line = openLines.get(kind);
      if (!line || line.declarators.length === REGISTERS_PER_LINE) {
        line = { qualifiers, declarators: [] };
        openLines.set(kind, line);
        lines.push(line);
      }
      line.declarators.push(...declarators);
    }
    return lines.map(({ qualifiers, declarators }) => nodes.declarationNode(qualifiers, declarators));
  }

  readonly #mention: Mention = (named) => {
    if (named.owner === this) this.#used.add(named);
    else if (named.owner !== this.owner)
      refuse(`${named.name} belongs to another function or module than ${this.name}`);
    else if (this.#names.has(named.name))
      refuse(`${this.name} has a ${named.name} of its own, which hides the module's`);
    else this.#link.mention(named);
  };

  #formal(type: PtxType, name: string | undefined, options: ParameterOptions): PtxVariable {
    checkOptions("a parameter", options, [...SHAPE_OPTIONS, "space"]);
    const isInMemory = this.keyword === "entry" || this.#linkage === "extern" || options.length !== undefined;
    const { space = isInMemory ? "param" : "reg", ...shape } = options;
    return this.#variable(space, type, this.#claim(name, `${this.name}_param_`), shape);
  }

  #variable(space: string, type: PtxType, name: string, options: ShapeOptions): PtxVariable {
    return newVariable({ space, type, name, options }, this, this.#mention);
  }

  #targets(directive: string, targets: readonly PtxNamed[]): PtxNamed {
    if (targets.length === 0) refuse(`.${directive} needs at least one target`);
    const values = targets.map((target) => operandNode(target, this.#mention));
    const list = this.place(this.label());
    this.#statements.push(nodes.directiveNode(directive, values));
    return list;
  }

  /** Takes the given name, or makes one from the stem. */
  #claim(name: string | undefined, stem: string): string {
    let chosen = name;
    const isTaken = (it: string): boolean =>
      this.#names.has(it) || this.#link.hasName(it) || specialRegisterNamed(it) !== undefined;
    while (chosen === undefined || (name === undefined && isTaken(chosen))) {
      const count = this.#counters.get(stem) ?? 0;
      this.#counters.set(stem, count + 1);
      chosen = stem + count;
    }
    if (isTaken(nodes.checkName(chosen))) refuse(`the name ${chosen} is already taken in ${this.name}`);
    this.#names.add(chosen);
    return chosen;
  }
}

addOpcodes(GUARDED);
addOpcodes(FunctionBuilder.prototype);
