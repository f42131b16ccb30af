import { defineFamily, lane, vector } from "./define.ts";

const HOT = { hot: true };

/** Integer arithmetic and comparisons. Division by zero gives all ones, and so does its remainder. */
export const integer = defineFamily("integer", {
  add32: vector(["word", "word"], "word", { hot: true, undefinedness: "adds" }),
  subtract32: vector(["word", "word"], "word", { hot: true, undefinedness: "subtracts" }),
  multiply32: vector(["word", "word"], "word", { hot: true, undefinedness: "multiplies" }),
  multiplyAdd32: vector(["word", "word", "word"], "word", { hot: true, undefinedness: "multiplies" }),
  multiplyHighU32: vector(["word", "word"], "word", HOT),
  multiplyHighS32: vector(["word", "word"], "word", HOT),
  multiplyWideU32: vector(["word", "word"], "wide", HOT),
  multiplyWideS32: vector(["word", "word"], "wide", HOT),
  multiplyAddWideU32: vector(["word", "word", "wide"], "wide", HOT),
  multiplyAddWideS32: vector(["word", "word", "wide"], "wide", HOT),
  divideU32: vector(["word", "word"], "word"),
  divideS32: vector(["word", "word"], "word"),
  remainderU32: vector(["word", "word"], "word"),
  remainderS32: vector(["word", "word"], "word"),
  absolute32: vector(["word"], "word", HOT),
  minimumU32: vector(["word", "word"], "word", HOT),
  minimumS32: vector(["word", "word"], "word", HOT),
  maximumU32: vector(["word", "word"], "word", HOT),
  maximumS32: vector(["word", "word"], "word", HOT),
  addSaturatedS32: vector(["word", "word"], "word"),
  subtractSaturatedS32: vector(["word", "word"], "word"),
  /** The carry, 0 or 1, out of the addition of the first two sources that gave the third. */
  carryOut: vector(["word", "word", "word"], "word", HOT),
  /** `dp4a`. The immediates say whether each of the first two sources holds signed bytes. */
  dotBytes: vector(["word", "word", "word", "immediate", "immediate"], "word"),

  add64: vector(["wide", "wide"], "wide", { hot: true, undefinedness: "adds" }),
  subtract64: vector(["wide", "wide"], "wide", { hot: true, undefinedness: "subtracts" }),
  multiply64: vector(["wide", "wide"], "wide", { hot: true, undefinedness: "multiplies" }),
  multiplyHighU64: lane(["wide", "wide"], "wide"),
  multiplyHighS64: lane(["wide", "wide"], "wide"),
  divideU64: lane(["wide", "wide"], "wide"),
  divideS64: lane(["wide", "wide"], "wide"),
  remainderU64: lane(["wide", "wide"], "wide"),
  remainderS64: lane(["wide", "wide"], "wide"),

  equal32: vector(["word", "word"], "word", { hot: true, undefinedness: "equates" }),
  notEqual32: vector(["word", "word"], "word", { hot: true, undefinedness: "equates" }),
  lessU32: vector(["word", "word"], "word", HOT),
  lessS32: vector(["word", "word"], "word", HOT),
  lessOrEqualU32: vector(["word", "word"], "word", HOT),
  lessOrEqualS32: vector(["word", "word"], "word", HOT),
  equal64: vector(["wide", "wide"], "word", { hot: true, undefinedness: "equates" }),
  notEqual64: vector(["wide", "wide"], "word", { hot: true, undefinedness: "equates" }),
  lessU64: vector(["wide", "wide"], "word", HOT),
  lessS64: vector(["wide", "wide"], "word", HOT),
  lessOrEqualU64: vector(["wide", "wide"], "word", HOT),
  lessOrEqualS64: vector(["wide", "wide"], "word", HOT),
});
