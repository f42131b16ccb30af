// Lowering takes time and memory in proportion to the text, except where a few characters stand for very much.

import type { CheckedFunction, Instruction } from "@ptxkit/parser";
import { WINDOW_START } from "../abi/index.ts";
import { MAX_PASSED_WORDS, wordsIn } from "./instructions/calls.ts";
import type { KernelScope } from "./kernel-scope.ts";
import { passedInAll } from "./parameters.ts";

/** For one kernel: the words that its calls declare, pass and return, and the targets of its branches. */
export const MAX_EXPANSION = 2 ** 22;
/** From the first shared or local variable to the last. Only outlandish alignments or counts come near it. */
export const MAX_WINDOW_BYTES = 2 * 2 ** 20;

function expansionOf({ opcode, operands }: Instruction, resultWords: number): number {
  if (opcode === "ret") return resultWords;
  if (opcode === "call") return wordsIn(operands[0]) + wordsIn(operands[2]);
  return operands.find((operand) => operand.kind === "labels")?.labels.length ?? 0;
}

/** Counts a function towards its kernel's limits, and names the one that it passes, if any. */
export function exceededLimit(kernel: KernelScope, source: CheckedFunction): string | undefined {
  const { isEntry, parameters, results, body } = source;
  if (isEntry && Math.max(kernel.shared.dynamicAddress - WINDOW_START, kernel.local.windowBytes) > MAX_WINDOW_BYTES) {
    return `shared or local variables that span more than ${MAX_WINDOW_BYTES} bytes`;
  }
  const resultWords = passedInAll(results);
  if (Math.max(passedInAll(parameters), resultWords) > MAX_PASSED_WORDS) {
    return `a function that takes or returns more than ${4 * MAX_PASSED_WORDS} bytes`;
  }

  const declared = body?.variables.filter(({ space }) => space === "param") ?? [];
  kernel.expansion += passedInAll(parameters) + resultWords + passedInAll(declared);
  for (const instruction of body?.instructions ?? []) kernel.expansion += expansionOf(instruction, resultWords);
  if (kernel.expansion <= MAX_EXPANSION) return undefined;
  return `calls and branches with more than ${MAX_EXPANSION} words of parameters and targets in all`;
}
