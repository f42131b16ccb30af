import { test } from "uvu";
import * as assert from "uvu/assert";
import { kernel, run, times } from "./support.ts";

test("an unsized array parameter takes arguments of any length, or none", () => {
  const declarations = `
    .func (.param .u32 total) sum(.param .u32 count, .param .align 4 .b8 rest[]) {
      .reg .pred p; .reg .u32 left, value, s; .reg .u64 at;
      ld.param.u32 left, [count]; mov.u64 at, rest; mov.u32 s, 0;
      next: setp.eq.u32 p, left, 0; @p bra done;
      ld.param.u32 value, [at]; add.u32 s, s, value; add.u64 at, at, 4; sub.u32 left, left, 1; bra next;
      done: st.param.u32 [total], s;
    }`;
  const body = `
    .param .u32 count, total; .param .align 4 .b8 three[12];
    st.param.u32 [three], %t; st.param.u32 [three+4], 100; st.param.u32 [three+8], 2000;
    st.param.u32 [count], 3; call (total), sum, (count, three); ld.param.u32 %r1, [total];
    st.param.u32 [count], 0; call (total), sum, (count); ld.param.u32 %r2, [total];
    add.u32 %r1, %r1, %r2; st.global.u32 [%mine], %r1;`;
  assert.equal(
    run(kernel(body, { declarations })),
    times(32, (lane) => 2100 + lane),
  );
});

test("registers declared outside any function are shared by a thread's functions", () => {
  const ptx = `.version 1.4
    .target sm_13
    .reg .u32 %ra; .reg .pred %odd;
    .func bump { @%odd add.u32 %ra, %ra, 100; ret; }
    .entry k(.param .u64 out) {
      .reg .u32 t; .reg .u64 at, offset;
      cvt.u32.u16 t, %tid.x; mov.u32 %ra, t; and.b32 t, t, 1; setp.ne.u32 %odd, t, 0;
      cvt.u64.u32 offset, %ra; call bump; call bump;
      ld.param.u64 at, [out]; shl.b64 offset, offset, 2; add.u64 at, at, offset; st.global.u32 [at], %ra;
    }`;
  assert.equal(run(ptx, { block: 4 }), [0, 201, 2, 203]);
});

test("a function's address may be an argument, and an element's address a value", () => {
  const declarations = `
    .global .u32 table[4] = {5, 6, 7, 8};
    .func (.reg .u32 y) twice(.reg .u32 x) { add.u32 y, x, x; }
    .func (.reg .u32 y) apply(.reg .u64 f, .reg .u32 x) { p: .callprototype (.reg .u32 _) _ (.reg .u32 _); call (y), f, (x), p; }`;
  const body = `
    mov.u64 %d1, table[%t]; ld.global.u32 %r1, [%d1];
    mov.u64 %d2, twice; call (%r2), apply, (%d2, %r1); st.global.u32 [%mine], %r2;`;
  assert.equal(run(kernel(body, { declarations }), { block: 4 }), [10, 12, 14, 16]);
});

test.run();
