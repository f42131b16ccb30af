import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { BODY_LINE, failure, kernel, run } from "./support.ts";

const ILLEGAL = "CUDA_ERROR_ILLEGAL_ADDRESS";
const MALLOC = ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);";
const ALLOCATE = "call (%d1), malloc, (16);";

const FAULTS: [name: string, body: string, code: string, words: string, declarations?: string][] = [
  ["past the end", "st.global.u32 [%mine+4], 0;", ILLEGAL, "write of 4 bytes at offset 128 of argument 0 (out)"],
  ["before the start", "ld.global.u32 %r1, [%mine+-4];", ILLEGAL, "offset -4 of argument 0"],
  ["4 GiB further", "st.global.u32 [%mine+0x100000000], 0;", ILLEGAL, "offset 4294967296 of argument 0"],
  ["null", "mov.u64 %d1, 0; ld.u32 %r1, [%d1+8];", ILLEGAL, "null"],
  ["misaligned", "ld.global.v2.u32 {%r1, %r2}, [%out+4];", "CUDA_ERROR_MISALIGNED_ADDRESS", "read of 8 bytes"],
  ["shared", ".shared .u32 s[4]; st.shared.u32 [s+16], 0;", ILLEGAL, "offset 16 of shared variable s, which has 16"],
  ["dynamic shared", "st.shared.u32 [d], 0;", ILLEGAL, "sharedBytes", ".extern .shared .u32 d[];"],
  ["local", ".local .u32 l[2]; ld.local.u32 %r1, [l+8];", ILLEGAL, "offset 8 of local variable l"],
  ["constant", "ld.const.u32 %r1, [c+4];", ILLEGAL, "offset 4 of const variable c", ".const .u32 c, e;"],
  ["write to a constant", "cvta.const.u64 %d1, c; st.u32 [%d1], 0;", ILLEGAL, "read-only", ".const .u32 c;"],
  ["atomic", "red.global.add.u32 [%out+128], 1;", ILLEGAL, "atomic update of 4 bytes at offset 128"],
  [
    "another block's shared",
    ".shared .u32 s; mapa.shared::cluster.u32 %r1, s, 1; st.shared::cluster.u32 [%r1], 0;",
    ILLEGAL,
    "shared",
  ],
  [
    "asynchronous copy",
    ".shared .align 16 .b8 s[16]; cp.async.cg.shared.global [s], [%out+128], 16;",
    ILLEGAL,
    "offset 128",
  ],
  ["unbound texture", "tex.1d.v4.u32.s32 {%r1, %r2, %r3, %r4}, [t, {%t}];", ILLEGAL, "bound", ".global .texref t;"],
  ["use after free", `${ALLOCATE} call free, (%d1); ld.u32 %r1, [%d1];`, ILLEGAL, "has been freed", MALLOC],
  ["double free", `${ALLOCATE} call free, (%d1); call free, (%d1);`, ILLEGAL, "not a live block", MALLOC],
  ["past a malloc block", `${ALLOCATE} st.u32 [%d1+16], 0;`, ILLEGAL, "offset 16 of a block from malloc", MALLOC],
  ["huge alloca", "alloca.u64 %d1, 0x100000000;", ILLEGAL, "stack overflow"],
  [
    "raising the stack",
    "mov.u64 %d1, 0x7fff0000; stackrestore.u64 %d1; mov.u32 %r1, 0x100000; st.local.u32 [%r1], 0;",
    ILLEGAL,
    "local",
  ],
  ["wild call", "p: .callprototype _ (); call %out, p;", "CUDA_ERROR_INVALID_PC", "names no function"],
  ["wild branch", "ts: .branchtargets a; brx.idx %t, ts; a:", "CUDA_ERROR_INVALID_PC", "brx.idx"],
  ["trap", "trap;", "CUDA_ERROR_LAUNCH_FAILED", "trap"],
];

for (const [name, body, code, words, declarations] of FAULTS) {
  test(`fault: ${name}`, () => {
    const error = failure(() => run(kernel(body, { declarations })));
    assert.is(error.code, code, error.message);
    assert.match(error.message, words);
    assert.is(error.diagnostics[0].line, BODY_LINE);
    assert.ok(error.fatal);
  });
}

test("a fault names the lowest block and thread, and the source line", () => {
  const body = `
    mov.u32 %r1, %ctaid.x; mad.wide.u32 %mine, %r1, 256, %mine;
    .loc 1 12 3
    st.global.u32 [%mine], 0;`;
  const ptx = `${kernel(body)}\n.file 1 "fill.cu"`;
  const { message, diagnostics } = failure(() => run(ptx, { grid: 4, block: 64, words: 100 }));
  assert.match(message, "kernel k, block (1, 0, 0), thread (36, 0, 0), <ptx> line 10 (fill.cu:12)");
  assert.equal(diagnostics[0].source, { file: "fill.cu", line: 12, column: 3 });
  assert.equal([diagnostics[0].block?.x, diagnostics[0].thread?.x], [1, 36]);
});

test("endless recursion overflows the stack", () => {
  const declarations = ".func f(.reg .u32 n) { call f, (n); }";
  assert.match(failure(() => run(kernel("call f, (%t);", { declarations }))).message, "stack overflow");
});

test("deep recursion grows the stacks", () => {
  const declarations = `
    .func (.reg .u32 sum) f(.reg .u32 n) {
      .reg .pred p; .reg .u32 m; .local .u32 kept;
      mov.u32 sum, 0; setp.eq.u32 p, n, 0; @p ret;
      st.local.u32 [kept], n; sub.u32 m, n, 1; call (sum), f, (m); ld.local.u32 m, [kept]; add.u32 sum, sum, m;
    }`;
  const body = "add.u32 %r1, %t, 2000; call (%r2), f, (%r1); st.global.u32 [%mine], %r2;";
  assert.is(run(kernel(body, { declarations }), { block: 64 })[63], (2063 * 2064) / 2);
});

test("an endless loop ends at maxSteps, and the message says how to raise it", () => {
  const { code, message } = failure(() => run(kernel("again: bra again;"), { maxSteps: 10_000 }));
  assert.is(code, "CUDA_ERROR_LAUNCH_TIMEOUT");
  assert.match(message, /10000 warp instructions.*maxSteps/);
});

test("maxSteps counts each warp's instructions, for each block alone", () => {
  const ptx = kernel("st.global.u32 [%mine], 1; ret;");
  assert.is(run(ptx, { grid: 9, block: 64, maxSteps: 10 })[63], 1);
  assert.is(failure(() => run(ptx, { block: 64, maxSteps: 7 })).code, "CUDA_ERROR_LAUNCH_TIMEOUT");
});

test("after a fault the context works, and other buffers are intact", () => {
  const context = createContext({ backend: "emulator" });
  const [before, target, after] = [1, 2, 3].map((value) => context.upload(new Uint32Array(32).fill(value)));
  const fill = context.loadModule(kernel("st.global.u32 [%mine], 9;")).getFunction("k");
  assert.is(failure(() => fill.run(1, 1024, target)).code, ILLEGAL);
  assert.equal(before.read(Uint32Array), new Uint32Array(32).fill(1));
  assert.equal(after.read(Uint32Array), new Uint32Array(32).fill(3));
  fill.run(1, 32, after);
  assert.equal(after.read(Uint32Array), new Uint32Array(32).fill(9));
  assert.not(context.lost);
});

test("an instruction that the emulator lacks fails only the kernel that can reach it", () => {
  const declarations = ".entry fine() { ret; }";
  const ptx = kernel("multimem.st.global.b32 [%out], %t;", { declarations }).replace("8.0", "8.1");
  const module = createContext({ backend: "emulator" }).loadModule(ptx);
  module.getFunction("fine").run(1, 1);
  const { code, message } = failure(() => module.getFunction("k").run(1, 1, new Uint32Array(1)));
  assert.is(code, "CUDA_ERROR_NOT_SUPPORTED");
  assert.match(message, `line ${BODY_LINE}: the emulator does not run multimem.st`);
});

test("running out of memory leaves the context usable", () => {
  const context = createContext({ backend: "emulator" });
  assert.is(failure(() => context.alloc(100 * 2 ** 30)).code, "CUDA_ERROR_OUT_OF_MEMORY");
  const huge = kernel("ld.global.u32 %r1, [g];", { declarations: ".global .b8 g[4290000000];" });
  assert.is(failure(() => context.loadModule(huge)).code, "CUDA_ERROR_OUT_OF_MEMORY");
  assert.equal(context.upload(Uint8Array.of(7)).read(Uint8Array), Uint8Array.of(7));
});

test.run();
