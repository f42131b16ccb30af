// Values as they lie in memory: elements side by side, lowest first, with no padding.

import type { Operand } from "@ptxkit/parser";
import { type Value, type Word, ZERO } from "../ir/ir.ts";
import { bits } from "../primitives/bits.ts";
import type { Emitter } from "./emitter.ts";
import type { Lowerer } from "./lowerer.ts";

export function elementsOf(operand: Operand): readonly Operand[] {
  return operand.kind === "list" ? operand.elements : [operand];
}

/** `width` bits of `words` from bit `start`, which do not straddle a word. Bits above a narrow result are left over. */
export function extractField(emitter: Emitter, words: Value, start: number, width: number): Value {
  const first = Math.floor(start / 32);
  if (width >= 32) return words.slice(first, first + width / 32);
  return start % 32 === 0 ? [words[first]] : emitter.emit(bits.shiftRightByU32, [words[first]], start % 32);
}

/** `word` with its `width` bits from bit `start` replaced by the low bits of `field`. */
export function insertField(emitter: Emitter, word: Word, field: Word, start: number, width: number): Word {
  const mask = (2 ** width - 1) * 2 ** start;
  const shifted = start === 0 ? [field] : emitter.emit(bits.shiftLeftBy32, [field], start);
  const placed = start + width === 32 ? shifted : emitter.emit(bits.and32, shifted, mask);
  if (word === ZERO) return placed[0];
  return emitter.emit(bits.or32, emitter.emit(bits.and32, [word], ~mask), placed)[0];
}

/** Reads a scalar or the elements of a vector, `width` bits each. */
export function readPacked(lower: Lowerer, operand: Operand, width: number): Value {
  const elements = elementsOf(operand).map((element) => lower.readBits(element));
  if (width >= 32 || elements.length === 1) return elements.flat();

  const words: Word[] = [];
  elements.forEach(([element], index) => {
    const start = (index * width) % 32;
    const field = insertField(lower, ZERO, element, start, width);
    words.push(start === 0 ? field : lower.emit(bits.or32, words.splice(-1), [field])[0]);
  });
  return words;
}

/** Writes a scalar or the elements of a vector, `width` bits each. */
export function writePacked(lower: Lowerer, operand: Operand, words: Value, width: number): void {
  elementsOf(operand).forEach((element, index) => {
    if (element.kind !== "sink") lower.write(element, extractField(lower, words, index * width, width));
  });
}
