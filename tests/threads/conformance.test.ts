// Every launch that may be spread is, however small. Its first blocks go to the worker.

import { suite } from "uvu";
import * as assert from "uvu/assert";
import { replayFolders } from "../conformance/replay.ts";
import { onWorkers, policy } from "./support.ts";

policy.isEager = true;

for (const folder of ["arithmetic", "execution", "kernels", "legacy", "defects", "bench"]) {
  replayFolders([folder], { threads: 2 });
  const test = suite(folder);
  test("ran on a worker", () => {
    assert.ok(onWorkers.blocks > 0);
    if (folder === "bench") assert.ok(onWorkers.compiledSteps > 0);
    onWorkers.blocks = 0;
  });
  test.run();
}
