import { readFileSync } from "node:fs";
import { type ContextOptions, createContext, InOut, Out, u32 } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { BODY_LINE, failure, kernel, run } from "../emulator/support.ts";

const SHARED = { declarations: '.shared .u32 s[64]; .file 1 "/src/sum.cu"' };
const RACY = kernel(
  `
  .loc 1 3 1 st.shared.u32 [s], %t;
  bar.sync 0;
  .loc 1 5 1 ld.shared.u32 %r0, [s + 4];
  .loc 1 6 1 st.global.u32 [%mine], %r0;`,
  SHARED,
);
const INCREMENT = kernel("ld.global.u32 %r0, [%mine]; add.u32 %r0, %r0, 1; st.global.u32 [%mine], %r0;");

function load(ptx: string, options: ContextOptions = {}) {
  const context = createContext({ backend: "emulator", checks: "all", findings: "collect", ...options });
  return { context, k: context.loadModule(ptx).getFunction("k") };
}

function kindsOf(ptx: string, options: ContextOptions = {}): string[] {
  return load(ptx, options)
    .k.run(1, 32, new Uint32Array(32))
    .diagnostics.map(({ kind }) => kind);
}

test("findings fail the launch, and the error holds them as data, folded", () => {
  const { code, fatal, diagnostics } = failure(() => run(RACY, { checks: "all", grid: 1, block: 64 }));
  assert.equal([code, fatal], ["CUDA_ERROR_CHECK_FAILED", false]);
  const summary = diagnostics.map(({ kind, line, source, thread, count, related }) => ({
    kind,
    lines: [line, source?.line, related?.[0].line],
    threads: [thread?.x, related?.[0].thread?.x],
    count,
  }));
  assert.equal(summary, [
    { kind: "race", lines: [BODY_LINE, 3, BODY_LINE], threads: [1, 0], count: 63 },
    { kind: "uninitialized", lines: [BODY_LINE + 3, 6, BODY_LINE + 2], threads: [0, undefined], count: 64 },
  ]);
});

test("only the kinds that are on are reported", () => {
  assert.equal(kindsOf(RACY, { checks: "race" }), ["race"]);
  assert.equal(kindsOf(RACY, { checks: ["uninitialized", "sync"] }), ["uninitialized"]);
  assert.equal(kindsOf(RACY, { checks: ["memory", "sync"] }), []);
});

test("a site is suppressed by its PTX line, its source line, its kind or its kernel", () => {
  const left = (suppression: object) => kindsOf(RACY, { suppress: [suppression] });
  assert.equal(left({ line: BODY_LINE }), ["uninitialized"]);
  assert.equal(left({ file: "sum.cu", line: 5 }), ["race"]);
  assert.equal(left({ kernel: "k", kind: "race" }), ["uninitialized"]);
  assert.equal(left({ file: "sum.cu" }), []);
  for (const miss of [{ file: "um.cu" }, { kernel: "other" }, { kind: "sync", line: BODY_LINE }, { line: 3 }]) {
    assert.equal(left(miss), ["race", "uninitialized"]);
  }
});

test("code inlined from a header is named, told apart and suppressed by the line that calls it", () => {
  const inlined = (line: number) => `
    .loc 1 ${line} 1
    .loc 2 70 1, function_name name, inlined_at 1 ${line} 1
    .loc 2 80 1, function_name name, inlined_at 2 70 1
    st.shared.u32 [s + ${4 * line}], %t;`;
  const declarations = `${SHARED.declarations} .file 2 "lib.h" .section .debug_str { name: .b8 0 }`;
  const ptx = kernel(inlined(3) + inlined(4), { declarations });
  const { diagnostics } = load(ptx).k.run(1, 32, new Uint32Array(32));
  assert.equal(
    diagnostics.map(({ source }) => [source?.line, source?.inlinedAt?.line]),
    [
      [80, 3],
      [80, 4],
    ],
  );
  assert.match(diagnostics[0].message, "(lib.h:80, inlined at /src/sum.cu:3)");
  assert.equal(kindsOf(ptx, { suppress: [{ file: "sum.cu", line: 3 }] }), ["race"]);
});

test("a finding in a function lists the calls that led there", () => {
  const declarations = `${SHARED.declarations}
    .func inner() { .reg .b32 %r; mov.u32 %r, %tid.x; .loc 1 20 1 st.shared.u32 [s], %r; }
    .func outer() { .loc 1 30 1 call inner; }`;
  const { k } = load(kernel(".loc 1 40 1 call outer;", { declarations }));
  const lines = k.run(1, 32, new Uint32Array(32)).diagnostics[0].message.split("\n");
  assert.equal(lines.slice(2, 4), [
    "    called from line 3 (/src/sum.cu:30)",
    `    called from line ${BODY_LINE} (/src/sum.cu:40)`,
  ]);
});

test("a malformed suppression is refused", () => {
  const refusal = (suppress: never) => failure(() => createContext({ suppress })).message;
  assert.match(refusal("race" as never), "suppress must be a list");
  assert.match(refusal([{}] as never), "would hide every finding");
  assert.match(refusal([{ lines: 3 }] as never), 'unknown option "lines"');
  assert.match(refusal([{ file: 3 }] as never), "file must be a string");
});

test("a fault keeps its code, and lists the findings before it", () => {
  const { code, diagnostics } = failure(() => kindsOf(kernel("st.shared.u32 [s], %t; trap;", SHARED)));
  assert.is(code, "CUDA_ERROR_LAUNCH_FAILED");
  assert.equal(
    diagnostics.map(({ kind }) => kind),
    ["trap", "race"],
  );
});

test("Out is unwritten, and InOut is not", () => {
  const { k } = load(INCREMENT);
  assert.match(k.run(1, 32, Out(new Uint32Array(32))).diagnostics[0].message, "offset 0 of argument 0");
  assert.equal(k.run(1, 32, InOut(new Uint32Array(32))).diagnostics, []);
});

test("writes, fills, copies and launches define memory from alloc, byte by byte", () => {
  const { context, k } = load(INCREMENT);
  const unwrittenLanes = (buffer: ReturnType<typeof context.alloc>) => k.run(1, 32, buffer).diagnostics[0]?.count ?? 0;
  const partly = context.alloc(20_000);
  partly.write(new Uint8Array(41));
  partly.view(8192, 64).fill(u32(1));
  const copy = partly.copyTo(context.alloc(20_000).fill(0));
  for (const buffer of [partly, copy]) {
    assert.equal(
      [0, 8192, 12_000, 12_000].map((offset) => unwrittenLanes(buffer.view(offset))),
      [22, 16, 32, 0],
    );
  }
  copy.dispose();
  assert.is(unwrittenLanes(context.alloc(20_000)), 32);
});

test("a pointer to a disposed buffer is a use after free", () => {
  const { context, k } = load(INCREMENT);
  const buffer = context.upload(new Uint32Array(32));
  const { address } = buffer;
  const holder = context.loadModule(kernel("ld.global.u64 %d0, [%out]; ld.global.u32 %r0, [%d0];")).getFunction("k");
  buffer.dispose();
  k.run(1, 32, context.upload(new Uint32Array(32)));
  const { diagnostics } = failure(() => holder.run(1, 1, BigUint64Array.of(address)));
  assert.is(diagnostics[0].kind, "memory");
  assert.match(diagnostics[0].message, "has been freed");
});

test("leaks are reported on request, by the line that allocated", () => {
  const context = createContext({ backend: "emulator", reportLeaks: true });
  context.alloc(64).dispose();
  for (const size of [100, 28]) context.alloc(size).view(4).dispose();
  context.upload(new Uint8Array(3));
  const malloc = ".extern .func (.param .b64 p) malloc(.param .b64 n);";
  const body = ".param .b64 n; .param .b64 p; st.param.b64 [n], 16; call (p), malloc, (n);";
  context
    .loadModule(kernel(body, { declarations: malloc }))
    .getFunction("k")
    .run(1, 2, new Uint32Array(2));

  const { code, diagnostics } = failure(() => context.dispose());
  assert.is(code, "CUDA_ERROR_CHECK_FAILED");
  assert.equal(
    diagnostics.map(({ message }) => message.split("\n")[0]),
    ["leak of 128 bytes in 2 buffers", "leak of 3 bytes in 1 buffer", "leak of 32 bytes in 2 blocks"],
  );
  assert.match(readFileSync(new URL(import.meta.url), "utf8").split("\n")[diagnostics[0].line - 1], "of [100, 28]");
  context.dispose();

  const quiet = createContext({ backend: "emulator", checks: "all" });
  quiet.alloc(64);
  assert.not.throws(() => quiet.dispose());
});

test.run();
