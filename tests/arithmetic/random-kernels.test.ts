import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { KernelRunner, printModule, randomKernel, shrink } from "../support/random-kernels/index.ts";
import { portableContext } from "./support.ts";

const kernels = Array.from({ length: 60 }, (_, seed) => randomKernel(seed));
const outputsOn = (context) => new KernelRunner(context).run(kernels).map(({ bytes }) => bytes);

test("a seed fixes the kernel", () => {
  assert.is(printModule([randomKernel(7)]), printModule([kernels[7]]));
  assert.is.not(printModule([{ ...kernels[8], name: kernels[7].name }]), printModule([kernels[7]]));
});

test("random kernels give the same bits in both builds and under another schedule", () => {
  const expected = outputsOn(portableContext());
  assert.is(new Set(expected.map(String)).size, kernels.length);
  assert.equal(outputsOn(createContext({ backend: "emulator", seed: 5 })), expected);
});

test("shrinking leaves only the statement that matters", () => {
  const fails = (kernel) => printModule([kernel]).includes("red.global");
  const failing = kernels.filter(fails);
  assert.ok(failing.length > 5);
  for (const kernel of failing) {
    const { body, grid } = shrink(kernel, fails);
    assert.equal([grid, body.map(({ kind }) => kind)], [1, ["lines"]]);
  }
});

test.run();
