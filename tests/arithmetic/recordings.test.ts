// Stricter replays of recorded cases than the conformance tests make.

import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { replayExactly } from "../support/exact-replay.ts";
import { portableContext } from "./support.ts";

const builds = { default: () => createContext({ backend: "emulator" }), portable: portableContext };

for (const [build, create] of Object.entries(builds)) {
  test(`the approximate functions match bit for bit in the ${build} build`, async () => {
    const context = create();
    assert.is(await replayExactly(context, "arithmetic/approx", () => true), 42);
    for (const name of ["modern-float", "modern-half", "sm1x"]) {
      assert.ok(await replayExactly(context, `arithmetic/${name}`, ({ tags }) => tags?.includes("approx")));
    }
  });
}

test("fused forms match without the processor's own fma", async () => {
  const context = portableContext();
  for (const name of ["float", "sm1x"]) {
    assert.ok(await replayExactly(context, `arithmetic/${name}`, (testCase) => /\b(fma|mad)\./.test(testCase.name)));
  }
});

test.run();
