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
  /** Shifts left by the first immediate, then right by the second. */
  extractFieldU32: vector(["word", "immediate", "immediate"], "word", { hot: true, undefinedness: "moves" }),
  extractFieldS32: vector(["word", "immediate", "immediate"], "word", { hot: true, undefinedness: "moves" }),
  // These shift by 1 to 31. A funnel takes its low word first and gives the high one.
  funnelLeftBy32: vector(["word", "word", "immediate"], "word", { hot: true, undefinedness: "moves" }),
  shiftLeftBy64: vector(["wide", "immediate"], "wide", { hot: true, undefinedness: "moves" }),
  shiftRightByU64: vector(["wide", "immediate"], "wide", { hot: true, undefinedness: "moves" }),
  shiftRightByS64: vector(["wide", "immediate"], "wide", { hot: true, undefinedness: "moves" }),
  // PTX clamps a variable amount to the width.
  shiftLeft32: vector(["word", "word"], "word", { hot: true, undefinedness: "shifts" }),
  shiftRightU32: vector(["word", "word"], "word", { hot: true, undefinedness: "shifts" }),
  shiftRightS32: vector(["word", "word"], "word", { undefinedness: "shifts" }),
  shiftLeft64: lane(["wide", "word"], "wide", { undefinedness: "shifts" }),
  shiftRightU64: lane(["wide", "word"], "wide", { undefinedness: "shifts" }),
  shiftRightS64: lane(["wide", "word"], "wide", { undefinedness: "shifts" }),
  /** Each byte of an immediate picks a byte of the matching source, or none if it is 0x80. */
  pickBytes: vector(["word", "word", "immediate", "immediate"], "word", { hot: true, undefinedness: "moves" }),
  /** The generic form of `prmt`. */
  permuteBytes: lane(["word", "word", "word"], "word", { undefinedness: "shifts" }),
  countOnes32: vector(["word"], "word"),
  countLeadingZeros32: lane(["word"], "word"),
  countLeadingZeros64: lane(["wide"], "word"),
  reverseBits32: vector(["word"], "word", { undefinedness: "moves" }),
  /** `fns`. */
  findSetBit: lane(["word", "word", "word"], "word"),
});
