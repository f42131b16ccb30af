// Every arithmetic form, against digests of a GPU's results. scripts/agreement writes form-digests.tsv.

import { readFileSync } from "node:fs";
import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { DIGEST_ROWS, digestOf, FormRunner, formBatches } from "../support/form-runner.ts";
import { portableContext } from "./support.ts";

const FORMS_PER_MODULE = 200;

const lines = readFileSync(new URL("form-digests.tsv", import.meta.url), "utf8")
  .trim()
  .split(/\r?\n/);
const recorded = new Map(lines.map((line) => line.split("\t")));

function differing(context, chosen) {
  const runner = new FormRunner(context, DIGEST_ROWS);
  const batches = formBatches(FORMS_PER_MODULE, (form) => recorded.has(form.name) && chosen(form));
  const names = [];
  for (const batch of batches) {
    for (const [{ name }, results] of runner.run(batch)) {
      if (digestOf(results) !== recorded.get(name)) names.push(name);
    }
  }
  return { compared: batches.flat().length, names };
}

test("the recorded forms give the GPU's bits", () => {
  // Most forms are `set`, or repeat for sm_1x what sm_90 has. One in eleven of those will do.
  let repetitive = 0;
  const chosen = ({ opcode, dialect }) => (opcode !== "set" && dialect.target === "sm_90") || repetitive++ % 11 === 0;
  const { compared, names } = differing(createContext({ backend: "emulator" }), chosen);
  assert.equal(names, []);
  assert.is(compared + repetitive - Math.ceil(repetitive / 11), recorded.size);
});

test("so do the fused forms without the processor's own fma", () => {
  const { compared, names } = differing(portableContext(), ({ opcode }) => ["fma", "mad", "rsqrt"].includes(opcode));
  assert.equal(names, []);
  assert.ok(compared > 50);
});

test.run();
