// How time and memory grow with each shape of input: at a usual size, and at ten times that.
//   tsx scripts/scaling.ts [PART OF A NAME]

import { type CudaContext, createContext } from "@ptxkit/api";
import { findUnsupported } from "@ptxkit/emulator";
import { checkPtx } from "@ptxkit/parser";
import { kernel } from "../tests/emulator/support.ts";
import { liveBytes } from "../tests/hardening/support.ts";

const each = (count: number, line: (index: number) => string, between = "\n"): string =>
  Array.from({ length: count }, (_, index) => line(index)).join(between);

const STORE = "st.global.u32 [%mine], %t;";
const INDIRECT_CALL = ".reg .pred q; setp.eq.u64 q, a, 0; p: .callprototype _ (.reg .b64 _); @q call a, (a), p;";
const MALLOC = ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);";

/** Modules of about `n` statements. */
const MODULES: Record<string, (n: number) => string> = {
  "one block": (n) => kernel(`${each(n, (i) => `mad.lo.u32 %t, %t, %t, ${i};`)} ${STORE}`),
  branches: (n) => kernel(`setp.eq.u32 %p1, %t, 3; ${each(n, (i) => `@%p1 bra L${i}; ${STORE} L${i}:`)}`),
  loops: (n) => kernel(`setp.eq.u32 %p1, %t, 99; ${each(n, (i) => `L${i}: ${STORE} @%p1 bra L${i};`)}`),
  "registers live across branches": (n) =>
    kernel(`.reg .b32 %v<${n}>; setp.eq.u32 %p1, %t, 3; ${each(n, (i) => `add.u32 %v${i}, %t, ${i};`)}
      ${each(n, (i) => `@%p1 bra L${i}; add.u32 %t, %t, %v${i}; L${i}:`)} ${STORE}`),
  "a jump table": (n) =>
    kernel(`ts: .branchtargets ${each(n, (i) => `L${i}`, ",")}; brx.idx %t, ts; ${each(n, (i) => `L${i}: ret;`)}`),
  scopes: (n) => kernel(each(n, () => "{ .reg .b32 a; mov.u32 a, %t; st.global.u32 [%mine], a; }")),
  "a chain of calls": (n) =>
    kernel(`call f${n - 1};`, { declarations: each(n, (i) => `.func f${i}() { ${i ? `call f${i - 1};` : ""} }`) }),
  "function pointers": (n) =>
    kernel(`${each(n, (i) => `mov.u64 %d1, f${i};`)} p: .callprototype _ (.reg .b64 _); call %d1, (%d1), p;`, {
      declarations: each(n, (i) => `.func f${i}(.reg .b64 a) { ${INDIRECT_CALL} }`),
    }),
  "kernels that share a function": (n) =>
    kernel("", {
      declarations: `.func f() { .reg .b32 a; ${each(n, () => "add.u32 a, a, a;")} }
        ${each(n / 10, (i) => `.entry k${i}() { .shared .b8 s[1024]; call f; }`)}`,
    }),
  "global variables": (n) =>
    kernel(
      each(n, (i) => `st.global.u32 [g${i}], %t;`),
      { declarations: each(n, (i) => `.global .u32 g${i} = ${i};`) },
    ),
  "local variables of a function": (n) =>
    kernel("call f, (%t);", {
      declarations: `.func f(.param .b32 a) { .reg .b32 r;
        ${each(n / 10, (i) => `.local .u32 l${i}; ld.param.b32 r, [a]; st.local.u32 [l${i}], r;`)} }`,
    }),
  "an initialiser": (n) => kernel("", { declarations: `.global .u32 a[] = {${each(10 * n, String, ",")}};` }),
  "malloc among holes": (n) =>
    kernel(
      `mov.u32 %r1, 0; L: call (%d1), malloc, (1); call (%d2), malloc, (1); call (%d3), malloc, (17);
      call free, (%d1); add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, ${n / 40}; @%p1 bra L;`,
      { declarations: MALLOC },
    ),
};

function checkLoadAndLaunch(ptx: string): (context: CudaContext) => unknown {
  return (context) => {
    const { module, diagnostics } = checkPtx(ptx);
    if (!module) throw new Error(diagnostics[0].message);
    findUnsupported(module);
    const loaded = context.loadModule(ptx);
    for (const { name } of module.variables) loaded.getGlobal(name);
    loaded.getFunction("k").launch({ grid: 1, block: 32 }, [new Uint32Array(32)]);
    return loaded;
  };
}

function allocateAmongHoles(n: number): (context: CudaContext) => unknown {
  return (context) => {
    const buffers = Array.from({ length: 2 * n }, () => context.alloc(4));
    for (let index = 0; index < buffers.length; index += 2) buffers[index].dispose();
    return Array.from({ length: n }, () => context.alloc(1000));
  };
}

/** Processor time, and the memory that the context holds afterwards. */
async function measure(work: (context: CudaContext) => unknown): Promise<{ ms: number; mib: number }> {
  const context = createContext({ backend: "emulator" });
  const before = await liveBytes(context);
  const start = process.cpuUsage();
  const kept = [work(context)];
  const { user, system } = process.cpuUsage(start);
  const { javascript, wasm } = await liveBytes(context);
  kept.pop();
  context.dispose();
  return { ms: (user + system) / 1000, mib: (javascript - before.javascript + wasm) / 2 ** 20 };
}

const USUAL = 4000;
const shapes = Object.entries(MODULES).map(([name, make]) => ({
  name,
  at: (n: number) => checkLoadAndLaunch(make(n)),
}));
shapes.push({ name: "buffers among holes", at: allocateAmongHoles });

for (const { name, at } of shapes.filter((shape) => shape.name.includes(process.argv[2] ?? ""))) {
  await measure(at(USUAL / 4));
  const [usual, large] = [await measure(at(USUAL)), await measure(at(10 * USUAL))];
  const growth = (unit: "ms" | "mib", digits: number): string =>
    `${usual[unit].toFixed(digits)} -> ${large[unit].toFixed(digits)} (${(large[unit] / usual[unit]).toFixed(1)}x)`;
  console.log(`${name.padEnd(32)} ms ${growth("ms", 0).padEnd(24)} MiB ${growth("mib", 1)}`);
}
