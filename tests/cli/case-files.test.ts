import { compareElements, describeMismatch } from "@ptxkit/api/cases/compare.ts";
import { JsonEditor } from "@ptxkit/api/cases/json-editor.ts";
import { outlineJson } from "@ptxkit/api/cases/json-outline.ts";
import { failedOutcome } from "@ptxkit/api/cases/outcome.ts";
import { parseCaseFile } from "@ptxkit/api/cases/parse.ts";
import { replayCase } from "@ptxkit/api/cases/replay.ts";
import { DataError } from "@ptxkit/api/data/data-error.ts";
import { encodeElements } from "@ptxkit/api/data/elements.ts";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { saxpyCase } from "./helpers.ts";

const parse = (text) => parseCaseFile("c.json", Buffer.from(text));
const withCase = (changes) => JSON.stringify({ cases: [saxpyCase(changes)] });
const withArgs = (...args) => withCase({ launches: [{ grid: [1], args }] });
const withY = (y) => withCase({ buffers: { x: { type: "f32", count: 1 }, y } });

const MISTAKES = [
  [withCase({ expects: {} }), 'cases[0].expects: unknown key; did you mean "expect"?'],
  [withCase({ expect: { y: { ulp: 1 } } }), 'cases[0].expect.y.ulp: unknown key; did you mean "ulps"?'],
  [withCase({ expect: { z: {} } }), 'cases[0].expect.z: no buffer is named "z"'],
  [withCase({ source: "" }), "cases[0]: give only one of ptx and source"],
  [withCase({ error: "CUDA_ERROR_OOPS" }), 'cases[0].error: "CUDA_ERROR_OOPS" is not a CUresult'],
  [withCase({ findings: ["races"] }), "cases[0].findings[0]: expected one of memory, race, uninitialized, sync"],
  [withCase({ launches: [{ grid: [0] }] }), "cases[0].launches[0].grid[0]: expected a whole number of 1 or more"],
  [withArgs("toString"), 'cases[0].launches[0].args[0]: no buffer is named "toString"'],
  [withArgs({ u8: 256 }), "args[0].u8: u8 takes an integer from 0 to 255"],
  [withArgs({ u64: 2 ** 60 }), "put them in quotes"],
  [withArgs({ struct: [{ hex: "123" }] }), "args[0].struct[0].hex: has an odd number of digits"],
  [withY({ type: "float", count: 1 }), "cases[0].buffers.y.type: expected one of u8,"],
  [withY({ type: "f32" }), "cases[0].buffers.y: needs one of values, file, base64, count"],
  [withY({ type: "f32", values: [1], fill: 2 }), 'cases[0].buffers.y.fill: needs "count"'],
  [withY({ type: "f32", count: 25e9 }), "cases[0].buffers.y.count: it has 100000000000 bytes, over the limit"],
  [JSON.stringify({ cases: [saxpyCase(), saxpyCase()] }), 'cases[1].name: an earlier case is also named "saxpy"'],
  ['{"cases": [],\n"cases": []}', 'line 2, column 1: the key "cases" is given twice'],
  ['{"cases": [\n{"name" "a"}]}', "line 2, column 9: not valid JSON: colon expected"],
  ["[".repeat(10000), "nested more than 64 deep"],
];
for (const [text, message] of MISTAKES) {
  test(`names the mistake: ${message}`, () => {
    assert.throws(
      () => parse(text),
      (error) => error instanceof DataError && error.message.includes(message),
    );
  });
}

test("lists every mistake with its line and column", () => {
  const text = '{"cases": [\n  {"name": 1, "source": ""},\n  {"name": "b", "source": "", "stdout": []}\n]}';
  const expected = [
    "c.json:2:4: cases[0].name: expected a string, found 1",
    "c.json:3:31: cases[1].stdout: expected a string, found a list of 0",
  ];
  assert.throws(
    () => parse(text),
    (error) => error.message === expected.join("\n"),
  );
});

test("__proto__ is just a name, and x- keys are free", () => {
  const [parsed] = parse(withCase({ "x-owner": 1 }).replaceAll('"y"', '"__proto__"')).cases;
  assert.equal([...parsed.buffers.keys()], ["x", "__proto__"]);
});

test("a damaged case file gives cases or a DataError", () => {
  const original = withCase({ images: { t: { kind: "texture", buffer: "x" } } });
  const replacement = fc.constantFrom("null", "[]", "{}", '""', "-1", "1e999", "0.5", "true", '"x"', "", "\\");
  const property = fc.property(fc.nat(), replacement, (pick, text) => {
    const values = [...original.matchAll(/"[^"]*"|\d+|\[[^[\]]*\]|\{[^{}]*\}/g)];
    const { index, 0: old } = values[pick % values.length];
    try {
      assert.ok(parse(original.slice(0, index) + text + original.slice(index + old.length)).cases);
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
    }
  });
  fc.assert(property, { seed: 3, numRuns: 1500 });
});

test("editing JSON gives what editing its value gives", () => {
  const members = fc.dictionary(fc.constantFrom("a", "b", "c", "d"), fc.option(fc.nat(), { nil: undefined }));
  const property = fc.property(members, members, fc.nat(2), (before, changes, spaces) => {
    const text = JSON.stringify({ inner: before }, null, spaces);
    const editor = new JsonEditor(text, outlineJson(text));
    for (const [key, value] of Object.entries(changes)) editor.set(["inner"], key, value);
    assert.equal(JSON.parse(String(editor)).inner, JSON.parse(JSON.stringify({ ...before, ...changes })));
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
});

const compare = (type, actual, expected, tolerance) =>
  compareElements(type, encodeElements(type, actual), encodeElements(type, expected), tolerance);

const COMPARISONS = [
  ["f32", [0], [-0], {}, false],
  ["f32", [0], [-0], { ulps: 0 }, true],
  ["f32", [2 ** -149], [-(2 ** -149)], { ulps: 1 }, false],
  ["f32", [2 ** -149], [-(2 ** -149)], { ulps: 2 }, true],
  ["f16", [1 + 2 ** -10], [1], { ulps: 1 }, true],
  ["f64", [101], [100], { abs: 0.5, rel: 0.01 }, true],
  ["f64", [1], ["inf"], { rel: 0.5 }, false],
  ["f32", ["nan"], [1], { abs: 1e30 }, false],
  ["u64", ["18446744073709551615"], ["18446744073709551613"], { abs: 1 }, false],
  ["s32", [1, 9, 3], [1, 2, 3], { skip: [1] }, true],
  ["f32", [0, "nan", -0, -1], [-1, -0, 0, "nan"], { sorted: true }, true],
  ["u8", [1, 1, 2], [1, 2, 2], { sorted: true }, false],
];
for (const [type, actual, expected, tolerance, passes] of COMPARISONS) {
  test(`${type} ${actual} against ${expected} with ${JSON.stringify(tolerance)}`, () => {
    assert.is(compare(type, actual, expected, tolerance) === undefined, passes);
  });
}

test("NaN payloads count only without a bound", () => {
  const [left, right] = [0x7fc00000, 0x7fffffff].map((bits) => encodeElements("u32", [bits]));
  assert.ok(compareElements("f32", left, right));
  assert.not(compareElements("f32", left, right, { ulps: 0 }));
});

test("a mismatch shows the count, the first index, both values and the distance", () => {
  assert.is(
    describeMismatch(compare("f32", [1, 1 + 2 ** -23, 4], [1, 1, 2])),
    "2 of 3 elements differ; first at index 1: got 1.0000001 (0x3f800001), expected 1 (0x3f800000), 1 ulp apart; " +
      "worst at index 2, 8388608 ulps apart",
  );
});

const outcomeWith = (changes) => ({ ...failedOutcome(undefined), ...changes });
const finding = (kind) => ({
  diagnostics: [{ severity: "error", kind, message: "m", file: "k.ptx", line: 1, column: 1 }],
});
const FAULT = { error: { code: "CUDA_ERROR_ILLEGAL_ADDRESS", message: "m" } };

const VERDICTS = [
  [{ findings: ["race"] }, ["race"], finding("race"), "passed"],
  [{ findings: ["race"] }, ["race"], {}, "expected a finding of kind race"],
  [{ findings: [] }, ["race"], finding("race"), "unexpected finding of kind race"],
  [{ findings: ["race", "sync"] }, ["race"], finding("race"), "passed"],
  [{ findings: ["memory"] }, ["memory"], FAULT, "passed"],
  [{ findings: [] }, ["race"], FAULT, "CUDA_ERROR_ILLEGAL_ADDRESS"],
  [{}, ["race"], finding("race"), "passed"],
  [{ profile: { n: { max: 0 } } }, [], { counters: new Map([["n", 2]]) }, "profile: n is 2, above the limit of 0"],
  [{ profile: { typo: { max: 0 } } }, [], { counters: new Map([["n", 0]]) }, 'no counter is named "typo"'],
];
for (const [stated, checks, changes, verdict] of VERDICTS) {
  test(`${JSON.stringify(stated)} under checks [${checks}]: ${verdict}`, async () => {
    const runner = { conditions: { backend: "emulator", checks }, run: async () => outcomeWith(changes) };
    const { status, reasons } = await replayCase(runner, parse(withCase(stated)).cases[0]);
    assert.match(reasons[0] ?? status, verdict);
  });
}

test("a replay stops at the first seed that changes the result", async () => {
  const run = async (_case, _folder, { overrides }) => outcomeWith(overrides?.seed >= 2 ? FAULT : {});
  const runner = { conditions: { backend: "emulator", checks: [] }, run };
  const { status, seed } = await replayCase(runner, parse(withCase()).cases[0], undefined, { seeds: [1, 2, 3] });
  assert.equal([status, seed], ["failed", 2]);
});

test.run();
