import { defineFamily, vector } from "./define.ts";

const HOT = { hot: true };

/** Double precision, row for row as in float32. A result that is NaN is one of the sources, if any is a NaN. */
export const float64 = defineFamily("float64", {
  addF64: vector(["wide", "wide"], "wide", HOT),
  subtractF64: vector(["wide", "wide"], "wide", HOT),
  multiplyF64: vector(["wide", "wide"], "wide", HOT),
  fmaF64: vector(["wide", "wide", "wide"], "wide", HOT),
  divideF64: vector(["wide", "wide"], "wide", HOT),
  squareRootF64: vector(["wide"], "wide", HOT),
  negateF64: vector(["wide"], "wide", HOT),
  absoluteF64: vector(["wide"], "wide", HOT),
  minimumF64: vector(["wide", "wide"], "wide", HOT),
  maximumF64: vector(["wide", "wide"], "wide", HOT),
  saturateF64: vector(["wide"], "wide"),
  // The immediate is the rounding.
  fmaRoundedF64: vector(["wide", "wide", "wide", "immediate"], "wide"),
  divideRoundedF64: vector(["wide", "wide", "immediate"], "wide"),
  squareRootRoundedF64: vector(["wide", "immediate"], "wide"),
  roundToIntegralF64: vector(["wide", "immediate"], "wide"),

  equalF64: vector(["wide", "wide"], "word", HOT),
  notEqualF64: vector(["wide", "wide"], "word", HOT),
  lessF64: vector(["wide", "wide"], "word", HOT),
  notLessF64: vector(["wide", "wide"], "word", HOT),
  lessOrEqualF64: vector(["wide", "wide"], "word", HOT),
  notLessOrEqualF64: vector(["wide", "wide"], "word", HOT),
  unorderedF64: vector(["wide", "wide"], "word", HOT),
});
