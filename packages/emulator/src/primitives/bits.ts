import { defineFamily, lane, vector } from "./define.ts";

/** Copies, logic and shifts. A predicate is a word of all ones or all zeros, so these serve predicates too. */
export const bits = defineFamily("bits", {
  move: vector(["word"], "word", { hot: true, undefinedness: "moves" }),
  /** The first source where the third, a predicate, is true; else the second. */
  choose: vector(["word", "word", "word"], "word", { hot: true, undefinedness: "selects" }),
  and32: vector(["word", "word"], "word", { hot: true, undefinedness: "and" }),
  or32: vector(["word", "word"], "word", { hot: true, undefinedness: "or" }),
  xor32: vector(["word", "word"], "word", { hot: true, undefinedness: "bytewise" }),
  // An immediate shift is below 32.
  shiftLeftBy32: vector(["word", "immediate"], "word", { hot: true, undefinedness: "moves" }),
  shiftRightByU32: vector(["word", "immediate"], "word", { hot: true, undefinedness: "moves" }),
  shiftRightByS32: vector(["word", "immediate"], "word", { hot: true, undefinedness: "moves" }),
  /** Keeps that many low bits, and copies the highest of them upwards. */
  signExtend: vector(["word", "immediate"], "word", { hot: true, undefinedness: "moves" }),
  shiftLeft32: lane(["word", "word"], "word"),
});
