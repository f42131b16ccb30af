import type { CheckedFunction, CheckedModule, CheckResult } from "../checked.ts";
import { parseStatements } from "../syntax/parse.ts";
import { printExpression } from "../syntax/print.ts";
import type { DirectiveNode, FileNode, FunctionNode, Statement } from "../syntax/tree.ts";
import { gate } from "../table/gate.ts";
import { architectureNamed, formatVersion } from "../table/targets.ts";
import { Reporter, type SourceOptions } from "../text/reporter.ts";
import { BodyChecker } from "./body.ts";
import { Context } from "./context.ts";
import { checkSection, checkVerbatim } from "./debug-data.ts";
import { declare } from "./declarations.ts";
import { checkAlias, declareFunction } from "./functions.ts";
import { readHeader, TARGET_OPTIONS } from "./header.ts";
import { link } from "./link.ts";
import { fail } from "./problem.ts";
import { checkPragma } from "./tuning.ts";

/** Parses and checks PTX. There is a module unless some diagnostic is an error. */
export function checkPtx(text: string, options?: SourceOptions): CheckResult {
  const reporter = new Reporter(text, options);
  const module = checkModule(reporter)?.module;
  const { diagnostics } = reporter;
  return reporter.hasErrors ? { diagnostics } : { module, diagnostics };
}

export interface CheckRun {
  readonly module: CheckedModule;
  readonly context: Context;
  readonly statements: readonly Statement[];
}

/** Goes on past errors, so what it returns may be incomplete. */
export function checkModule(reporter: Reporter): CheckRun | undefined {
  const { statements, skippedNames } = parseStatements(reporter);
  const header = readHeader(statements, reporter);
  if (!header) return undefined;
  const context = new Context(reporter, header, skippedNames);
  return { module: new ModuleChecker(context).check(statements), context, statements };
}

class ModuleChecker {
  private readonly aliases = new Map<CheckedFunction, CheckedFunction>();
  private lastWasStray = false;

  constructor(private readonly context: Context) {}

  check(statements: readonly Statement[]): CheckedModule {
    const { context } = this;
    const { reporter, header } = context;
    // A .file may come after the .loc lines that use it.
    for (const node of statements) {
      if (node.kind === "file") context.attempt(() => this.checkFile(node));
    }
    for (const node of statements) {
      if (reporter.isFull) break;
      context.attempt(() => this.checkStatement(node));
    }
    link(context, this.aliases);
    return {
      file: reporter.file,
      text: reporter.text,
      version: header.version,
      target: header.target,
      addressSize: header.addressSize ?? (context.hasNarrowAddress ? 32 : 64),
      variables: context.variables,
      functions: [...context.functions.keys()],
    };
  }

  private checkStatement(node: Statement): void {
    const { context } = this;
    const followsStray = this.lastWasStray;
    this.lastWasStray = ["instruction", "label", "block", "loc"].includes(node.kind);
    if (this.lastWasStray) {
      if (!followsStray)
        fail("syntax", `this ${node.kind === "loc" ? ".loc" : node.kind} is outside any function`, node);
    } else if (node.kind === "declaration") declare(context, node, "module");
    else if (node.kind === "function") this.checkFunction(node);
    else if (node.kind === "directive") this.checkDirective(node);
    else if (node.kind === "verbatim") checkVerbatim(context, node);
    else if (node.kind === "section") checkSection(context, node);
  }

  private checkFile(node: FileNode): void {
    const { context } = this;
    if (node.details.length > 0) context.require("3.2", ".file with a timestamp", node);
    if (context.sourceFiles.has(node.index)) fail("duplicate", `there is already a .file ${node.index}`, node);
    context.sourceFiles.set(node.index, node.path);
  }

  private checkDirective(node: DirectiveNode): void {
    const { context } = this;
    if (context.header.directives.has(node)) this.checkHeaderGates(node);
    else if (node.name === "pragma") checkPragma(context, node);
    else if (node.name === "alias") this.aliases.set(...checkAlias(context, node));
    else if (["version", "target", "address_size"].includes(node.name)) {
      fail(
        "header",
        `.${node.name} is out of place; a module begins with .version, .target and .address_size, once each`,
        node,
      );
    } else fail("syntax", `.${node.name} belongs to a function`, node);
  }

  private checkHeaderGates(node: DirectiveNode): void {
    const { context } = this;
    if (node.name === "address_size") context.require("2.3", ".address_size", node);
    if (node.name !== "target") return;
    for (const value of node.values) {
      const name = printExpression(value);
      const since = TARGET_OPTIONS.get(name);
      if (since) context.require(since, `.target ${name}`, value);
      // The architecture is the author's choice, and no need of the code.
      const needed = gate(formatVersion(architectureNamed(name)?.version ?? 10));
      if (!context.allows(needed)) context.reportUnmet({ gate: needed, subject: `.target ${name}` }, value);
    }
  }

  private checkFunction(node: FunctionNode): void {
    const { context } = this;
    if (node.keyword === "callprototype") fail("syntax", ".callprototype belongs inside a function", node);
    const [owner, scope] = declareFunction(context, node);
    if (node.body) owner.body = new BodyChecker(context, owner).check(node, scope);
  }
}
