import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { ContextOptions } from "@ptxkit/api";
import { DiskFolder } from "@ptxkit/api/cases/disk-folder.ts";
import { reasonToSkip } from "@ptxkit/api/cases/judge.ts";
import { parseCaseFile } from "@ptxkit/api/cases/parse.ts";
import { replayCase } from "@ptxkit/api/cases/replay.ts";
import { LocalRunner } from "@ptxkit/api/cases/runner.ts";
import { suite } from "uvu";
import * as assert from "uvu/assert";

const CASES = fileURLToPath(new URL("../cases", import.meta.url));

/** Makes a test of each case in these folders of tests/cases, replayed on the emulator through the public API. */
export function replayFolders(folders: readonly string[], options: ContextOptions = {}): void {
  const runner = new LocalRunner({ backend: "emulator", ...options });
  for (const folder of folders) {
    const files = readdirSync(join(CASES, folder)).filter((name) => name.endsWith(".json"));
    for (const name of files.sort()) replayFile(`${folder}/${name}`, runner);
  }
}

function replayFile(file: string, runner: LocalRunner): void {
  const path = join(CASES, file);
  const folder = new DiskFolder(path);
  const cases = parseCaseFile(path, readFileSync(path)).cases.filter((one) => !reasonToSkip(one, runner.conditions));
  const test = suite(file);
  for (const testCase of cases) {
    test(testCase.name, async () => {
      const { status, reasons } = await replayCase(runner, testCase, folder);
      assert.ok(status === "passed", reasons.join("\n"));
    });
  }
  test.run();
}
