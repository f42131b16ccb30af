import type { TuningDirectives } from "../checked.ts";
import type { DirectiveNode, FunctionNode } from "../syntax/tree.ts";
import { evaluateInteger } from "./constants.ts";
import type { Context } from "./context.ts";
import { fail } from "./problem.ts";

interface TuningRule {
  readonly since: string;
  readonly takes: "nothing" | "a number" | "one to three numbers";
  readonly of: "entry" | "func";
}

const RULES = new Map<string, TuningRule>([
  ["maxnreg", { since: "1.3", takes: "a number", of: "entry" }],
  ["maxntid", { since: "1.3", takes: "one to three numbers", of: "entry" }],
  ["reqntid", { since: "2.1", takes: "one to three numbers", of: "entry" }],
  ["minnctapersm", { since: "2.0", takes: "a number", of: "entry" }],
  ["maxnctapersm", { since: "1.3 until 2.0", takes: "a number", of: "entry" }],
  ["reqnctapercluster", { since: "7.8 sm_90", takes: "one to three numbers", of: "entry" }],
  ["explicitcluster", { since: "7.8 sm_90", takes: "nothing", of: "entry" }],
  ["maxclusterrank", { since: "7.8 sm_90", takes: "a number", of: "entry" }],
  ["blocksareclusters", { since: "9.0 sm_90", takes: "nothing", of: "entry" }],
  ["noreturn", { since: "6.4 sm_30", takes: "nothing", of: "func" }],
  ["abi_preserve", { since: "9.0 sm_80", takes: "a number", of: "func" }],
  ["abi_preserve_control", { since: "9.0 sm_80", takes: "a number", of: "func" }],
]);
const VALUE_COUNTS = { nothing: [0], "a number": [1], "one to three numbers": [1, 2, 3] };
const EXCLUSIVE = [
  ["maxntid", "reqntid"],
  ["reqnctapercluster", "maxclusterrank"],
] as const;

/** Reads the directives between a function's parameters and its body. */
export function checkTuning(context: Context, node: FunctionNode): TuningDirectives {
  const tuning: Record<string, unknown> = {};
  for (const directive of node.directives) {
    context.attempt(() => {
      const { name } = directive;
      if (name === "pragma" && node.keyword === "entry") return checkPragma(context, directive);
      const rule = RULES.get(name);
      if (rule?.of !== (node.keyword === "entry" ? "entry" : "func")) {
        fail("directive", `.${name} does not apply to a .${node.keyword}`, directive);
      }
      context.require(rule.since, `.${name}`, directive);
      if (!VALUE_COUNTS[rule.takes].includes(directive.values.length)) {
        fail("syntax", `.${name} takes ${rule.takes}`, directive);
      }
      if (name === "noreturn" && node.results?.length)
        fail("directive", "a .noreturn function has no result", directive);
      const numbers = directive.values.map((value) => Number(evaluateInteger(value)));
      if (rule.of === "func") return;
      if (numbers.includes(0)) fail("directive", `.${name} needs numbers above zero`, directive);
      const [x, y = 1, z = 1] = numbers;
      tuning[name] = rule.takes === "one to three numbers" ? { x, y, z } : (x ?? true);
    });
  }
  for (const [one, other] of EXCLUSIVE) {
    if (tuning[one] && tuning[other]) {
      const place = node.body ? node.body.end - 1 : node.start;
      context.reporter.error("directive", `${node.name} cannot have both .${one} and .${other}`, place);
    }
  }
  return tuning;
}

export function checkPragma(context: Context, node: DirectiveNode): void {
  context.require("2.0", ".pragma", node);
  if (node.values.length === 0 || node.values.some((value) => value.kind !== "string")) {
    fail("syntax", '.pragma takes strings, such as "nounroll"', node);
  }
}

export function isTuningDirective(name: string): boolean {
  return RULES.has(name);
}

export function tuningNamesOf(keyword: TuningRule["of"]): string[] {
  return [...RULES.keys()].filter((name) => RULES.get(name)?.of === keyword);
}
