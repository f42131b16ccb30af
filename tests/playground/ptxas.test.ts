import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { project, ROOT } from "../cli/helpers.ts";

const LESSONS = join(ROOT, "packages/playground/src/lessons");
const release = /release (\d+)/.exec(spawnSync("ptxas", ["--version"], { encoding: "utf8" }).stdout ?? "")?.[1];
const hasPtxas = Number(release) >= 13;
if (!hasPtxas) console.log("skipped: ptxas 13 is not installed");

(hasPtxas ? test : test.skip)("ptxas accepts every lesson", () => {
  const cubin = project().path("lesson.cubin");
  const names = readdirSync(LESSONS).filter((name) => name.endsWith(".ptx"));
  assert.ok(names.length > 10);
  for (const name of names) {
    const { status, stderr } = spawnSync("ptxas", ["-arch=sm_90", join(LESSONS, name), "-o", cubin], {
      encoding: "utf8",
    });
    assert.equal({ name, status, stderr }, { name, status: 0, stderr: "" });
  }
});

test.run();
