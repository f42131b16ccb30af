import type { Instruction, Label, Operand, RegisterOperand } from "../checked.ts";
import type { SourcePosition } from "../diagnostic.ts";
import type { Expression, InstructionNode, NameNode } from "../syntax/tree.ts";
import { formsOfOpcode } from "../table/index.ts";
import { fitsSlots, type Match, matchesOf, type OperandRule } from "../table/match.ts";
import { checkAddress, checkImage } from "./addresses.ts";
import { checkCall } from "./calls.ts";
import type { Context } from "./context.ts";
import { explainMnemonic, explainOperandCount } from "./explain.ts";
import { fail, Problem } from "./problem.ts";
import { checkScalar, checkVector, type ValueRule } from "./values.ts";
import { didYouMean } from "./wording.ts";

const GUARD: ValueRule = { name: "guard", role: "source", type: "pred" };
const PAIRED_PREDICATE: ValueRule = { name: "p", role: "destination", type: "pred", sinkable: true };

export function checkInstruction(context: Context, node: InstructionNode, source?: SourcePosition): Instruction {
  const guard = node.guard && (checkScalar(context, node.guard, GUARD) as RegisterOperand);
  const [match, operands] = chooseMatch(context, node);
  context.requireAll(match.needs, node);
  checkSpecialRules(context, node, match, operands);
  const { form, modifiers, types } = match;
  const position = context.reporter.positionOf(node.start);
  return { opcode: form.opcode, name: form.name, modifiers, types, guard, operands, position, source };
}

/** Those that the header allows come first. */
function candidatesFor(context: Context, node: InstructionNode): readonly Match[] {
  const { opcode, modifiers } = node;
  const mnemonic = `${opcode}.${modifiers.join(".")}`;
  let matches = context.matches.get(mnemonic);
  if (!matches) {
    const isClosed = (match: Match): number => Number(!match.needs.every((need) => context.allows(need.gate)));
    const forms = formsOfOpcode(opcode).filter((form) => fitsSlots(form, modifiers));
    matches = forms.flatMap((form) => matchesOf(form, modifiers)).sort((a, b) => isClosed(a) - isClosed(b));
    context.matches.set(mnemonic, matches);
  }
  return matches.length > 0 ? matches : fail("instruction", explainMnemonic(context, node), node);
}

function chooseMatch(context: Context, node: InstructionNode): [Match, Operand[]] {
  const matches = candidatesFor(context, node);
  if (matches[0].operands[0]?.role === "call") return [matches[0], checkCall(context, node)];
  let best: { problem: Problem; score: number } | undefined;
  for (const match of matches) {
    if (match.operands.length !== node.operands.length) continue;
    try {
      return [match, match.operands.map((rule, index) => checkOperand(context, node.operands[index], rule))];
    } catch (problem) {
      if (!(problem instanceof Problem) || problem.kind === "undeclared" || problem.kind === "limit") throw problem;
      // The form that the author meant has braces in the same places, and fails latest.
      const sameShape = match.operands.every((rule, at) => !rule.lengths === (node.operands[at].kind !== "braces"));
      const score = problem.offset + (sameShape ? node.end : 0);
      if (!best || score > best.score) best = { problem, score };
    }
  }
  throw best?.problem ?? new Problem("operand", explainOperandCount(node, matches), node.start);
}

function checkOperand(context: Context, node: Expression, rule: OperandRule): Operand {
  switch (rule.role) {
    case "address":
      return checkAddress(context, node, rule);
    case "image":
      return checkImage(context, node, rule);
    case "label":
      if (node.kind !== "name" || node.suffix !== undefined) fail("operand", "expected a label", node);
      return { kind: "labels", labels: [findLabel(context, node)] };
    case "labels": {
      const list = node.kind === "name" ? context.resolve(node) : undefined;
      if (list?.kind !== "branchtargets") fail("operand", "expected the label of a .branchtargets list", node);
      return { kind: "labels", labels: list.labels };
    }
  }
  if (rule.pair && node.kind === "binary" && node.operator === "|") {
    const first = checkValue(context, node.left, rule.type === "pred" ? PAIRED_PREDICATE : rule);
    const second = checkScalar(context, node.right, PAIRED_PREDICATE);
    if (first.kind === "sink" && second.kind === "sink") fail("operand", "only one result can be the sink _", node);
    if (rule.type !== "pred" && rule.lengths) context.require("7.1 sm_60", "a texture's residency predicate", node);
    return { kind: "pair", first, second };
  }
  if (rule.pair === "required") fail("operand", "this instruction has two results, written d|p", node);
  return checkValue(context, node, rule);
}

function checkValue(context: Context, node: Expression, rule: ValueRule): Operand {
  if (!rule.lengths) return checkScalar(context, node, rule);
  return { kind: "list", elements: checkVector(context, node, rule, rule.lengths) };
}

export function findLabel(context: Context, node: NameNode): Label {
  const { name } = node;
  const describe = (): string =>
    `there is no label ${name} in this block or those around it${didYouMean(name, context.scope.visibleNames("labels"))}`;
  return context.scope.label(name) ?? context.failUndeclared(node, describe);
}

/** The few rules that tie an instruction to more than the types of its operands. */
function checkSpecialRules(context: Context, node: InstructionNode, match: Match, operands: readonly Operand[]): void {
  const [first, second] = operands;
  const owner = context.current?.owner;
  switch (match.form.name) {
    case "st":
      if (first.kind === "address" && first.base?.kind === "variable" && owner?.parameters.includes(first.base)) {
        fail("operand", `${first.base.name} is an input parameter, which is read-only`, node.operands[0]);
      }
      break;
    case "cvta": {
      if (match.types[0] === "u32") context.narrowAddress ??= node;
      const space = match.modifiers.find((modifier) => modifier !== "to")?.split("::")[0];
      if (second.kind === "symbol" && second.symbol.kind === "variable" && second.symbol.space !== space) {
        fail("operand", `${second.symbol.name} is in .${second.symbol.space} space, not .${space}`, node.operands[1]);
      }
      break;
    }
    case "vmad": {
      const [, a, b, c] = operands.map((operand) => operand.kind === "register" && operand.negated);
      if (a !== b && c) fail("operand", "vmad can negate the product or the addend, but not both", node);
    }
  }
}
