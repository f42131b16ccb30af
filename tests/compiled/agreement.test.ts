// Where compiled code hands a block to the interpreter, or must keep its order, nothing may show that it ran.

import { test } from "uvu";
import * as assert from "uvu/assert";
import { kernel } from "../emulator/support.ts";
import { compare } from "./support.ts";

const ILLEGAL = "CUDA_ERROR_ILLEGAL_ADDRESS";
/** Makes `%d1` point to a word of `out` that only the data decide. */
const SCATTERED = "ld.global.u32 %r1, [%mine]; shr.u32 %r1, %r1, 23; mad.wide.u32 %d1, %r1, 4, %out;";
/** Leaves words of every shape live across a barrier, with some lanes gone, and a fault in warp 1 of block 2. */
const late = (fault: string) => `
  mov.u32 %r8, %ctaid.x; ld.global.u32 %r9, [%mine]; setp.eq.u32 %p1, %t, 3; @%p1 exit;
  bar.sync 0;
  add.u32 %r9, %r9, %r8; st.global.u32 [%mine], %r9;
  setp.eq.u32 %p1, %r8, 2; setp.gt.and.u32 %p1, %t, 40, %p1; @!%p1 bra over;
  ${fault}
over:
  bar.sync 0;
  st.global.u32 [%mine+512], %r9;`;

const FAULTS: [name: string, body: string, code: string][] = [
  ["a load past the end", "ld.global.u32 %r1, [%mine+3900];", ILLEGAL],
  ["the second of two loads", "ld.global.u32 %r1, [%mine]; ld.global.u32 %r2, [%mine+3900];", ILLEGAL],
  ["a store before the start", "st.global.u32 [%mine+-200], 1;", ILLEGAL],
  ["a misaligned store", "st.global.u32 [%mine+2], 1;", "CUDA_ERROR_MISALIGNED_ADDRESS"],
  ["a gather", `${SCATTERED} ld.global.u32 %r9, [%d1+3000];`, ILLEGAL],
  ["a scatter", `${SCATTERED} st.global.u32 [%d1+-1000], 1;`, ILLEGAL],
  ["a counter", `${SCATTERED} red.global.add.u32 [%d1+3000], 1;`, ILLEGAL],
  ["an exchange", "atom.global.exch.b32 %r9, [%mine+3900], 1;", ILLEGAL],
  ["an index that wraps", "sub.u32 %r1, %t, 50; mad.wide.u32 %d1, %r1, 4, %out; st.global.u32 [%d1+400], 1;", ILLEGAL],
  ["shared memory", ".shared .u32 s[50]; mov.u32 %r1, s; mad.lo.u32 %r1, %t, 4, %r1; st.shared.u32 [%r1], 1;", ILLEGAL],
  ["local memory", ".local .u32 l[50]; mov.u32 %r1, l; mad.lo.u32 %r1, %t, 4, %r1; ld.local.u32 %r9, [%r1];", ILLEGAL],
  ["a trap", "trap;", "CUDA_ERROR_LAUNCH_FAILED"],
  ["a wild branch", "ts: .branchtargets over; brx.idx %t, ts;", "CUDA_ERROR_INVALID_PC"],
  ["a warp at two barriers", "barrier.sync 1;", "CUDA_ERROR_ILLEGAL_INSTRUCTION"],
  ["a deadlock", "bar.warp.sync 0xffffffff;", "CUDA_ERROR_LAUNCH_TIMEOUT"],
  ["an endless loop", "again: add.u32 %r9, %r9, 1; mul.lo.u32 %r9, %r9, 3; bra again;", "CUDA_ERROR_LAUNCH_TIMEOUT"],
];

for (const [name, body, code] of FAULTS) {
  test(`the same report and memory after ${name}`, () => {
    assert.is(compare(kernel(late(body)), { grid: 4, block: 96, maxSteps: 200_001 }).code, code);
  });
}

test("memory that the kernel has freed is forgotten", () => {
  const declarations = ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);";
  const body = `call (%d1), malloc, (16); mov.u32 %r1, 0;
    again: ld.u32 %r2, [%d1]; st.global.u32 [%mine], %r2; call free, (%d1); bra again;`;
  assert.match(compare(kernel(body, { declarations }), { block: 1 }).seen.message ?? "", "has been freed");
});

const ORDERED: [name: string, body: string][] = [
  ["tickets", "atom.global.add.u32 %r1, [%out], 1; st.global.u32 [%mine+4], %r1;"],
  ["float atomics", "cvt.rn.f32.u32 %r1, %t; sqrt.rn.f32 %r1, %r1; red.global.add.f32 [%out], %r1;"],
  ["stores that collide", "shr.u32 %r1, %t, 3; mad.wide.u32 %d1, %r1, 4, %out; st.global.u32 [%d1], %t;"],
  [
    "the clock",
    "and.b32 %r1, %t, 3; a: sub.u32 %r1, %r1, 1; setp.ge.s32 %p1, %r1, 0; @%p1 bra a; mov.u32 %r1, %clock; st.global.u32 [%mine], %r1;",
  ],
  [
    "warps that take turns in a polling loop",
    `mov.u32 %r1, 0;
    a: atom.global.add.u32 %r2, [%out], 1; mad.lo.u32 %r3, %r3, 31, %r2;
    add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 9; @%p1 bra a; st.global.u32 [%mine+4], %r3;`,
  ],
  [
    "named barriers",
    `setp.lt.u32 %p1, %t, 32; @%p1 bra consume; st.global.u32 [%mine], %t; bar.arrive 1, 96; exit;
    consume: bar.sync 1, 96; ld.global.u32 %r1, [%mine+128]; st.global.u32 [%mine], %r1;`,
  ],
];

for (const [name, body] of ORDERED) {
  test(`compiled code keeps the order of ${name}`, () => {
    assert.is(compare(kernel(body), { grid: 3, block: 96 }).engine, "compiled");
  });
}

test("a block that waits for a later one gives way to it", () => {
  const body = `mov.u32 %r1, %ctaid.x; setp.eq.u32 %p1, %r1, 2; @%p1 bra raise;
    wait: ld.volatile.global.u32 %r2, [%out]; add.u32 %r3, %r3, 1; setp.eq.u32 %p2, %r2, 0; @%p2 bra wait;
    st.global.u32 [%mine+4], %r3; exit;
    raise: st.volatile.global.u32 [%out], 1;`;
  assert.is(compare(kernel(body), { grid: 4, block: 64 }).code, undefined);
});

test("the interpreter takes over inside an inlined call, with lanes waiting in both functions", () => {
  const declarations = `.func (.reg .b32 y) f(.reg .b32 x) {
    .reg .pred p; .reg .b32 z; mul.lo.u32 y, x, 3; setp.lt.u32 p, x, 4; @p ret;
    and.b32 z, x, 1; setp.eq.u32 p, z, 0; @p bra even;
    shfl.sync.bfly.b32 y, y, 1, 31, 0xfff0; ret;
    even: shfl.sync.bfly.b32 y, x, 1, 31, 0xfff0; }`;
  const body = `ld.global.u32 %r2, [%mine]; mov.u32 %r1, 5; setp.ge.u32 %p1, %t, 16; @%p1 bra over; call (%r1), f, (%t);
    over: add.u32 %r1, %r1, %r2; st.global.u32 [%mine], %r1;`;
  assert.match(compare(kernel(body, { declarations }), { grid: 8 }).engineReason ?? "", "different branches");
});

test("a shuffle reads its source as it was, though the same segment goes on to overwrite it", () => {
  const body = `ld.global.u32 %r1, [%mine]; bar.sync 0;
    shfl.sync.bfly.b32 %r2, %r1, 13, 31, -1; add.u32 %r1, %r1, %r2; bar.sync 0; st.global.u32 [%mine], %r1;`;
  assert.is(compare(kernel(body)).engine, "compiled");
});

test("a loop that outlasts many slices resumes with its lanes apart", () => {
  const body = `mul.lo.u32 %r1, %t, 997; a: mad.lo.u32 %r2, %r2, 5, %r1; sub.s32 %r1, %r1, 1;
    setp.gt.s32 %p1, %r1, 0; @%p1 bra a; st.global.u32 [%mine], %r2;`;
  assert.is(compare(kernel(body), { grid: 2, block: 64 }).engine, "compiled");
});

test.run();
