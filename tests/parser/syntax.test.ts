import { test } from "uvu";
import * as assert from "uvu/assert";
import { parsePtx, printPtx } from "../../packages/parser/src/index.ts";
import { kernel, messages } from "./helpers.ts";

function printed(text) {
  const { tree, diagnostics } = parsePtx(text);
  assert.equal(diagnostics, []);
  return printPtx(tree).trimEnd();
}

for (const [source, expected = source] of [
  ["ld .global .u32 a,[ p + -4 ];", "ld.global.u32 a, [p+-4];"],
  ["add.u32%r0,%r1,1;", "add.u32 %r0, %r1, 1;"],
  ["@ ! p ret;", "@!p ret;"],
  [".reg.v4.u16 v,%r<9>;", ".reg .v4 .u16 v, %r<9>;"],
  ["exit: bra exit;", "exit:\nbra exit;"],
  [".version 7.0 .target sm_70,debug .address_size 64", ".version 7.0\n.target sm_70, debug\n.address_size 64"],
  [".loc 1 2 3 ret;", ".loc 1 2 3\nret;"],
  [".loc 1 2 3, function_name $L__info+4, inlined_at 1 9 1"],
  ['.file 1 "C:\\new\\", 12, 34'],
  ['#line 3 "a.cu"'],
  ["tex.2d.v4.f32.f32 {a, b, c, _}|p, [t, {x, y}];"],
  ["ld.global.L2::128B.u32 a, [p].unified;"],
  ["ld.const[2].u32 a, table[i+1];"],
  ["mov.u32 a, (.s64)(1 << 4)+2 * ~3 > 1 ? 0x1FU : 010;"],
  ["call.uni (r), f, (a, 1.5e3), prototype;"],
  [".global .attribute(.managed) .u8 a[][2] = {{0xff00(generic(b)+1)}, {}};"],
  [".global .samplerref s = {filter_mode = nearest};"],
  ["t: .branchtargets L<3>, M;", "t:\n.branchtargets L<3>, M;"],
  [
    ".section .debug_info { a: .b32 b-a, .debug_abbrev }",
    ".section .debug_info\n{\na:\n  .b32 b - a, .debug_abbrev\n}",
  ],
  [".extern .func (.param .b32 r) f() .noreturn;", ".extern .func (.param .b32 r) f()\n.noreturn;"],
]) {
  test(`prints ${source}`, () => assert.is(printed(source), expected));
}

test("comments and single blank lines stay where they were", () => {
  const text = `// top

.entry k(
  .param .u32 a, // first
  // about b
  .param .u32 b /* second */
)
{ // opens
  /* two
     lines */
  ret; // done

  // last
}`;
  assert.is(printed(text), text);
  assert.is(printed("ret;\n\n\n\nret;"), "ret;\n\nret;");
});

test("a comment inside a statement moves above it", () => {
  assert.is(printed("ret;\nadd.s32 a, // sum\n b, c;"), "ret;\n// sum\nadd.s32 a, b, c;");
});

test("operators bind as in C", () => {
  const [, value] = parsePtx("mov.u32 a, 1 | 2 + 3 * 4 - 5;").tree.statements[0].operands;
  const show = (node) => node.text ?? `(${show(node.left)}${node.operator}${show(node.right)})`;
  assert.is(show(value), "(1|((2+(3*4))-5))");
});

test("statements know their offsets", () => {
  const text = "  @p add.s32 a, b, 1; // c";
  const [{ start, end }] = parsePtx(text).tree.statements;
  assert.is(text.slice(start, end), "@p add.s32 a, b, 1;");
});

test("parsing goes on after each broken statement", () => {
  assert.equal(
    messages(kernel("mov.u32 r0, 1\nmov.u32 r1 2;\nld.u32 r0, [x0;\nst.v2.u32 [x0], {r0 r1};\nmov.u32 r0, q;")),
    [
      "5: expected ',' or ';' after '1', but found 'mov'",
      "6: expected ']' after 'x0', but found ';'",
      "7: expected ',' or '}' after 'r0', but found 'r1'",
      "8: q is not declared",
    ],
  );
});

test("names in a broken declaration are not called undeclared", () => {
  assert.is(messages(kernel(".reg .u32 a b, c<4>;\nadd.u32 a, b, c1;")).length, 1);
});

test("a broken signature hides only its own function", () => {
  const lines = messages(kernel("call f;\nfrob;", { outside: ".func f(.param .u32) { .reg .u32 a; ret; }" }));
  assert.equal(lines, ["2: expected a name after '.u32', but found ')'", "5: frob is not an instruction"]);
});

for (const [body, expected] of [
  ["mov.f32 f0, 1.0f;", /takes no suffix but U/],
  ["ret;;", /no empty statement/],
  ["#define N 4", /no preprocessor/],
  ["mov.u32 r0, −1;", /U\+2212/],
  ["/* open", /never closed/],
  ["{ ret;", /ends before the '}' of the '{' on line 3/],
  ["ld.u32 r0, [x0-4];", /written x0\+-4/],
]) {
  test(`explains ${body}`, () => assert.match(messages(kernel(body))[0], expected));
}

test.run();
