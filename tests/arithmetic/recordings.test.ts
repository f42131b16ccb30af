// Stricter replays of recorded cases than the conformance tests make.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { DiskFolder } from "../../packages/api/src/cases/disk-folder.ts";
import { executeCase } from "../../packages/api/src/cases/execute.ts";
import { judge } from "../../packages/api/src/cases/judge.ts";
import { parseCaseFile } from "../../packages/api/src/cases/parse.ts";
import { portableContext } from "./support.ts";

const BOUNDS = ["ulps", "abs", "rel"];

/** Replays the chosen cases of a file with every bound removed, and returns how many there were. */
async function replayExactly(context, name, chosen) {
  const file = fileURLToPath(new URL(`../cases/arithmetic/${name}.json`, import.meta.url));
  const unbounded = JSON.stringify(JSON.parse(readFileSync(file, "utf8")), (key, value) =>
    BOUNDS.includes(key) ? undefined : value,
  );
  const cases = parseCaseFile(file, Buffer.from(unbounded)).cases.filter(chosen);
  const folder = new DiskFolder(file);
  for (const testCase of cases) {
    const outcome = await executeCase(context, testCase, folder, {});
    assert.equal(judge(testCase, outcome, folder, { backend: "emulator", checks: [] }), [], testCase.name);
  }
  return cases.length;
}

const builds = { default: () => createContext({ backend: "emulator" }), portable: portableContext };

for (const [build, create] of Object.entries(builds)) {
  test(`the approximate functions match bit for bit in the ${build} build`, async () => {
    const context = create();
    assert.is(await replayExactly(context, "approx", () => true), 42);
    for (const name of ["modern-float", "modern-half", "sm1x"]) {
      assert.ok(await replayExactly(context, name, ({ tags }) => tags?.includes("approx")));
    }
  });
}

test("fused forms match without the processor's own fma", async () => {
  const context = portableContext();
  for (const name of ["float", "sm1x"]) {
    assert.ok(await replayExactly(context, name, (testCase) => /\b(fma|mad)\./.test(testCase.name)));
  }
});

test.run();
