// Every arithmetic form of sm_90, against digests of an H100's results. scripts/agreement writes form-digests.tsv.

import { readFileSync } from "node:fs";
import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { DIGEST_ROWS, digestOf, FormRunner } from "../support/form-runner.ts";
import { arithmeticForms } from "../support/random-kernels/index.ts";
import { portableContext } from "./support.ts";

const FORMS_PER_MODULE = 200;

const lines = readFileSync(new URL("form-digests.tsv", import.meta.url), "utf8")
  .trim()
  .split(/\r?\n/);
const recorded = new Map(lines.map((line) => line.split("\t")));

function differing(context, forms) {
  const runner = new FormRunner(context, DIGEST_ROWS);
  const names = [];
  for (let start = 0; start < forms.length; start += FORMS_PER_MODULE) {
    for (const [{ name }, results] of runner.run(forms.slice(start, start + FORMS_PER_MODULE))) {
      if (digestOf(results) !== recorded.get(name)) names.push(name);
    }
  }
  return names;
}

const forms = arithmeticForms().filter(({ name }) => recorded.has(name));

test("every recorded form gives the H100's bits", () => {
  assert.is(forms.length, recorded.size);
  assert.equal(differing(createContext({ backend: "emulator" }), forms), []);
});

test("so do the fused forms without the processor's own fma", () => {
  const fused = forms.filter(({ opcode, isFloat }) => isFloat && ["fma", "mad", "rsqrt"].includes(opcode));
  assert.equal(differing(portableContext(), fused), []);
});

test.run();
