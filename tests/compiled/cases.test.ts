// Every recorded case on the compiled engine, and how many of them it really runs.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DiskFolder } from "@ptxkit/api/cases/disk-folder.ts";
import { judge, reasonToSkip } from "@ptxkit/api/cases/judge.ts";
import { parseCaseFile } from "@ptxkit/api/cases/parse.ts";
import { LocalRunner } from "@ptxkit/api/cases/runner.ts";
import { test } from "uvu";
import * as assert from "uvu/assert";

const CASES = fileURLToPath(new URL("../cases", import.meta.url));
/** The least share of each folder's cases whose launches all run compiled. */
const FOLDERS = { bench: 1, kernels: 0.8, arithmetic: 0.99, execution: 0.9, legacy: 0.75, defects: 0.9 };

for (const [name, share] of Object.entries(FOLDERS)) {
  test(`${name}: every case passes, and ${100 * share}% run compiled`, async () => {
    const runner = new LocalRunner({ backend: "emulator", engine: "compiled" });
    const failures: string[] = [];
    const engines: boolean[] = [];
    for (const file of readdirSync(join(CASES, name)).filter((file) => file.endsWith(".json"))) {
      const path = join(CASES, name, file);
      const folder = new DiskFolder(path);
      for (const testCase of parseCaseFile(path, readFileSync(path)).cases) {
        if (reasonToSkip(testCase, runner.conditions)) continue;
        const outcome = await runner.run(testCase, folder);
        const reasons = judge(testCase, outcome, folder, runner.conditions);
        failures.push(...reasons.map((reason) => `${file}: ${testCase.name}: ${reason}`));
        if (outcome.launches.length > 0) engines.push(outcome.launches.every(({ engine }) => engine === "compiled"));
      }
    }
    runner.dispose();
    assert.equal(failures, []);
    const compiled = engines.filter(Boolean).length;
    assert.ok(compiled > 0 && compiled >= share * engines.length, `${compiled} of ${engines.length} ran compiled`);
  });
}

test.run();
