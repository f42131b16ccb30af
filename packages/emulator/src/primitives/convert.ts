import { defineFamily, lane, vector } from "./define.ts";

const HOT = { hot: true };

/** Conversions. Those to an integer truncate and clamp, and treat a NaN as `cvt` does. */
export const convert = defineFamily("convert", {
  s32ToF32: vector(["word"], "word", HOT),
  u32ToF32: vector(["word"], "word", HOT),
  s32ToF64: vector(["word"], "wide", HOT),
  u32ToF64: vector(["word"], "wide", HOT),
  // The immediate is the rounding.
  s64ToF64: vector(["wide", "immediate"], "wide"),
  u64ToF64: vector(["wide", "immediate"], "wide"),

  f32ToS32: vector(["word"], "word", HOT),
  f32ToU32: vector(["word"], "word", HOT),
  f64ToS32: vector(["wide"], "word", HOT),
  f64ToU32: vector(["wide"], "word"),
  f64ToS64: lane(["wide"], "wide"),
  f64ToU64: lane(["wide"], "wide"),

  // To and from f64, a NaN is quieted and keeps its sign and leading payload.
  f32ToF64: vector(["word"], "wide", HOT),
  f64ToF32: vector(["wide"], "word", HOT),
  /** Immediates: the rounding, and whether to flush. */
  f64ToF32Rounded: vector(["wide", "immediate", "immediate"], "word"),

  // These three round to nearest, and give the canonical NaN.
  f16ToF32: vector(["word"], "word"),
  f32ToF16: vector(["word"], "word"),
  f32ToBf16: vector(["word"], "word"),
  /** Immediates: the format's exponent bits, fraction bits and largest number. A NaN keeps its payload. */
  narrowToF32: vector(["word", "immediate", "immediate", "immediate"], "word"),
  /** Immediates: the same three, then the rounding. */
  f32ToNarrow: vector(["word", "immediate", "immediate", "immediate", "immediate"], "word"),
});
