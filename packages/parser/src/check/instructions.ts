import type { Instruction, Label, Operand, RegisterOperand, SymbolOperand } from "../checked.ts";
import type { SourcePosition } from "../diagnostic.ts";
import type { Expression, InstructionNode, ListNode, NameNode } from "../syntax/tree.ts";
import { matchesOfMnemonic } from "../table/index.ts";
import type { Match, OperandRule } from "../table/match.ts";
import { checkAddress, checkElement, checkImage } from "./addresses.ts";
import { checkCall } from "./calls.ts";
import type { Context } from "./context.ts";
import { explainMnemonic, explainOperandCount, withSuccessor } from "./explain.ts";
import { ECHO, fail, Problem } from "./problem.ts";
import { CONST_BANKS } from "./qualifiers.ts";
import { SPECIAL_RULES } from "./special-rules.ts";
import { checkScalar, checkVector, type ValueRule } from "./values.ts";
import { didYouMean } from "./wording.ts";

const GUARD: ValueRule = { name: "guard", role: "source", type: "pred" };
const PAIRED_PREDICATE: ValueRule = { name: "p", role: "destination", type: "pred", sinkable: true };

/** The opcodes that take `array[i]` for an address. */
const INDEXING = new Set(["ld", "ldu", "st", "mov", "cvta", "mapa", "getctarank"]);

export function checkInstruction(context: Context, node: InstructionNode, source?: SourcePosition): Instruction {
  try {
    return readInstruction(
      context,
      node.opcode === "tex" && context.mayOmitBrackets ? withBrackets(node) : node,
      source,
    );
  } catch (problem) {
    if (!(problem instanceof Problem) || problem.kind === "syntax") throw problem;
    // Compilers spread a call over many lines, and ptxas names the first.
    const [first, own] = [node.start, problem.offset].map((offset) => context.reporter.positionOf(offset).line);
    throw first === own ? problem : new Problem(problem.kind, problem.message, node.start);
  }
}

function readInstruction(context: Context, node: InstructionNode, source?: SourcePosition): Instruction {
  const guard = node.guard && (checkScalar(context, node.guard, GUARD) as RegisterOperand);
  const [match, operands] = chooseMatch(context, node);
  context.requireAll(match.needs, node);
  const element = node.operands.find(({ kind }) => kind === "index");
  if (element && !INDEXING.has(node.opcode)) {
    fail("operand", `${node.opcode} cannot index an array; give the offset in bytes, as in [array+4]`, element);
  }
  const { form, modifiers, types } = match;
  const position = context.reporter.positionOf(node.start);
  const instruction = { opcode: form.opcode, name: form.name, modifiers, types, guard, operands, position, source };
  for (const rule of SPECIAL_RULES.get(form.opcode) ?? []) rule(context, instruction, node);
  return instruction;
}

/** Joins a bare texture and its coordinates into one operand. */
function withBrackets(node: InstructionNode): InstructionNode {
  const [result, ...elements] = node.operands;
  if (elements.length !== 2 || elements[0].kind !== "name") return node;
  return { ...node, operands: [result, { kind: "brackets", start: elements[0].start, elements, suffix: undefined }] };
}

/** Those that the header allows come first. */
function candidatesFor(context: Context, node: InstructionNode): readonly Match[] {
  let mnemonic = node.opcode;
  for (const modifier of node.modifiers) mnemonic += `.${modifier}`;
  let matches = context.matches.get(mnemonic);
  if (!matches) {
    const tokens = node.modifiers.map((modifier) => withoutBank(context, modifier, node));
    const isClosed = (match: Match): number => Number(!match.needs.every((need) => context.allows(need.gate)));
    matches = [...matchesOfMnemonic(node.opcode, tokens)].sort((a, b) => isClosed(a) - isClosed(b));
    matches = matches.map((match) => withSuccessor(context, match, tokens));
    context.matches.set(mnemonic, matches);
  }
  return matches.length > 0 ? matches : fail("instruction", explainMnemonic(context, node), node);
}

/** The bank of `ld.const[2]` adds nothing, as the address already lies in it. */
function withoutBank(context: Context, modifier: string, node: InstructionNode): string {
  if (!modifier.startsWith("const[")) return modifier;
  context.require(CONST_BANKS, "a .const bank", node);
  return "const";
}

function chooseMatch(context: Context, node: InstructionNode): [Match, Operand[]] {
  const matches = candidatesFor(context, node);
  if (matches[0].operands[0]?.role === "call") return [matches[0], checkCall(context, node)];
  let best: Problem | undefined;
  for (const match of matches.length === 1 ? matches : likeliest(matches, node)) {
    const rules = match.operands;
    if (rules.length !== node.operands.length) continue;
    try {
      const operands: Operand[] = new Array(rules.length);
      for (let index = 0; index < rules.length; index++) {
        operands[index] = checkOperand(context, node.operands[index], rules[index]);
      }
      return [match, operands];
    } catch (problem) {
      if (!(problem instanceof Problem) || problem.kind === "undeclared" || problem.kind === "limit") throw problem;
      // The form that the author meant is the one that fails latest.
      if (!best || problem.offset > best.offset) best = problem;
    }
  }
  throw best ?? new Problem("operand", explainOperandCount(node, matches), node.start);
}

/** Those with vectors where the instruction has braces, if there are any. */
function likeliest(matches: readonly Match[], { operands }: InstructionNode): readonly Match[] {
  const hasBraces = (node: Expression): boolean => node.kind === "braces" && node.elements.length > 1;
  if (!operands.some(hasBraces)) return matches;
  const fits = (node: Expression, rule?: OperandRule): boolean =>
    !hasBraces(node) || (rule?.lengths?.includes((node as ListNode).elements.length) ?? false);
  const alike = matches.filter((match) => operands.every((node, index) => fits(node, match.operands[index])));
  return alike.length > 0 ? alike : matches;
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
    return { kind: "pair", first, second };
  }
  if (rule.pair === "required") fail("operand", "this instruction has two results, written d|p", node);
  return checkValue(context, node, rule);
}

function checkValue(context: Context, node: Expression, rule: ValueRule): Operand {
  if (node.kind === "index" && rule.symbolic) {
    // `array[2]` as a value is that element's address.
    const element = checkElement(context, node);
    const symbol = checkScalar(context, node.target, rule) as SymbolOperand;
    return element.index ? element : { ...symbol, byteOffset: Number(element.byteOffset) };
  }
  if (!rule.lengths) return checkScalar(context, node, rule);
  if (node.kind !== "braces" && rule.lengths[0] === 1) fail("operand", "this operand is a vector of one: {a}", node);
  return { kind: "list", elements: checkVector(context, node, rule, rule.lengths) };
}

export function findLabel(context: Context, node: NameNode): Label {
  const { name } = node;
  const describe = (): string => {
    const hint = didYouMean(name, context.scope.visibleNames("labels"));
    return `there is no label ${name} in this block or those around it${hint}`;
  };
  const label = context.scope.label(name);
  if (!label && context.isIncomplete) fail(ECHO, "", node);
  return label ?? context.failUndeclared(node, describe);
}
