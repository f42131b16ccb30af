import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import * as assert from "uvu/assert";
import { DiskFolder } from "../../packages/api/src/cases/disk-folder.ts";
import { executeCase } from "../../packages/api/src/cases/execute.ts";
import { judge } from "../../packages/api/src/cases/judge.ts";
import { parseCaseFile } from "../../packages/api/src/cases/parse.ts";

const BOUNDS = ["ulps", "abs", "rel"];

/** Replays the chosen cases of a file in tests/cases with every bound removed, and returns how many there were. */
export async function replayExactly(context, name, chosen) {
  const file = fileURLToPath(new URL(`../cases/${name}.json`, import.meta.url));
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
