// Runs y = a * x + y on the emulator, and checks every element. With PTXKIT_BACKEND=cuda it runs on a GPU.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { In, InOut, jitKernel } from "ptxkit";

const n = 1000;
const x = Float32Array.from({ length: n }, (_, i) => i);
const y = new Float32Array(n).fill(1);

const saxpy = jitKernel(readFileSync(new URL("saxpy.ptx", import.meta.url)));
const result = saxpy.invoke(Math.ceil(n / 256), 256, n, 2, In(x), InOut(y));

assert.deepEqual(
  result,
  x.map((value) => 2 * value + 1),
);
console.log(`saxpy: y = ${result.slice(0, 5).join(", ")}, …, ${result.at(-1)}`);
console.log(`ok: all ${n} elements are correct`);
