import { spawnSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { jitKernel, Out } from "../../packages/api/src/node.ts";
import {
  at,
  generic,
  image,
  PtxContext,
  PtxModule,
  pair,
  part,
  sink,
  sreg,
} from "../../packages/parser/src/builder/index.ts";
import { parsePtx, printPtx } from "../../packages/parser/src/index.ts";
import { allOpcodes } from "../../packages/parser/src/table/index.ts";
import { hasPtxas, ptxasErrors } from "../../scripts/ptxas/verdicts.ts";
import { ROOT } from "../cli/helpers.ts";

const headerOf = (module) => module.renderPtx().trim().replaceAll("\n", " ");

function kernel(options, build) {
  const module = new PtxModule(options);
  module.entry("k", (k) => build(k, module));
  return module;
}

test("with only a target, the version is the lowest that it allows", () => {
  assert.is(headerOf(new PtxModule({ target: "sm_10" })), ".version 1.0 .target sm_10");
  assert.is(headerOf(PtxModule({ target: "sm_20" })), ".version 2.0 .target sm_20");
  assert.is(headerOf(new PtxModule({ target: "sm_90a" })), ".version 8.0 .target sm_90a .address_size 64");
});

test("the options of .target have their needs", () => {
  assert.match(headerOf(new PtxModule({ version: "1.5", unifiedTexturing: false })), "sm_10, texmode_independent");
  assert.match(headerOf(new PtxModule({ target: "sm_12", downgradeDoubles: true })), "sm_12, map_f64_to_f32");
  assert.throws(
    () => new PtxModule({ version: "1.4", unifiedTexturing: false }).validate(),
    /unifiedTexturing.*PTX 1\.5/,
  );
  assert.throws(() => new PtxModule({ target: "sm_13", downgradeDoubles: true }).validate(), /downgradeDoubles.*sm_12/);
  assert.throws(() => new PtxModule({ version: "1.4", target: "sm_20" }).validate(), /sm_20 needs PTX 2\.0/);
  assert.throws(() => new PtxModule({ taget: "sm_20" }), /no option "taget"/);
});

test("contexts nest, and end even when the callback throws", () => {
  const defaults = () => `${new PtxModule().version} ${new PtxModule().target}`;
  new PtxContext("1.4", "sm_13").run(() => {
    assert.is(PtxContext("7.0", "sm_80").run(defaults), "7.0 sm_80");
    assert.throws(() => PtxContext("2.0", "sm_20").run(() => JSON.parse("")));
    assert.is(defaults(), "1.4 sm_13");
    assert.is(new PtxModule({ target: "sm_11" }).version, "1.4");
  });
  assert.is(defaults(), "1.0 sm_10");
  assert.throws(() => PtxContext("2.0", "sm_20").run(async () => {}), /cannot be async/);
});

test("validate names the part that needs more", () => {
  const module = kernel({}, (k) => k.popc.b32(k.reg("u32"), 5));
  assert.throws(() => module.validate(), /in k: popc.b32 needs PTX 2.0 and sm_20/);
  Object.assign(module, { version: "2.0", target: "sm_20" });
  assert.equal(module.validate(), []);
});

test("f64 below sm_13 needs downgradeDoubles", () => {
  const doubles = (options) => kernel(options, (k) => k.add.f64(k.reg("f64"), 1, 2)).validate();
  assert.throws(() => doubles({ target: "sm_12" }), /f64 needs sm_13, or downgradeDoubles/);
  assert.equal([doubles({ target: "sm_12", downgradeDoubles: true }), doubles({ target: "sm_13" })], [[], []]);
});

test("a number takes the type of its place, and must fit it", () => {
  const text = kernel({ target: "sm_20" }, (k) => {
    k.mov.f32(k.reg("f32"), -0);
    k.cvt.rn.f32.s32(k.reg("f32"), -2);
    k.mov.u64(k.reg("u64"), 2n ** 64n - 1n);
    assert.throws(() => k.mov.u32(k.reg("u32"), 1.5), /1.5 is not a .u32/);
    assert.throws(() => k.mov.u16(k.reg("u16"), 65536), /not a .u16/);
  }).renderPtx();
  for (const expected of ["0f80000000;", ", -2;", "18446744073709551615;"]) assert.match(text, expected);
});

test("no text can inject PTX", () => {
  const evil = "a; trap; //";
  const text = kernel({ target: "sm_20" }, (k, module) => {
    for (const attempt of [
      () => module.entry(evil),
      () => module.func("f", { linkage: evil }),
      () => module.variable("global", evil, "g"),
      () => module.variable(evil, "u32", "g"),
      () => module.variable("global", "u32", "g", { length: evil }),
      () => k.reg("u32", evil),
      () => k.label("a\n"),
      () => k.add[evil](),
      () => k.emit(evil),
      () => k.mov.u32(k.reg("u32"), evil),
      () => k.pragma('"; trap; .pragma "'),
      () => part(k.reg("u32"), evil),
      () => at(k.reg("u32"), evil),
    ]) {
      assert.throws(attempt, (error) => error.name === "PtxBuildError");
    }
    k.comment("one\rtrap;\n*/ é");
    k.reg("u32", "__proto__");
  }).renderPtx();
  assert.match(text, "// one\n  // trap;\n  // */ ?\n");
});

test("what belongs elsewhere is refused", () => {
  const module = new PtxModule();
  const register = module.entry("a").reg("u32");
  assert.throws(() => module.entry("b").mov.u32(register, 1), /belongs to another function/);
  assert.throws(() => module.entry("a"), /already has the name a/);
  assert.throws(() => kernel({}, (k) => k.bra(k.label("away"))).validate(), /no label away/);
});

function showcase() {
  const module = new PtxModule({ version: "7.0", target: "sm_70" });
  module.comment("tables");
  const weights = module.variable("const", "f32", "weights", { init: Float32Array.of(1, 2.5) });
  const texture = module.variable("global", "texref", "picture");
  module.variable("global", "u64", "pointer", { init: generic(weights) });
  const k = module.entry("k", { linkage: "visible", maxntid: [32, 1] });
  const scale = module.func("scale", (f) => f.mul.f32(f.result("f32"), f.param("f32"), 2));
  const [out, sum, term, count, more] = ["u64", "f32", "f32", "u32", "pred"].map((type) => k.reg(type));
  k.ld.param.u64(out, at(k.param("u64", "out")));
  k.call([sum], scale, [3]);
  k.mov.u32(count, sreg.tid.x);
  const loop = k.place();
  k.pragma("nounroll");
  k.ld.const.f32(term, at(weights, 4));
  k.add.f32(sum, sum, term);
  k.add.u32(count, count, 1);
  k.setp.lt.u32(pair(more, sink), count, 4);
  k.when(more).bra(loop);
  k.unless(more).st.f32(at(out), sum);
  module.func("others", (f) => {
    const [done, handle, texel] = [f.label(), f.reg("u64"), f.reg("f32", "texel", { vector: 4 })];
    f.tex["2d"].v4.f32.f32(texel, image(texture, [0.5, 1]));
    f.mov.u64(handle, scale);
    f.call([f.reg("f32")], handle, [1], f.callTargets([scale]));
    f.abs.f32(part(texel, "x"), part(texel, "y"));
    f.brx.idx(f.param("u32"), f.branchTargets([done]));
    f.place(done);
    f.ret();
  });
  return module;
}

test("a module runs as it is, and its text is the parser's own layout", () => {
  const text = showcase().renderPtx();
  assert.is(printPtx(parsePtx(text).tree), text);
  assert.equal([...jitKernel(showcase()).invoke(1, 1, Out(new Float32Array(1)))], [16]);
});

if (!hasPtxas) console.log("skipped: assembling built modules with ptxas, which is not installed");
(hasPtxas ? test : test.skip)("ptxas accepts what is rendered, old kernels too", () => {
  const old = kernel({ target: "sm_10" }, (k) => k.ld.param.u32(k.reg("u32"), at(k.param("u32"))));
  for (const module of [showcase(), old]) assert.equal([...ptxasErrors(module.renderPtx())], []);
});

test("every opcode of the table is reachable, with a guard too", () => {
  const k = new PtxModule().entry("k");
  for (const opcode of allOpcodes()) {
    assert.type(k[opcode], "function");
    assert.type(k.when(k.reg("pred"))[opcode], "function");
  }
});

test("the types offer the modifiers that fit, and no others", () => {
  const args = ["node_modules/typescript/bin/tsc", "--project", "tests/parser/completion"];
  const { status, stdout } = spawnSync(process.execPath, args, { cwd: ROOT, encoding: "utf8" });
  assert.is(status, 0, stdout);
});

test.run();
