// The child process that runs `cuda` cases, against the fake driver, whose kernels act by their names.

import { test } from "uvu";
import * as assert from "uvu/assert";
import { fakeLibrary, hasProgram } from "../driver/fake.ts";
import { project } from "./helpers.ts";

const hasCompiler = hasProgram("cc");
if (!hasCompiler) console.log("skipped: the fake driver needs a C compiler");

function named(entry, changes = {}) {
  const source = `.version 7.0\n.target sm_50\n.address_size 64\n.entry ${entry}() { ret; }\n`;
  return { name: entry, source, launches: [{ grid: [7], block: [1] }], ...changes };
}

(hasCompiler ? test : test.skip)("the run goes on after a fault, a hang and a crash, and gets what is printed", () => {
  const cases = [
    named("faults", { error: "CUDA_ERROR_ILLEGAL_ADDRESS" }),
    named("prints", { stdout: "héllo 7\n" }),
    named("hangs"),
    named("crashes"),
    named("skipped", { emulatorOnly: true }),
    named("prints", { name: "again", stdout: "héllo 7\n", arch: "sm_13", findings: ["race"] }),
  ];
  const { ptxkit } = project({ "c.json": { cases } });
  const { stdout } = ptxkit("test c.json --backend cuda --timeout 2 --json", { PTXKIT_CUDA_LIBRARY: fakeLibrary() });
  assert.equal(
    JSON.parse(stdout).cases.map(({ status, reasons }) => reasons[0] ?? status),
    [
      "passed",
      "passed",
      "CUDA_ERROR_LAUNCH_TIMEOUT: no result after 2 s; see --timeout",
      "CUDA_ERROR_UNKNOWN: the process that drives the GPU ended with SIGKILL",
      "for the emulator only",
      "passed",
    ],
  );
});

test("without a driver, cuda exits with 3 and auto falls back", () => {
  const { ptxkit } = project({ "c.json": { cases: [named("k")] } });
  const env = { PTXKIT_CUDA_LIBRARY: "./none.so" };
  assert.is(ptxkit("test c.json --backend cuda", env).status, 3);
  assert.is(ptxkit("test c.json --backend auto", env).stdout, "1 passed, 0 failed\n");
});

test.run();
