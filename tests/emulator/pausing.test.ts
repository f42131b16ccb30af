// All the state of a run is data, so stopping after every instruction changes nothing: not a result, nor the order of
// atomics and printf, nor an address.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { DiskFolder } from "@ptxkit/api/cases/disk-folder.ts";
import { parseCaseFile } from "@ptxkit/api/cases/parse.ts";
import { LocalRunner } from "@ptxkit/api/cases/runner.ts";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { EmulatedLaunch } from "../../packages/emulator/src/runtime/launch.ts";

const FILES = [
  "kernels/clang-sm20.json",
  "kernels/nvcc.json",
  "execution/control.json",
  "execution/atomics.json",
  "execution/modern-warp.json",
  "execution/modern-memory.json",
  "execution/modern-cluster.json",
];

const { advance } = EmulatedLaunch.prototype;
let pauses = 0;

function advanceOneInstructionAtATime(this: EmulatedLaunch): boolean {
  while (!advance.call(this, 1)) pauses++;
  return true;
}

async function outcomesOf(file: string) {
  const path = fileURLToPath(new URL(`../cases/${file}`, import.meta.url));
  const runner = new LocalRunner({ backend: "emulator", engine: "interpreter" });
  const outcomes = [];
  for (const testCase of parseCaseFile(path, readFileSync(path)).cases) {
    const { buffers, stdout, error } = await runner.run(testCase, new DiskFolder(path));
    const contents = [...buffers.values()].map(({ bytes }) => Buffer.from(bytes).toString("base64"));
    outcomes.push({ name: testCase.name, contents, stdout, error });
  }
  runner.dispose();
  return outcomes;
}

for (const file of FILES) {
  test(`${file} gives the same when paused after every instruction`, async () => {
    EmulatedLaunch.prototype.advance = advance;
    const straight = await outcomesOf(file);
    EmulatedLaunch.prototype.advance = advanceOneInstructionAtATime;
    pauses = 0;
    assert.equal(await outcomesOf(file), straight);
    assert.ok(pauses > 10 * straight.length);
  });
}

test.run();
