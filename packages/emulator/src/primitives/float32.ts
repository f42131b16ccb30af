import { defineFamily, vector } from "./define.ts";

const HOT = { hot: true };

/** Single precision, rounded to nearest unless a row takes a rounding. A result that is NaN is the canonical one. */
export const float32 = defineFamily("float32", {
  addF32: vector(["word", "word"], "word", HOT),
  subtractF32: vector(["word", "word"], "word", HOT),
  multiplyF32: vector(["word", "word"], "word", HOT),
  fmaF32: vector(["word", "word", "word"], "word", HOT),
  divideF32: vector(["word", "word"], "word", HOT),
  squareRootF32: vector(["word"], "word", HOT),
  negateF32: vector(["word"], "word", HOT),
  absoluteF32: vector(["word"], "word", HOT),
  minimumF32: vector(["word", "word"], "word", HOT),
  maximumF32: vector(["word", "word"], "word", HOT),
  /** `.sat`. */
  saturateF32: vector(["word"], "word", HOT),
  /** Makes a signed zero of what is smaller in magnitude than the second source. It leaves a NaN as it is. */
  flushBelowF32: vector(["word", "word"], "word", HOT),
  // The `.ftz` forms, which flush their sources and their result.
  addFlushedF32: vector(["word", "word"], "word", HOT),
  subtractFlushedF32: vector(["word", "word"], "word", HOT),
  multiplyFlushedF32: vector(["word", "word"], "word", HOT),
  fmaFlushedF32: vector(["word", "word", "word"], "word", HOT),
  /** Immediates: a rounding other than to nearest, and whether to flush. */
  fmaRoundedF32: vector(["word", "word", "word", "immediate", "immediate"], "word"),
  /** Immediate: the rounding. */
  roundToIntegralF32: vector(["word", "immediate"], "word", HOT),

  // A NaN is unequal to everything, and neither less nor greater.
  equalF32: vector(["word", "word"], "word", HOT),
  notEqualF32: vector(["word", "word"], "word", HOT),
  lessF32: vector(["word", "word"], "word", HOT),
  notLessF32: vector(["word", "word"], "word", HOT),
  lessOrEqualF32: vector(["word", "word"], "word", HOT),
  notLessOrEqualF32: vector(["word", "word"], "word", HOT),
  unorderedF32: vector(["word", "word"], "word", HOT),
});
