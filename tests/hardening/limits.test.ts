// Each of these would take minutes or gigabytes if its limit were not there.

import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { failure, kernel, run, times } from "../emulator/support.ts";
import { heapOf } from "./support.ts";

const lines = (count: number, line: (index: number) => string) => times(count, line).join("\n");
const forever = (body: string) => `L: ${body} bra L;`;

const RUN_TIME = `.extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);
  .extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);`;
const LARGE = ".func (.param .b8 r[200000]) large(.param .b8 a[200000]) { ret; }";
const CALL_LARGE = "call (r), large, (a);";
const LARGE_PARAMETERS = ".param .b8 a[200000]; .param .b8 r[200000];";

function printing(format: string): [body: string, declarations: string] {
  const bytes = [...Buffer.from(format), 0];
  const declarations = `${RUN_TIME} .global .b8 f[] = {${bytes}}; .global .align 8 .b8 a[80000];`;
  return [forever("mov.u64 %d1, f; mov.u64 %d2, a; call (%r1), vprintf, (%d1, %d2);"), declarations];
}

type Row = [name: string, words: string, body: string, declarations?: string];

const REFUSALS: Record<string, Row[]> = {
  CUDA_ERROR_NOT_SUPPORTED: [
    ["a 10 GB parameter", "words of parameters", ".param .b8 a[10000000000]; st.param.b8 [a], 0;"],
    [
      "a function of 1 GB of parameters, named only by a pointer",
      "takes or returns",
      "mov.u64 %d1, f; p: .callprototype _ (); call %d1, p;",
      ".func f(.param .b8 a[1000000000]) { ret; }",
    ],
    ["thousands of large calls", "words of parameters", LARGE_PARAMETERS + CALL_LARGE.repeat(5000), LARGE],
    [
      "thousands of large returns",
      "words of parameters",
      ".param .b8 r[200000]; call (r), f;",
      `.func (.param .b8 r[200000]) f() { ${"ret;".repeat(5000)} }`,
    ],
    [
      "thousands of large jump tables",
      "targets",
      `ts: .branchtargets L<3000>; ${lines(3000, (index) => `L${index}: brx.idx %t, ts;`)}`,
    ],
    ["a shared alignment of 2 GB", "span", ".shared .align 2147483648 .b8 s[4]; st.shared.u8 [s], 0;"],
    ["a local alignment of 64 MB", "span", ".local .align 67108864 .b8 l[4]; st.local.u8 [l], 0;"],
    [
      "loops nested 300 deep",
      "nested",
      lines(300, (index) => `L${index}: add.u32 %t, %t, 1;`) + lines(300, (index) => `@%p1 bra L${299 - index};`),
    ],
  ],
  CUDA_ERROR_OUT_OF_MEMORY: [["a 60 GB variable", "cannot allocate", "", ".global .b8 g[60000000000];"]],
  CUDA_ERROR_INVALID_PTX: [["a 60 GB shared array", "shared memory", ".shared .b8 s[60000000000];"]],
  CUDA_ERROR_INVALID_VALUE: [["a 60 GB local array", "local memory", ".local .b8 l[60000000000];"]],
  CUDA_ERROR_LAUNCH_TIMEOUT: [
    ["alloca without end", "filled", forever("stacksave.u64 %d1; alloca.u64 %d2, 500000; stackrestore.u64 %d1;")],
    [
      "bulk copies without end",
      "copied",
      forever("cp.async.bulk.global.shared::cta.bulk_group [g], [s], 200000;"),
      ".global .align 16 .b8 g[200000]; .shared .align 16 .b8 s[200000];",
    ],
    ["large calls without end", "copied", LARGE_PARAMETERS + forever(CALL_LARGE), LARGE],
    ["malloc without end", "filled", forever("call (%d1), malloc, (8000000); call free, (%d1);"), RUN_TIME],
    ["free without end", "run-time", forever("call free, (0);"), RUN_TIME],
    [
      "a count between sleeps, beside much local memory",
      "still running",
      `.local .u32 l[100000]; ${forever("ld.local.u32 %r1, [l+399996]; add.u32 %r1, %r1, 1; st.local.u32 [l+399996], %r1; nanosleep.u32 1;")}`,
    ],
    [
      "a wait for the cluster that never ends, in a kernel that reads the clock",
      "still running",
      `mov.u32 %r1, %clock; st.global.u32 [%mine], %r1; setp.eq.u32 %p1, %t, 0; @%p1 bra W; bar.warp.sync -1; ret;
      W: barrier.cluster.arrive; barrier.cluster.wait;`,
    ],
  ],
  CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES: [
    ["printing without end", "printed", ...printing("%4096d".repeat(100))],
    ["printing digits that are dropped", "printed", ...printing("%.4096g".repeat(100))],
  ],
};

for (const [code, rows] of Object.entries(REFUSALS)) {
  for (const [name, words, body, declarations] of rows) {
    test(`${name}: ${code}`, () => {
      const error = failure(() => run(kernel(body, { declarations }), { maxSteps: 200_000, stdout: () => {} }));
      assert.is(error.code, code, error.message);
      assert.match(error.message, words);
    });
  }
}

test("the budget of bytes is each block's own", () => {
  const body = "alloca.u64 %d1, 500000; mov.u32 %r1, %ctaid.x; st.global.u32 [%mine], %r1;";
  assert.is(run(kernel(body), { grid: 80, maxSteps: 10 })[0], 79);
});

test("registers too many and too long-lived for exact liveness keep their values, or start fresh", () => {
  const count = 3000;
  const body = `.reg .b32 %v<${count}>; setp.eq.u32 %p1, %t, 0; mov.u32 %r1, 0;
    ${lines(count, (index) => `add.u32 %v${index}, %t, ${index};`)}
    ${lines(count, (index) => `@%p1 bra L${index}; add.u32 %r1, %r1, %v${index}; L${index}:`)}
    @%p1 mov.u32 %r1, %r9; st.global.u32 [%mine], %r1;`;
  assert.equal(run(kernel(body), { block: 2 }), [0xcdcdcdcd, (count * (count + 1)) / 2]);
});

test("a stack that cannot grow in mid-launch is out of memory, and the context lives on", () => {
  const context = createContext({ backend: "emulator" });
  const kept = context.upload(Uint32Array.of(5));
  // Taken from the heap itself, so that no page of it is touched.
  const heap = heapOf(context);
  const ballast = heap.allocate(context.device.totalMemoryBytes - 8 * 2 ** 20);
  const grower = context.loadModule(kernel("alloca.u64 %d1, 500000; red.global.add.u32 [%out], 1;")).getFunction("k");
  assert.is(failure(() => grower.run(1, 32, kept)).code, "CUDA_ERROR_OUT_OF_MEMORY");
  assert.is(failure(() => context.alloc(2 ** 40)).code, "CUDA_ERROR_OUT_OF_MEMORY");
  heap.free(ballast);
  grower.run(1, 32, kept);
  assert.equal([...kept.read(Uint32Array)], [37]);
  context.dispose();
});

test.run();
