import type { ArithmeticForm } from "./forms.ts";
import type { Random } from "./random.ts";

const SMALL_CONSTANTS = [0, 1, 2, 3, 4, 7, 8, 15, 16, 24, 31, 32, 33, 63, 64, 255];

/** The assembler folds a constant float its own way, and takes only registers for video and packed operands. */
export function takesConstants({ opcode, isFloat, sources }: ArithmeticForm): boolean {
  return !isFloat && !opcode.startsWith("v") && sources.every(({ type }) => !/8$|x2$/.test(type));
}

/** A legal immediate for one source of a form. It is never a divisor of zero. */
export function constantFor({ opcode, sources }: ArithmeticForm, column: number, random: Random): string {
  const isFieldBound = opcode.startsWith("bf") && column >= sources.length - 2;
  if (isFieldBound || random.chance(0.6)) return String(random.pick(SMALL_CONSTANTS) || Number(/div|rem/.test(opcode)));
  const word = (): bigint => BigInt(random.word() | 1);
  return String(BigInt.asIntN(sources[column].bits, random.chance(0.3) ? -1n : (word() << 32n) ^ word()));
}
