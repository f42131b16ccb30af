import { test } from "uvu";
import * as assert from "uvu/assert";
import { checkPtx, readInterface, requirementsOf } from "../../packages/parser/src/index.ts";
import { checked, kernel, messages, operandsOf } from "./helpers.ts";

for (const [body, expected, options] of [
  ["atom.shared.add.u32 r0, [r1], 1;", "atom.shared needs sm_12; this module targets sm_10", { header: "1.4 sm_10" }],
  [
    "popc.b32 r0, r1;",
    "popc.b32 needs PTX 2.0 and sm_20; this module is PTX 1.4 and targets sm_13",
    { header: "1.4 sm_13" },
  ],
  [
    "wgmma.fence.sync.aligned;",
    "wgmma.fence.sync.aligned needs sm_90a; this module targets sm_90",
    { header: "8.0 sm_90" },
  ],
  ["ad.s32 r0, r1, r2;", "ad is not an instruction; did you mean add?"],
  ["ld.globl.u32 r0, [x0];", "ld has no modifier .globl; did you mean .global?"],
  ["mul.s32 r0, r1, r2;", "mul.s32 is incomplete; it needs .lo, .hi or .wide"],
  ["mul.s32.lo r0, r1, r2;", "the order of these modifiers matters; did you mean mul.lo.s32?"],
  ["add.rn.s32 r0, r1, r2;", "add.s32 does not take .rn"],
  ["shl.u32 r0, r1, 2;", "shl.u32 cannot have .u32; in its place use .b16, .b32 or .b64"],
  ["add.s32 r0, r1;", "add.s32 takes 3 operands, not 2: add.s32 d, a, b;"],
  ["add.u64 x0, x1, r0;", "r0 is .b32, but this operand is .u64; cvt converts between sizes"],
  ["mov.f32 f0, 0;", "an integer cannot be a .f32 value; write 0.0"],
  ["mov.u32 r8, 0;", "r8 is not declared; r<8> declares r0 to r7"],
  ["mov.u32 r0, %threadIdx.x;", "%threadIdx is not declared; did you mean %tid?"],
  ["loop: bra Loop;", "there is no label Loop in this block or those around it; did you mean loop?"],
  ["bar.sync 0, 48;", "the count must be a multiple of 32, not 48"],
  ["sin.f32 f0, f1;", "sin.f32 is allowed only up to PTX 1.3; this module is PTX 7.8 for sm_90; write sin.approx.f32"],
  ["call f, (r0, r1);", "f takes 1 argument, but this call has 2", { outside: ".func f(.reg .b32 a) { ret; }" }],
  ["mov.u32 r0, 1/0;", "division by zero"],
  ["div.ftz.full.f32 f0, f1, f2;", "the order of these modifiers matters; did you mean div.full.ftz.f32?"],
  [
    "cp.async.ca.global.shared [x0], [r0], 4;",
    "the order of these modifiers matters; did you mean cp.async.ca.shared.global?",
  ],
  ["ld.shared.u32 r0, [%laneid];", "%laneid cannot stand here; move it to a register first"],
  [
    ".shared .u32 a[4]; red.shared.add.u32 a[1], 1;",
    "red cannot index an array; give the offset in bytes, as in [array+4]",
  ],
  [
    "call f,\n(\nx0\n);",
    "x0 is .b64, but this operand is .b32; cvt converts between sizes",
    { outside: ".func f(.reg .b32 a) { }" },
  ],
  [
    "call f, (p0);",
    "a current GPU cannot pass the .pred a to or from f; make it 32 bits wide",
    { outside: ".func f(.reg .pred a) { }" },
  ],
  [
    "mov.u64 x0, t;",
    "a .texref held in a register needs PTX 3.1; this module is PTX 2.3",
    { header: "2.3 sm_20", outside: ".global .texref t;" },
  ],
]) {
  test(`says of ${body} what is wrong`, () => assert.equal(messages(kernel(body, options)), [`4: ${expected}`]));
}

for (const [source, bits] of [
  ["mov.s32 r0, -1;", 0xffffffffn],
  ["mov.u32 r0, 010+0b11+0x10;", 27n],
  ["mov.u32 r0, -7 % 3;", 0n],
  ["mov.u64 x0, ~0 >> 63;", 1n],
  ["mov.u64 x0, -8 >> 1;", 2n ** 64n - 4n],
  ["mov.u32 r0, (1 ? -1 : 0U) < 0;", 1n],
  ["mov.u32 r0, WARP_SZ*2;", 64n],
  ["mov.f32 f0, 0.1;", 0x3dcccccdn],
  ["mov.f64 x0, 0f3f800000;", 0x3f800000n],
  ["mov.f64 x0, -0d7ff0000000000001;", 0xfff0000000000001n],
  ["mov.pred p0, -1;", 1n],
]) {
  test(`folds ${source}`, () => assert.is(operandsOf(source)[1].bits, bits));
}

for (const [source, types] of [
  ["mad.wide.s32 x0, r0, 4, x1;", "s64 s32 s32 s64"],
  ["shl.b64 x0, x1, 3;", "b64 b64 u32"],
  ["cvt.rn.f32.s8 f0, r0;", "f32 s8"],
  ["slct.b16.f32 h0, h1, 2, f0;", "b16 b16 b16 f32"],
  ["bar.red.popc.u32 r0, 1, !p0;", "u32 u32 pred"],
]) {
  test(`types the operands of ${source}`, () =>
    assert.is(
      operandsOf(source)
        .map(({ type }) => type)
        .join(" "),
      types,
    ));
}

test("a whole vector register arrives as its elements", () => {
  const [{ elements }] = operandsOf(".reg .v2 .f32 v; ld.global.v2.f32 v, [x0];");
  assert.equal(
    elements.map(({ element }) => element),
    [0, 1],
  );
});

test("an index counts elements", () => {
  const [, address] = operandsOf("ld.global.u32 r0, a[r1+2];", { outside: ".global .u32 a[8];" });
  assert.equal([address.index.scale, address.byteOffset], [4, 8n]);
  assert.is(operandsOf("mov.u64 x0, a[3];", { outside: ".global .u32 a[8];" })[1].byteOffset, 12);
});

test("inner blocks have registers and labels of their own", () => {
  const [{ body }] = checked(
    kernel("{ .reg .b32 r0; L: mov.b32 r0, r01; bra L; } { bra L; mov.b32 r0, r1; L: }"),
  ).functions;
  assert.equal(
    body.registers.map(({ name }) => name),
    ["r0", "r1", "r0"],
  );
  assert.equal(
    [1, 2].map((index) => body.instructions[index].operands[0].labels[0].index),
    [0, 4],
  );
});

test("initialisers become bytes and addresses", () => {
  const outside =
    ".global .u16 a[3][2] = {{1}, {2, -1}}; .const .u64 p[] = {generic(a)+2, a}; .global .u8 m = 0xff00(a);";
  const [a, p, m] = checked(kernel("", { outside })).variables;
  assert.equal([...a.initializer.bytes], [1, 0, 2, 0, 255, 255]);
  assert.equal(
    p.initializer.addresses.map((it) => [it.byteOffset, it.addend, it.generic]),
    [
      [0, 2, true],
      [8, 0, false],
    ],
  );
  assert.is(m.initializer.addresses[0].shift, 8);
});

test("the address size is inferred from global accesses only", () => {
  assert.is(checked(kernel("ld.global.u32 r0, [r1];")).addressSize, 32);
  assert.is(checked(kernel("ld.shared.u32 r0, [r1];")).addressSize, 64);
  assert.match(messages(kernel("ld.global.u32 r0, [r1];", { outside: ".address_size 64" }))[0], /needs 64 bits/);
});

test("PTX 1.0 spellings", () => {
  const body = ".param .u32 n; tex.2d.v4.f32.f32 {f0, f1, f2, f3}, t, {f0, f1, f2, f3};";
  const [entry] = checked(kernel(body, { header: "1.0 compute_10", outside: ".tex .u32 t;" })).functions;
  assert.equal([entry.parameters[0].name, entry.body.instructions[0].operands[1].image.name], ["n", "t"]);
});

test("an address needs no brackets up to PTX 1.1", () => {
  const [, address] = operandsOf("ld.global.u32 r0, x1+4;", { header: "1.1 sm_10" });
  assert.equal([address.kind, address.base.register.name, address.byteOffset], ["address", "x1", 4n]);
  assert.match(messages(kernel("ld.global.u32 r0, x1+4;", { header: "1.2 sm_10" }))[0], "in brackets");
});

test("a clash of two functions, and a misspelt .target, are on the line that ptxas names", () => {
  const linesOf = (text) => checkPtx(text).diagnostics.map(({ line }) => line);
  const header = ".version 7.0 .target sm_70";
  assert.equal(linesOf(`${header} .entry k() { }\n.entry k(\n)\n{ }`), [3]);
  assert.equal(linesOf(`${header} .func f(.reg .u32 a);\n.func f(\n.param .u32 a)\n{ }`).at(-1), 4);
  assert.is(linesOf(".version 7.0\n.traget sm_70\n.entry k { }")[0], 2);
});

test("instructions carry their source line, even when .file comes last", () => {
  const [{ body }] = checked(`${kernel(".loc 1 12 3 ret;")}.file 1 "a.cu"`).functions;
  assert.equal(body.instructions[0].source, { file: "a.cu", line: 12, column: 3 });
});

test("warnings leave a module", () => {
  const kindsOf = (text) => checkPtx(text).module && checkPtx(text).diagnostics.map(({ kind }) => kind);
  assert.equal(kindsOf(kernel("", { header: "9.7 sm_90" })), ["newer-version"]);
  assert.equal(kindsOf(kernel("call f; call f;", { outside: ".extern .func f();" })), ["undefined-function"]);
  assert.equal(kindsOf(kernel("", { outside: ".func f();" })), ["undefined-function"]);
  const narrow = { header: "1.4 sm_10", outside: ".func f(.reg .u16 a) { }" };
  assert.equal(kindsOf(kernel("call f, (h0);", narrow)), ["narrow-parameter"]);
  assert.equal(kindsOf(kernel("call free, (x0);", { outside: ".extern .func free(.param .b64 p);" })), []);
});

test("names of JavaScript's own are just names", () => {
  const body = ".reg .u32 __proto__, constructor; toString: add.u32 __proto__, constructor, 1; bra toString;";
  assert.equal(messages(kernel(body)), []);
  assert.is(messages(kernel("constructor.__proto__;\nadd.constructor r0;\n.reg .__proto__ a;")).length, 3);
});

test("requirementsOf finds the lowest header and its causes", () => {
  assert.equal(requirementsOf(kernel("atom.shared.add.u32 r0, [r1], 1;\nmembar.gl;")), {
    version: "1.4",
    target: "sm_12",
    versionCause: { feature: "membar.gl", line: 5 },
    targetCause: { feature: "atom.shared", line: 4 },
  });
  assert.is(requirementsOf(kernel("wgmma.fence.sync.aligned;", { header: "1.0 sm_10" })).target, "sm_90a");
  assert.is(requirementsOf(kernel("add.f64 x0, x0, x0;")).target, "sm_13");
});

test("readInterface reads signatures around what the checker refuses", () => {
  const text = ".version 12.0 .target sm_200a .entry k(.param .u64 p) .maxntid 64 { frob ??; x.y; } .entry j { }";
  const { module, entries } = readInterface(text);
  assert.equal([module.target.sm, module.functions[0].parameters[0].name], [200, "p"]);
  assert.equal(module.functions[0].tuning, { maxntid: { x: 64, y: 1, z: 1 } });
  assert.equal(
    entries.map(({ directiveOffset }) => text.slice(directiveOffset - 2, directiveOffset)),
    ["p)", " j"],
  );
  assert.is(readInterface("hello").diagnostics.length, 1);
});

test.run();
