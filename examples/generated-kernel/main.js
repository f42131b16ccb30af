import assert from "node:assert/strict";
import { InOut, jitKernel } from "ptxkit";
import { polynomialModule } from "./polynomial.js";

const module = polynomialModule([2, -3, 0, 0.5]);
if (process.argv.includes("--print")) console.log(module.renderPtx());

const x = Float32Array.from({ length: 100 }, (_, index) => index / 4 - 10);
const expected = x.map((value) => 2 * value ** 3 - 3 * value ** 2 + 0.5);
const actual = jitKernel(module).invoke(2, 64, InOut(x), x.length);

assert.deepEqual(actual, expected);
console.log(`2x^3 - 3x^2 + 0.5 is right at all ${x.length} points`);
