import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { checkPtx, PTX_LIMITS, parsePtx, printPtx, tokenSpans } from "../../packages/parser/src/index.ts";
import { recordedModules } from "./corpus.ts";
import { checked, kernel, messages, shapeOf } from "./helpers.ts";

test("two billion registers cost only those in use", () => {
  const [{ body }] = checked(kernel(".reg .b32 %q<2000000000>; mov.b32 %q1999999999, %q0;")).functions;
  assert.is(body.registers.length, 2);
});

for (const [name, text] of Object.entries({
  "a 100 GB array": kernel("", { outside: ".global .b8 a[100000000000];" }),
  "an array whose size overflows": kernel("", { outside: `.global .b8 a${"[4294967296]".repeat(40)};` }),
  "nested blocks": kernel(`${"{".repeat(10_000)}${"}".repeat(10_000)}`),
  "nested parentheses": kernel(`mov.u32 r0, ${"(".repeat(10_000)}1${")".repeat(10_000)};`),
  "nested initialisers": kernel("", { outside: `.global .u8 a[1] = ${"{".repeat(10_000)};` }),
  "a chain of signs": kernel(`mov.u32 r0, ${"-".repeat(10_000)}1;`),
  "a chain of conditions": kernel(`mov.u32 r0, ${"1?1:".repeat(10_000)}1;`),
  "a long sum": kernel(`mov.u32 r0, ${"1+".repeat(100_000)}1;`),
  "long sums in lists in sums": kernel(`mov.u32 r0, ${"{".repeat(90)}1${`${"+1".repeat(900)}}`.repeat(90)};`),
  "too many tokens": ";".repeat(PTX_LIMITS.tokens + 1),
  "too much text": " ".repeat(PTX_LIMITS.textLength + 1),
})) {
  test(`${name} meets a limit`, () =>
    assert.equal(
      checkPtx(text).diagnostics.map(({ kind }) => kind),
      ["limit"],
    ));
}

test("a modifier of millions of parts is refused", () => {
  assert.is(checkPtx(kernel(`add.a${"::b".repeat(10e6)};`)).diagnostics[0].kind, "limit");
});

test("errors stop at the limit", () => {
  const found = messages(kernel("frob;\n".repeat(5000)));
  assert.equal([found.length, found.at(-1)], [PTX_LIMITS.diagnostics + 1, "0: stopped after 100 errors"]);
});

test("a large array with a short initialiser stays small", () => {
  const [variable] = checked(kernel("", { outside: ".global .u8 a[50000][1000000] = {{1}, {2}};" })).variables;
  assert.is(variable.initializer.bytes.length, 2);
});

const WORDS = '{ } ( ) [ ] , ; : | ! - + < > = @ _ 0 1.5 "s" .v4 .pred .param .func .entry //c\n /*c*/ \n'.split(" ");
const seeds = recordedModules().filter(({ text }, index) => text.length < 3000 && index % 7 === 0);

/** Real modules with a few tokens dropped, doubled, or replaced by another of the module's or a stray one. */
const mutants = fc
  .tuple(fc.nat(seeds.length - 1), fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(3)), { minLength: 1, maxLength: 4 }))
  .map(([seed, edits]) => {
    const { text } = seeds[seed];
    const spans = tokenSpans(text);
    const tokens = spans.map(({ end }, index) => text.slice(spans[index - 1]?.end ?? 0, end));
    for (const [place, other, kind] of edits) {
      const stray = ` ${WORDS[other % WORDS.length]} `;
      const old = tokens[place % tokens.length];
      tokens[place % tokens.length] = ["", old + stray, stray, tokens[other % tokens.length]][kind];
    }
    return tokens.join("");
  });

const RUNS = { seed: Number(process.env.PTXKIT_FUZZ_SEED ?? 1), numRuns: Number(process.env.PTXKIT_FUZZ_RUNS ?? 1500) };

test("a mutated module gives a module or an error, and round-trips if it parses", () => {
  const holds = (text) => {
    const { module, diagnostics } = checkPtx(text);
    assert.is(
      module === undefined,
      diagnostics.some(({ severity }) => severity === "error"),
    );
    const parsed = parsePtx(text);
    const printed = printPtx(parsed.tree);
    if (parsed.diagnostics.length === 0) assert.is(shapeOf(parsePtx(printed).tree), shapeOf(parsed.tree));
  };
  fc.assert(fc.property(mutants, holds), RUNS);
});

test("arbitrary text is refused with a diagnostic", () => {
  const isRefused = (text) => checkPtx(text).diagnostics.length > 0;
  fc.assert(fc.property(fc.string({ unit: "binary" }), isRefused), { ...RUNS, numRuns: 200 });
});

test.run();
