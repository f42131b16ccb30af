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
  // Half of all forms are `set`, which combines a few independent choices.
  let sets = 0;
  const context = createContext({ backend: "emulator" });
  const { compared, names } = differing(context, ({ opcode }) => opcode !== "set" || sets++ % 7 === 0);
  assert.equal(names, []);
  assert.is(compared + sets - Math.ceil(sets / 7), recorded.size);
});

test("so do the fused forms without the processor's own fma", () => {
  const { compared, names } = differing(portableContext(), ({ opcode }) => ["fma", "mad", "rsqrt"].includes(opcode));
  assert.equal(names, []);
  assert.ok(compared > 50);
});

test.run();
