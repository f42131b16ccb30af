import { createContext } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { failure, kernel, run, times } from "../emulator/support.ts";
import { busyLoop, GLOBAL_INDEX, policy, watch } from "./support.ts";

policy.isEager = true;

const MIXING = kernel(`${GLOBAL_INDEX} ${busyLoop(50)} st.global.u32 [%mine], %r3;`);

/** Runs on one thread and on three, which must agree. */
function compare(ptx: string, options: Parameters<typeof run>[1]) {
  const spread = watch(() => run(ptx, { ...options, threads: 3 }));
  assert.equal(spread.result, run(ptx, options));
  return spread;
}

for (const engine of ["interpreter", "compiled"] as const) {
  const compareFailures = (ptx: string, options: Parameters<typeof run>[1]) => {
    const spread = watch(() => failure(() => run(ptx, { ...options, engine, threads: 3 })));
    const { code, message, diagnostics } = failure(() => run(ptx, { ...options, engine }));
    assert.equal([spread.result.code, spread.result.message, spread.result.diagnostics], [code, message, diagnostics]);
    assert.ok(spread.failures > 0, "a worker met the failure");
    return message;
  };

  test(`${engine}: this thread and the workers share the blocks`, () => {
    const { blocks, compiledSteps } = compare(MIXING, { engine, grid: 500, block: 70, words: 35_000 });
    assert.ok(blocks > 0 && blocks < 500);
    assert.is(compiledSteps > 0, engine === "compiled");
  });

  test(`${engine}: each block of a three-dimensional grid runs once, on its own multiprocessor`, () => {
    const ptx = kernel(`
      mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ctaid.y; mov.u32 %r2, %ctaid.z; mov.u32 %r3, %smid;
      mad.lo.u32 %r1, %r2, 11, %r1; mad.lo.u32 %r0, %r1, 7, %r0; mad.wide.u32 %mine, %r0, 4, %out;
      add.u32 %r3, %r3, 1; red.global.add.u32 [%mine], %r3;`);
    const { result } = compare(ptx, { engine, grid: [7, 11, 13], block: 1, words: 1001 });
    assert.equal(
      result,
      times(1001, (block) => (block % 132) + 1),
    );
  });

  for (const update of ["add.u32 [%d0], %r3", "xor.b32 [%d0], %r3", "add.u64 [%d0], %d1", "max.s32 [%d0], %r3"]) {
    test(`${engine}: no update is lost by red.${update}`, () => {
      const ptx = kernel(`${GLOBAL_INDEX}
        and.b32 %r5, %t, 2; mad.wide.u32 %d0, %r5, 4, %out; mov.u32 %r3, %r0; mov.u32 %r4, 100;
      AGAIN:
        mad.lo.u32 %r3, %r3, 1664525, %r4; mul.wide.u32 %d1, %r3, %r3; red.${update};
        sub.u32 %r4, %r4, 1; setp.ne.u32 %p0, %r4, 0; @%p0 bra AGAIN;`);
      assert.ok(compare(ptx, { engine, grid: 300, words: 4 }).blocks > 0);
    });
  }

  test(`${engine}: neighbouring bytes of different blocks stay whole`, () => {
    const ptx = kernel(`
      mov.u32 %r0, %ctaid.x; mad.lo.u32 %r1, %r0, 3, %t; cvt.u64.u32 %d0, %r1; add.u64 %d0, %d0, %out;
      setp.lt.u32 %p0, %t, 3; @%p0 st.global.u8 [%d0], %r1;`);
    compare(ptx, { engine, grid: 4000, words: 3000 });
  });

  test(`${engine}: the lowest block's fault is reported, though later blocks fault sooner`, () => {
    const ptx = kernel(`${GLOBAL_INDEX}
      setp.eq.u32 %p0, %r1, 0; @%p0 exit;
      setp.eq.u32 %p1, %r1, 1; selp.u32 %r5, 500000, 1, %p1; ${busyLoop("%r5")}
      st.global.u32 [%mine], %r3;`);
    assert.match(compareFailures(ptx, { grid: 40 }), "block (1, 0, 0)");
  });

  test(`${engine}: a later block that never ends does not hold up a fault`, () => {
    const ptx = kernel(`${GLOBAL_INDEX} setp.eq.u32 %p0, %r1, 0; @%p0 trap; FOREVER: bra FOREVER;`);
    assert.match(compareFailures(ptx, { grid: 40, maxSteps: Number.POSITIVE_INFINITY }), "trap");
  });

  test(`${engine}: each block has the step budget`, () => {
    const options = { grid: 40, words: 1280 };
    compare(MIXING, { ...options, engine, maxSteps: 220 });
    assert.match(compareFailures(MIXING, { ...options, maxSteps: 150 }), "after 150 warp instructions");
  });

  test(`${engine}: a deadlock is found, at barriers or in a spin`, () => {
    const barriers = kernel(`setp.lt.u32 %p0, %t, 32; @%p0 bar.sync 1, 64; @!%p0 bar.sync 2, 64;`);
    assert.match(compareFailures(barriers, { grid: 9, block: 64 }), "deadlock");
    const spin = kernel(`.shared .u32 flag;
      mov.u32 %r1, %ctaid.x; st.shared.u32 [flag], %r1;
      WAIT: ld.volatile.shared.u32 %r0, [flag]; setp.eq.u32 %p0, %r0, 0; @%p0 bra WAIT;`);
    assert.match(compareFailures(spin, { grid: 9 }), "deadlock");
  });
}

test("a worker's stack grows, and the memory with it", () => {
  const declarations = `.func (.reg .u32 sum) down(.reg .u32 n) {
    .reg .pred %q; .reg .u32 %m; .local .u32 kept[8];
    st.local.u32 [kept], n; mov.u32 sum, 0; setp.eq.u32 %q, n, 0; @%q ret;
    sub.u32 %m, n, 1; call (sum), down, (%m); ld.local.u32 %m, [kept]; add.u32 sum, sum, %m; ret; }`;
  const ptx = kernel(`${GLOBAL_INDEX} call (%r3), down, (1000); st.global.u32 [%mine], %r3;`, { declarations });
  const { result, blocks } = compare(ptx, { grid: 6, words: 192 });
  assert.is(result[0], 500_500);
  assert.ok(blocks > 0);
});

test("a kernel that can show the order of its blocks stays on one thread", () => {
  const bodies = [
    "atom.global.add.u32 %r3, [%out], 1; st.global.u32 [%mine+4], %r3;",
    "cvt.rn.f32.u32 %r3, %r0; red.global.add.f32 [%out], %r3;",
    "atom.global.exch.b32 %r3, [%out], %r0;",
    "red.global.add.u32 [%out], %r0; red.global.xor.b32 [%out], %r0;",
    "ld.volatile.global.u32 %r3, [%out]; st.global.u32 [%mine+4], %r3;",
    "st.relaxed.gpu.global.u32 [%out], %r0;",
    "mov.u32 %r3, %clock; st.global.u32 [%mine], %r3;",
    "nanosleep.u32 5;",
    `{ .param .u64 n; .param .u64 p; st.param.u64 [n], 8; call (p), malloc, (n); ld.param.u64 %d0, [p]; }
    st.u32 [%mine], %d0;`,
  ];
  const declarations = ".extern .func (.param .u64 p) malloc(.param .u64 n);";
  for (const body of bodies) {
    assert.is(compare(kernel(GLOBAL_INDEX + body, { declarations }), { grid: 8, words: 257 }).blocks, 0, body);
  }
  assert.is(compare(MIXING, { grid: 8, words: 256, checks: "all" }).blocks, 0);
  assert.is(compare(MIXING, { grid: 8, words: 256, seed: 1 }).blocks, 0);
});

test("an order that shows only within a block does not keep it there", () => {
  const ptx = kernel(`.shared .u32 next; ${GLOBAL_INDEX}
    st.shared.u32 [next], 0; bar.sync 0; atom.shared.add.u32 %r3, [next], 1; st.global.u32 [%mine], %r3;`);
  assert.ok(compare(ptx, { grid: 8, block: 96, words: 768 }).blocks > 0);
});

test("device addresses do not depend on the number of threads", () => {
  const addresses = (threads: number | "auto") => {
    const context = createContext({ backend: "emulator", threads });
    const before = context.alloc(4 * 32 * 64);
    context.loadModule(MIXING).getFunction("k").run(64, 32, before);
    return [before.address, context.alloc(100).address, context.alloc(1 << 20).address];
  };
  assert.equal(addresses(3), addresses(1));
  assert.equal(addresses("auto"), addresses(1));
});

test("asynchronous launches of two contexts take turns, with progress", async () => {
  const ptx = kernel(`${GLOBAL_INDEX} ${busyLoop(4000)} st.global.u32 [%mine], %r3;`);
  const launch = async () => {
    const context = createContext({ backend: "emulator", engine: "interpreter", threads: 2 });
    const out = new Uint32Array(400 * 32);
    const progress: number[] = [];
    const onProgress = (done: number) => {
      progress.push(done);
      // The table of allocations moves, and the memory grows, under the running launch.
      if (progress.length < 4) times(200, () => context.alloc(10_000));
    };
    await context.loadModule(ptx).getFunction("k").launchAsync({ grid: 400, block: 32, onProgress }, [out]);
    assert.is(progress.at(-1), 400);
    assert.ok(progress.every((done, index) => index === 0 || done > progress[index - 1]));
    return [...out];
  };
  const expected = run(ptx, { grid: 400, words: 400 * 32 });
  assert.equal(await Promise.all([launch(), launch()]), [expected, expected]);
});

test("launches that take turns on a worker keep apart, whether or not they share a kernel or a context", () => {
  const sources = [4000, 4001].map((turns) => kernel(`${GLOBAL_INDEX} ${busyLoop(turns)} st.global.u32 [%mine], %r3;`));
  const words = 3000 * 32;
  const contexts = times(2, () => createContext({ backend: "emulator", engine: "compiled", threads: 2 }));
  const launches = contexts.flatMap((context) => {
    const kernels = sources.map((ptx) => context.loadModule(ptx).getFunction("k"));
    return [0, 0, 1, 0].map((which) => {
      const [stream, out] = [context.createStream(), context.alloc(4 * words)];
      kernels[which].launch({ grid: words / 32, block: 32, stream }, [out]);
      return { which, out, end: stream.record() };
    });
  });
  const { compiledSteps } = watch(() => {
    while (launches.filter(({ end }) => end.query() !== "finished").length > 0);
  });
  assert.ok(compiledSteps > 0);
  const expected = sources.map((ptx) => run(ptx, { grid: words / 32, words }));
  for (const { which, out } of launches) assert.equal([...out.read(Uint32Array)], expected[which]);
  for (const context of contexts) context.dispose();
});

test("an endless launch leaves the event loop free, and can be aborted", async () => {
  const context = createContext({ backend: "emulator", threads: 3, maxSteps: Number.POSITIVE_INFINITY });
  const endless = context.loadModule(kernel("FOREVER: bra FOREVER;")).getFunction("k");
  const controller = new AbortController();
  setTimeout(() => controller.abort(new Error("enough")), 50);
  const config = { grid: 100, block: 32, signal: controller.signal };
  assert.is((await endless.launchAsync(config, [0]).catch((error) => error)).message, "enough");

  const out = new Uint32Array(640);
  assert.ok(watch(() => context.loadModule(MIXING).getFunction("k").run(20, 32, out)).blocks > 0);
  assert.equal([...out], run(MIXING, { grid: 20, words: 640 }));
});

test.run();
