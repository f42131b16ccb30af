import type { CheckedFunction, FunctionBody, Instruction, Label, Register, Variable } from "../checked.ts";
import type { SourcePosition } from "../diagnostic.ts";
import { PTX_LIMITS } from "../limits.ts";
import type {
  DirectiveNode,
  Expression,
  FunctionNode,
  LabelNode,
  LocNode,
  SourceLocation,
  Statement,
} from "../syntax/tree.ts";
import type { Context } from "./context.ts";
import { checkVerbatim } from "./debug-data.ts";
import { declare } from "./declarations.ts";
import { declareFunction, distinctSignatures, parametersInBody, readSignature } from "./functions.ts";
import { checkInstruction, findLabel } from "./instructions.ts";
import { fail } from "./problem.ts";
import { type Entity, Scope } from "./scope.ts";
import { checkPragma, isTuningDirective } from "./tuning.ts";

function keyOf({ file, line, column }: SourceLocation): string {
  return `${file} ${line} ${column}`;
}

/** Checks one function's body, flattening its blocks. */
export class BodyChecker {
  private readonly instructions: Instruction[] = [];
  private readonly labels: Label[] = [];
  private source?: SourcePosition;
  private readonly latestSources = new Map<string, SourcePosition | undefined>();

  constructor(
    private readonly context: Context,
    private readonly owner: CheckedFunction,
  ) {}

  /** `scope` holds the parameters. */
  check(node: FunctionNode, scope: Scope): FunctionBody {
    const { context, owner, instructions, labels } = this;
    const variables: Variable[] = [];
    const registers = new Set<Register>([...owner.results, ...owner.parameters].filter((it) => it.kind === "register"));
    const parameters = new Set<Statement>(parametersInBody(context, node));
    const statements = node.body?.statements ?? [];
    const formals = new Map([
      ...owner.parameters.map((parameter) => [parameter, "parameter"] as const),
      ...owner.results.map((result) => [result, "result"] as const),
    ]);
    context.current = { owner, formals, registers, variables };
    this.checkBlock(parameters.size > 0 ? statements.filter((it) => !parameters.has(it)) : statements, scope);
    context.current = undefined;
    return { instructions, variables, registers: [...registers], labels };
  }

  private checkBlock(statements: readonly Statement[], scope: Scope): void {
    const { context } = this;
    const outer = context.scope;
    context.scope = scope;
    statements.forEach((statement, index) => {
      if (statement.kind !== "label" || isNamedByLabel(statements[index + 1])) return;
      scope.labels.set(statement.name, { name: statement.name, index: 0 });
    });
    for (let index = 0; index < statements.length && !context.reporter.isFull; index++) {
      const statement = statements[index];
      const next = statements[index + 1];
      if (statement.kind === "label" && isNamedByLabel(next)) {
        const entity = context.attempt(() => this.readTargets(statement, next)) ?? { kind: "broken" };
        context.attempt(() => context.define(statement.name, entity, statement));
        index++;
      } else {
        context.attempt(() => this.checkStatement(statement));
      }
    }
    context.scope = outer;
  }

  private checkStatement(node: Statement): void {
    const { context } = this;
    switch (node.kind) {
      case "instruction":
        this.instructions.push(checkInstruction(context, node, this.source));
        break;
      case "loc":
        this.locate(node);
        break;
      case "label":
        this.placeLabel(node);
        break;
      case "block":
        this.checkBlock(node.statements, new Scope(context.scope));
        break;
      case "declaration":
        if (node.qualifiers.some((qualifier) => qualifier.name === "param")) {
          context.require(
            "2.0 sm_20",
            "a .param variable in a body (since PTX 1.4, kernels list theirs in parentheses)",
            node,
          );
        }
        declare(context, node, "body");
        break;
      case "function":
        // Inline assembly declares the functions that it calls where it stands.
        if (node.keyword !== "func" || node.body) fail("syntax", describeMisplaced(node), node);
        declareFunction(context, node);
        break;
      case "verbatim":
        checkVerbatim(context, node);
        break;
      default:
        if (node.kind === "directive" && node.name === "pragma") checkPragma(context, node);
        else fail("syntax", describeMisplaced(node), node);
    }
  }

  private placeLabel(node: LabelNode): void {
    this.context.define(node.name, { kind: "label" }, node);
    const label = this.context.scope.labels.get(node.name);
    if (!label) return;
    label.index = this.instructions.length;
    this.labels.push(label);
  }

  private locate(node: LocNode): void {
    const { location, inlined } = node;
    if (inlined) this.context.require("7.2", ".loc with inlined_at", node);
    const here = this.sourceAt(location);
    // `inlined_at` names the place of an earlier `.loc`, which may be inlined in its turn.
    const call = inlined && (this.latestSources.get(keyOf(inlined.at)) ?? this.sourceAt(inlined.at));
    const inlinedAt = call?.inlinedAt ?? call;
    this.source = here && inlinedAt && inlinedAt.file !== here.file ? { ...here, inlinedAt } : here;
    this.latestSources.set(keyOf(location), this.source);
  }

  private sourceAt({ file: index, line, column }: SourceLocation): SourcePosition | undefined {
    const file = this.context.sourceFiles.get(index);
    return file === undefined || line === 0 ? undefined : { file, line, column };
  }

  private readTargets(label: LabelNode, node: DirectiveNode | FunctionNode): Entity {
    const { context } = this;
    const directive = node.kind === "function" ? node.keyword : node.name;
    context.require(directive === "branchtargets" ? "6.0 sm_30" : "2.1 sm_20", `.${directive}`, node);
    if (node.kind === "function") {
      if (node.name !== "_") fail("syntax", "a .callprototype has _ in place of a name", node);
      return { kind: "calltargets", signatures: [{ ...readSignature(context, node)[0], name: label.name }] };
    }
    if (node.values.length === 0) fail("syntax", `.${directive} needs a list of names`, node);
    if (directive === "branchtargets") {
      return { kind: "branchtargets", labels: node.values.flatMap((value) => this.labelsNamed(value)) };
    }
    const signatures = node.values.map((value) => {
      const entity = value.kind === "name" ? context.resolve(value) : undefined;
      return entity?.kind === "function" ? entity : fail("directive", ".calltargets lists functions", value);
    });
    return { kind: "calltargets", signatures: distinctSignatures(signatures) };
  }

  /** `L<3>` stands for L0, L1 and L2. */
  private labelsNamed(node: Expression): Label[] {
    if (node.kind !== "name") fail("directive", ".branchtargets lists labels", node);
    const [stem, count] = node.name.split(/[<>]/);
    if (count === undefined) return [findLabel(this.context, node)];
    this.context.branchTargets += Number(count);
    if (this.context.branchTargets > PTX_LIMITS.branchTargets) {
      fail("limit", `this module has more than ${PTX_LIMITS.branchTargets} branch targets`, node);
    }
    const labels: Label[] = [];
    while (labels.length < Number(count)) labels.push(findLabel(this.context, { ...node, name: stem + labels.length }));
    return labels;
  }
}

function isNamedByLabel(node: Statement | undefined): node is DirectiveNode | FunctionNode {
  if (node?.kind === "function") return node.keyword === "callprototype";
  return node?.kind === "directive" && (node.name === "branchtargets" || node.name === "calltargets");
}

function describeMisplaced(node: Statement): string {
  const name = node.kind === "directive" ? node.name : node.kind === "function" ? node.keyword : node.kind;
  if (isTuningDirective(name)) return `.${name} belongs between the parameter list and the body`;
  if (isNamedByLabel(node)) return `.${name} needs a label before it`;
  return `.${name} cannot stand inside a function; is a '}' missing above?`;
}
