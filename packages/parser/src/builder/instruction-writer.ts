import type { Expression, InstructionNode } from "../syntax/tree.ts";
import { allOpcodes, matchesOfMnemonic } from "../table/index.ts";
import type { PtxType } from "../types.ts";
import { mnemonicChain } from "./chain.ts";
import { quote, refuse } from "./error.ts";
import type { Instructions } from "./generated/instructions.ts";
import { checkModifier, checkName, listNode, UNPLACED } from "./nodes.ts";
import { type Mention, operandNode, type PtxNamed, type PtxOperand } from "./operands.ts";

/** Has a property for every opcode of the table, and `emit` for a mnemonic that is put together at run time. */
export interface PtxInstructions extends Instructions {
  /** `emit("add.f32", d, a, b)` is `add.f32(d, a, b)`. */
  emit(mnemonic: string, ...operands: PtxOperand[]): void;
}

/** For each function or list of call targets, the types that numbers passed to it take. */
const parameters = new WeakMap<object, readonly { readonly type: PtxType }[]>();

/** @internal */
export function setParameterTypes(callee: PtxNamed, formals: readonly { readonly type: PtxType }[]): void {
  parameters.set(callee, formals);
}

/** @internal Gives `target` the opcodes, each of which ends in a call of its `emit`. */
export function addOpcodes(target: object): void {
  for (const opcode of allOpcodes()) {
    Object.defineProperty(target, opcode, {
      get(this: PtxInstructions) {
        return mnemonicChain([opcode], (words, operands) => this.emit(words.map(checkModifier).join("."), ...operands));
      },
    });
  }
}

/** @internal */
export function instructionNode(
  mnemonic: string,
  operands: readonly PtxOperand[],
  mention: Mention,
  guard?: Expression,
): InstructionNode {
  if (typeof mnemonic !== "string") refuse(`${quote(mnemonic)} is not a mnemonic, such as "add.f32"`);
  const [opcode, ...modifiers] = mnemonic.split(".").map(checkModifier);
  checkName(opcode);
  const nodes =
    opcode === "call" ? callOperands(operands, mention) : typedOperands(opcode, modifiers, operands, mention);
  return { kind: "instruction", ...UNPLACED, guard, opcode, modifiers, operands: nodes };
}

function typedOperands(opcode: string, modifiers: string[], operands: readonly PtxOperand[], mention: Mention) {
  const matches = matchesOfMnemonic(opcode, modifiers).filter((match) => match.operands.length === operands.length);
  const lengthFits = (operand: PtxOperand, lengths?: readonly number[]): boolean =>
    !Array.isArray(operand) || (lengths?.includes(operand.length) ?? false);
  const match = matches.find((it) => it.operands.every((rule, index) => lengthFits(operands[index], rule.lengths)));
  return operands.map((operand, index) => {
    const rule = (match ?? matches[0])?.operands[index];
    // With no form to go by, a fraction is let through, so that validate() can say what is wrong with the mnemonic.
    const fallback = typeof operand === "number" && !Number.isInteger(operand) ? "f64" : undefined;
    return operandNode(operand, mention, rule ? (rule.coordinates ?? rule).type : fallback);
  });
}

/** An array is a list in parentheses: the results before the callee, and the arguments after it. */
function callOperands(operands: readonly PtxOperand[], mention: Mention): Expression[] {
  const formals = operands.map((operand) => parameters.get(operand as object)).find(Boolean) ?? [];
  return operands.map((operand, place) => {
    if (!Array.isArray(operand)) return operandNode(operand, mention);
    const elements = operand.map((it, index) => operandNode(it, mention, place > 0 ? formals[index]?.type : undefined));
    return listNode("parentheses", elements);
  });
}
