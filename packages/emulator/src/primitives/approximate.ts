import { defineFamily, vector } from "./define.ts";

/** The `.approx` functions, with the bits that an H100 gives. A first immediate says whether the form has `.ftz`. */
export const approximate = defineFamily("approximate", {
  approximateRcp: vector(["word", "immediate"], "word"),
  approximateRsqrt: vector(["word", "immediate"], "word"),
  approximateSqrt: vector(["word", "immediate"], "word"),
  approximateEx2: vector(["word", "immediate"], "word"),
  approximateLg2: vector(["word", "immediate"], "word"),
  /** The second immediate says whether this is `div.full`. */
  approximateDiv: vector(["word", "word", "immediate", "immediate"], "word"),
  approximateSin: vector(["word"], "word"),
  approximateCos: vector(["word"], "word"),
  approximateTanh: vector(["word"], "word"),
  // These take and give the high word of an f64.
  approximateRcpHigh: vector(["word"], "word"),
  approximateRsqrtHigh: vector(["word"], "word"),
  approximateRsqrtF64: vector(["wide"], "wide"),
});
