// Every matrix form, against digests of an H100's results. scripts/agreement writes matrix-digests.tsv.

import { readFileSync } from "node:fs";
import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { portableContext } from "../arithmetic/support.ts";
import { isProduct, matrixForms } from "../support/matrix/forms.ts";
import { digestOf, digestTrialsOf, drawTrials, runTrials } from "../support/matrix/trials.ts";

const table = readFileSync(new URL("matrix-digests.tsv", import.meta.url), "utf8").trim();
const recorded = new Map(table.split(/\r?\n/).map((line) => line.split("\t")));
const forms = matrixForms();

function differing(context, chosen) {
  const digest = (form) => digestOf(runTrials(context, form, drawTrials(form, digestTrialsOf(form), 0)));
  return chosen.filter((form) => digest(form) !== recorded.get(form.name)).map(({ name }) => name);
}

const everyNth = (step, some) => some.filter((_, index) => index % step === 0);

test("every form has been recorded", () => {
  assert.equal(forms.map(({ name }) => name).sort(), [...recorded.keys()].sort());
});

test("every form gives the GPU's bits", () => {
  assert.equal(differing(createContext({ backend: "emulator", engine: "interpreter" }), forms), []);
});

test("so does a sample without relaxed SIMD", () => {
  assert.equal(differing(portableContext(), everyNth(7, forms.filter(isProduct))), []);
});

test("so does a sample on the compiled engine", () => {
  assert.equal(differing(createContext({ backend: "emulator", engine: "compiled" }), everyNth(37, forms)), []);
});

test("so does a sample under the checks, which find nothing", () => {
  assert.equal(differing(createContext({ backend: "emulator", checks: "all" }), everyNth(37, forms)), []);
});

test.run();
