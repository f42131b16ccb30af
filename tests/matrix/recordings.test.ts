// The recorded matrix cases carry bounds, which the emulator does not need.

import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { replayExactly } from "../support/exact-replay.ts";

const context = createContext({ backend: "emulator" });

test("the matrix cases match bit for bit", async () => {
  assert.is(await replayExactly(context, "execution/modern-matrix", () => true), 50);
});

test("so do the compiled matrix multiplications", async () => {
  const multiplies = ({ name }) => /mma|matmul/.test(name);
  for (const file of ["nvcc", "triton", "triton-hopper"]) {
    assert.ok(await replayExactly(context, `kernels/${file}`, multiplies), file);
  }
});

test.run();
