import { readFileSync } from "node:fs";
import { In, jitKernel, Out } from "ptxkit";
import { test } from "uvu";
import * as assert from "uvu/assert";

const BLOCK = 128;
const ptx = readFileSync(new URL("../block-sum.ptx", import.meta.url));
// With the checks on, a race or an uninitialised read fails the launch even when the sums come out right.
const blockSum = jitKernel(ptx, { checks: "all" });

function sumOnDevice(values, n = values.length) {
  const blocks = Math.ceil(n / BLOCK);
  const sums = blockSum.invoke(blocks, BLOCK, In(values), n, Out(new Int32Array(blocks)));
  return sums.reduce((total, sum) => total + sum);
}

for (const n of [1, BLOCK - 1, BLOCK, BLOCK + 1, 1000]) {
  test(`sums 1 to ${n}`, () => {
    const values = Int32Array.from({ length: n }, (_, i) => i + 1);
    assert.is(sumOnDevice(values), (n * (n + 1)) / 2);
  });
}

test("a count beyond the array is a fault, not a wrong sum", () => {
  assert.throws(
    () => sumOnDevice(new Int32Array(100), 101),
    (error) => error.code === "CUDA_ERROR_ILLEGAL_ADDRESS",
  );
});

test.run();
