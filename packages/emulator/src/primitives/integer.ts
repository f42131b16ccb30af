import { defineFamily, vector } from "./define.ts";

export const integer = defineFamily("integer", {
  add32: vector(["word", "word"], "word", { hot: true }),
  subtract32: vector(["word", "word"], "word", { hot: true }),
  multiply32: vector(["word", "word"], "word", { hot: true }),
  add64: vector(["wide", "wide"], "wide", { hot: true }),
  equal32: vector(["word", "word"], "word", { hot: true }),
});
