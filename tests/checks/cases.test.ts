import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { reasonToSkip } from "@ptxkit/api/cases/judge.ts";
import { parseCaseFile } from "@ptxkit/api/cases/parse.ts";
import { LocalRunner } from "@ptxkit/api/cases/runner.ts";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { replayFolders } from "../conformance/replay.ts";

const OPTIONS = { backend: "emulator", checks: "all" } as const;
// Most cases of the last two state no findings. They show that the checks change no result.
const FOLDERS = ["defects", "kernels", "execution", "legacy"];

function casesIn(folder: string) {
  const path = fileURLToPath(new URL(`../cases/${folder}/`, import.meta.url));
  const files = readdirSync(path).filter((name) => name.endsWith(".json"));
  return files.flatMap((name) => parseCaseFile(name, readFileSync(path + name)).cases);
}

replayFolders(FOLDERS, OPTIONS);

test("no case is skipped, and each kind of finding is expected by some", () => {
  const { conditions } = new LocalRunner(OPTIONS);
  const cases = FOLDERS.flatMap(casesIn);
  const skipped = cases.filter((testCase) => reasonToSkip(testCase, conditions));
  assert.equal(skipped, []);
  const kinds = new Set(cases.flatMap(({ findings }) => findings ?? []));
  assert.equal([...kinds].sort(), [...conditions.checks].sort());
});

test.run();
