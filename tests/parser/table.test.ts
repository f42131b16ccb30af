import { test } from "uvu";
import * as assert from "uvu/assert";
import { checkPtx, listInstructions, summaryOf } from "../../packages/parser/src/index.ts";
import { formsOfOpcode } from "../../packages/parser/src/table/index.ts";
import { samplesOf, spellingsOf } from "../../packages/parser/src/table/samples.ts";
import { isPtxType } from "../../packages/parser/src/types.ts";
import { allSamples, batchesOf, inModernModule } from "../../scripts/ptxas/instructions.ts";
import { disagreements, hasPtxas } from "../../scripts/ptxas/verdicts.ts";

test("every form has a sample that checks clean under its own name", () => {
  for (const { name, summary, forms } of listInstructions()) {
    assert.match(summary, /^[A-Z].*\.$/);
    for (const form of forms) {
      const [{ ptx, instruction }] = form.samples();
      const { module, diagnostics } = checkPtx(ptx);
      assert.is(diagnostics[0]?.message, undefined, instruction);
      assert.is(module.functions.at(-1).body.instructions[0].name, name, instruction);
    }
  }
});

test("hover help follows the mnemonic", () => {
  assert.is(summaryOf("add.f32"), "Adds two floats.");
  assert.is(summaryOf("add.s32"), "Adds two integers.");
  assert.match(summaryOf("cp.async.wait_group"), /groups are pending/);
  assert.match(summaryOf("%tid.x"), /index in its block/);
  assert.is(summaryOf("constructor"), undefined);
});

/** Where we follow the manual, and ptxas 13.0 does not. */
const DEPARTURES = [
  // It takes rcp.f64 of PTX 1.3 for an rcp.approx that lacks .ftz.
  /^rcp\.f64/,
  // It fails inside its own expansion of a 32-bit size.
  /^st\.bulk\S* \S+ %b32/,
  // It has forms that the manual lacks.
  /^fma.rn.oob.sat/,
  /^(addc|subc|madc)\S*\.[us]16/,
];

function compare(samples) {
  const judged = samples.filter(({ instruction }) => !DEPARTURES.some((pattern) => pattern.test(instruction)));
  assert.equal(batchesOf(judged.map(inModernModule)).flatMap(disagreements).slice(0, 10), []);
}

const withPtxas = hasPtxas ? test : test.skip;
if (!hasPtxas) console.log("skipped: comparing the instruction table with ptxas, which is not installed");

withPtxas("ptxas takes every modifier, type and operand list of every form", () => {
  compare(allSamples());
});

withPtxas("ptxas and the checker agree on arithmetic with other types and modifiers", () => {
  const opcodes = "add sub mul mad div rem abs neg min max fma sqrt sin and shl shr selp addc bfe popc".split(" ");
  const types = "pred b8 b16 b32 b64 u8 u16 u32 u64 s16 s32 s64 f16 f16x2 bf16 f32 f64".split(" ");
  const modifiers = "rn rm rni ftz sat relu approx lo cc NaN".split(" ");
  const mutations = (plain) => [
    ...types.map((type) => plain.with(plain.findLastIndex(isPtxType), type)),
    ...modifiers
      .filter((modifier) => !plain.includes(modifier))
      .map((modifier) => plain.toSpliced(plain.findIndex(isPtxType), 0, modifier)),
  ];
  const forms = opcodes.flatMap(formsOfOpcode).filter((form) => !form.syntax.includes("wide"));
  compare(forms.flatMap((form) => mutations(spellingsOf(form)[0]).flatMap((tokens) => samplesOf(form, tokens))));
});

test.run();
