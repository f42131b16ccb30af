import { test } from "uvu";
import * as assert from "uvu/assert";
import { checkPtx, parsePtx, printPtx } from "../../packages/parser/src/index.ts";
import { recordedModules } from "./corpus.ts";
import { shapeOf } from "./helpers.ts";

const modules = recordedModules();

test("every module of the cases gets the driver's verdict, on the driver's line", () => {
  assert.ok(modules.length > 4000);
  // A refusal with no line is the loader's: an unresolved function, or too much memory.
  for (const { name, text, refused, errorLine } of modules.filter((it) => !it.refused || it.errorLine)) {
    const error = checkPtx(text).diagnostics.find(({ severity }) => severity === "error");
    assert.is(error?.line, refused ? errorLine : undefined, `${name}: ${error?.message ?? "accepted"}`);
  }
});

test("a module with one mistake gets errors on one line only", () => {
  for (const { name, text } of modules.filter((it) => it.name.includes("mistakes.json") && it.errorLine)) {
    const errors = checkPtx(text).diagnostics.filter(({ severity }) => severity === "error");
    assert.is(new Set(errors.map(({ line }) => line)).size, 1, `${name}: ${errors.at(-1).message}`);
  }
});

test("parse, print and parse give the same tree for every module", () => {
  for (const { name, text } of modules) {
    const { tree, diagnostics } = parsePtx(text);
    if (diagnostics.length === 0) assert.ok(shapeOf(parsePtx(printPtx(tree)).tree) === shapeOf(tree), name);
  }
});

test.run();
