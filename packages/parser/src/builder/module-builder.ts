import { tuningNamesOf } from "../check/tuning.ts";
import type { Diagnostic } from "../diagnostic.ts";
import { printPtx } from "../syntax/print.ts";
import type { Statement, SyntaxTree } from "../syntax/tree.ts";
import { formatVersion } from "../table/targets.ts";
import type { PtxType } from "../types.ts";
import { PtxContext, type PtxTarget, type PtxVersion, readTarget, readVersion } from "./context.ts";
import { checkOptions, quote, refuse } from "./error.ts";
import { type EntryOptions, type FuncOptions, FunctionBuilder, type PtxFunction } from "./function-builder.ts";
import * as nodes from "./nodes.ts";
import type { Mention } from "./operands.ts";
import { withOptionalNew } from "./optional-new.ts";
import { validateText } from "./validation.ts";
import { newVariable, type PtxVariable, type VariableOptions } from "./variables.ts";

export interface PtxModuleOptions {
  /** By default the context's, and at least the lowest that the target allows. */
  readonly version?: PtxVersion;
  /** By default the context's, else sm_10. */
  readonly target?: PtxTarget;
  /** False gives textures and samplers apart (`texmode_independent`), and needs PTX 1.5. */
  readonly unifiedTexturing?: boolean;
  /** True computes f64 as f32 (`map_f64_to_f32`), and needs a target below sm_13. */
  readonly downgradeDoubles?: boolean;
}

type Build = (builder: PtxFunction) => void;

const FIRST_VERSION_WITH_ADDRESS_SIZE = 23;

class Module {
  version: PtxVersion;
  target: PtxTarget;
  unifiedTexturing: boolean;
  downgradeDoubles: boolean;

  readonly #names = new Set<string>();
  readonly #statements: Statement[] = [];
  /** Each with the comments and pragmas that came just before it. */
  readonly #functions = new Map<FunctionBuilder, Statement[]>();
  /** The place of each function in the text, from 1; the variables have place 0. */
  readonly #ranks = new Map<object, number>();
  readonly #pending: Statement[] = [];
  /** Functions that are mentioned above their definition. */
  readonly #prototyped = new Set<FunctionBuilder>();

  constructor(options: PtxModuleOptions = {}) {
    checkOptions("PtxModule", options, ["version", "target", "unifiedTexturing", "downgradeDoubles"]);
    const context = PtxContext.current;
    const target = readTarget(options.target ?? context?.target ?? "sm_10");
    const inherited = context ? readVersion(context.version) : 0;
    const lowest = options.target === undefined && context ? inherited : Math.max(inherited, target.version);
    this.target = target.name;
    this.version = formatVersion(options.version === undefined ? lowest : readVersion(options.version)) as PtxVersion;
    this.unifiedTexturing = checkFlag("unifiedTexturing", options.unifiedTexturing ?? true);
    this.downgradeDoubles = checkFlag("downgradeDoubles", options.downgradeDoubles ?? false);
  }

  /** Adds a kernel. It can be filled by the callback, or afterwards. */
  entry(name: string, build?: Build): PtxFunction;
  entry(name: string, options: EntryOptions, build?: Build): PtxFunction;
  entry(name: string, second?: EntryOptions | Build, third?: Build): PtxFunction {
    return this.#addFunction("entry", name, second, third);
  }

  /** Adds a device function. It can be filled by the callback, or afterwards. */
  func(name: string, build?: Build): PtxFunction;
  func(name: string, options: FuncOptions, build?: Build): PtxFunction;
  func(name: string, second?: FuncOptions | Build, third?: Build): PtxFunction {
    return this.#addFunction("func", name, second, third);
  }

  /** Adds a variable of the module. A texture, sampler or surface is a `global` one of type `texref` and so on. */
  variable(
    space: "global" | "const" | "shared" | "tex",
    type: PtxType,
    name: string,
    options: VariableOptions = {},
  ): PtxVariable {
    this.#checkFree(name);
    const variable = newVariable({ space, type, name, options }, this, this.#mentionFrom(0));
    this.#names.add(name);
    for (const statement of [...this.#pending.splice(0), variable.declaration]) this.#statements.push(statement);
    return variable;
  }

  /** Goes above whatever is added next. */
  comment(text: string): void {
    for (const line of nodes.commentNodes(text)) this.#pending.push(line);
  }

  pragma(text: string): void {
    this.#pending.push(nodes.pragmaNode(text));
  }

  /** Throws a `PtxBuildError` that lists every error. Otherwise returns the warnings. */
  validate(): readonly Diagnostic[] {
    return validateText(printPtx(this.toTree()));
  }

  /** The module as text, once it has passed `validate`. */
  renderPtx(): string {
    const text = printPtx(this.toTree());
    validateText(text);
    return text;
  }

  /** The module as `parsePtx` would give it, unchecked and with no offsets. */
  toTree(): SyntaxTree {
    const version = readVersion(this.version);
    const groups = [
      this.#header(version),
      [...this.#prototyped].map((builder) => builder.toPrototype()),
      this.#statements,
      ...[...this.#functions].map(([builder, before]) => [...before, builder.toDefinition(version)]),
      this.#pending,
    ];
    const filled = groups.filter((group) => group.length > 0);
    return { statements: filled.flatMap((group, index) => (index > 0 ? [nodes.BLANK_LINE, ...group] : group)) };
  }

  #header(version: number): Statement[] {
    const target = [readTarget(this.target).name as string];
    if (!this.unifiedTexturing) target.push("texmode_independent");
    if (this.downgradeDoubles) target.push("map_f64_to_f32");
    const targetNames = target.map((name) => nodes.nameNode(name));
    const header = [
      nodes.directiveNode("version", [{ kind: "float", start: 0, text: formatVersion(version) }]),
      nodes.directiveNode("target", targetNames),
    ];
    if (version < FIRST_VERSION_WITH_ADDRESS_SIZE) return header;
    return [...header, nodes.directiveNode("address_size", [nodes.integerNode(64)])];
  }

  #addFunction(keyword: "entry" | "func", name: string, second?: object | Build, third?: Build): PtxFunction {
    const [options, build] = typeof second === "function" ? [{}, second as Build] : [second ?? {}, third];
    this.#checkFree(name);
    checkOptions(name, options, ["linkage", ...tuningNamesOf(keyword)]);
    const mention = this.#mentionFrom(this.#functions.size + 1);
    const link = { module: this, mention, hasName: (other: string) => this.#names.has(other) };
    const builder = new FunctionBuilder(keyword, name, options, link) as PtxFunction;
    this.#names.add(name);
    this.#ranks.set(builder, this.#functions.size + 1);
    this.#functions.set(builder, this.#pending.splice(0));
    build?.(builder);
    return builder;
  }

  #mentionFrom(rank: number): Mention {
    return (named) => {
      if (named.owner !== this) refuse(`${named.name} does not belong to this module`);
      if ((this.#ranks.get(named) ?? 0) > rank) this.#prototyped.add(named as FunctionBuilder);
    };
  }

  #checkFree(name: string): void {
    if (this.#names.has(nodes.checkName(name))) refuse(`this module already has the name ${name}`);
  }
}

function checkFlag(name: string, value: boolean): boolean {
  return typeof value === "boolean" ? value : refuse(`${name} is true or false, not ${quote(value)}`);
}

/** A module that is built from code. `loadModule` and `jitKernel` take it in place of text. */
export const PtxModule: typeof Module & ((options?: PtxModuleOptions) => Module) = withOptionalNew(Module);
export type PtxModule = Module;
