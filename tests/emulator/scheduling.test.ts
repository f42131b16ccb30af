import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { failure, kernel, run, times } from "./support.ts";

const ALL = 0xffffffff;

// A loop that lanes leave at different times, by two exits, around a branch and an early `continue`.
const BLOCKS = [
  "top: add.u32 %r1, %r1, 1; and.b32 %r2, %t, 1; setp.eq.u32 %p1, %r2, 0; @%p1 bra even; bra odd;",
  "even: setp.eq.u32 %p2, %r1, 1; @%p2 bra top; bra both;",
  "odd: setp.eq.u32 %p2, %t, 7; @%p2 bra early; bra both;",
  "both: shr.u32 %r2, %t, 2; setp.lt.u32 %p3, %r1, %r2; @%p3 bra top; bra after;",
  "early: add.u32 %r1, %r1, 100; bra after;",
  "after: activemask.b32 %r3; st.global.u32 [%mine], %r3; ret;",
];

for (const target of ["sm_52", "sm_90"]) {
  test(`${target}: lanes rejoin at the post-dominator whatever the order of blocks in the text`, () => {
    const rejoins = (blocks: string[]) => {
      assert.equal(
        run(kernel(`mov.u32 %r1, 0; bra top;\n${blocks.join("\n")}`, { target })),
        times(32, () => ALL),
      );
    };
    fc.assert(fc.property(fc.shuffledSubarray(BLOCKS, { minLength: BLOCKS.length }), rejoins), {
      seed: 1,
      numRuns: 40,
    });
  });
}

test("a warp-synchronous reduction works below sm_70", () => {
  const steps = [16, 8, 4, 2, 1].map(
    (distance) => `
      setp.lt.u32 %p1, %t, ${distance}; @%p1 bra add${distance};
      bra next${distance};
      add${distance}: ld.shared.u32 %r2, [%r1]; ld.shared.u32 %r3, [%r1+${4 * distance}];
      add.u32 %r2, %r2, %r3; st.shared.u32 [%r1], %r2;
      next${distance}:`,
  );
  const body = `.shared .u32 s[32]; mov.u32 %r1, s; mad.lo.u32 %r1, %t, 4, %r1; st.shared.u32 [%r1], %t;
    ${steps.join("")} ld.shared.u32 %r2, [s]; st.global.u32 [%mine], %r2;`;
  assert.equal(run(kernel(body, { target: "sm_20" }))[31], 496);
});

const HALF_AT_BARRIER = `
  setp.lt.u32 %p1, %t, 16; @%p1 bar.sync 0;
  setp.ge.u32 %p2, %t, 32; @%p2 bar.sync 0;
  bar.sync 1; st.global.u32 [%mine], 1;`;

test("below sm_70 a barrier counts warps", () => {
  assert.equal(
    run(kernel(HALF_AT_BARRIER, { target: "sm_60" }), { block: 64 }),
    times(64, () => 1),
  );
});

test("from sm_70 a warp that is split between two barriers fails", () => {
  const { diagnostics } = failure(() => run(kernel(HALF_AT_BARRIER), { block: 64 }));
  assert.is(diagnostics[0].kind, "sync");
});

const LOCK = `
  take: atom.global.cas.b32 %r1, [%out], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra take;
  ld.volatile.global.u32 %r2, [%out+4]; add.u32 %r2, %r2, 1; st.volatile.global.u32 [%out+4], %r2;
  atom.global.exch.b32 %r1, [%out], 0;`;

test("every thread of many blocks gets a lock, from sm_70", () => {
  assert.equal(run(kernel(LOCK), { grid: 20, block: 96, words: 2 }), [0, 1920]);
});

test("the same lock deadlocks a lockstep warp, which is reported at once", () => {
  const { code, message } = failure(() => run(kernel(LOCK, { target: "sm_60" }), { words: 2 }));
  assert.is(code, "CUDA_ERROR_LAUNCH_TIMEOUT");
  assert.match(message, "deadlock");
  assert.match(message, "threads 1-31 of block (0, 0, 0) spin");
  assert.match(message, "threads 0 of block (0, 0, 0) wait for the rest of their warp");
});

test("a compare-and-swap loop leaves its warp converged", () => {
  const body = `
    ld.volatile.global.u32 %r1, [%out+128];
    again: mov.u32 %r2, %r1; add.u32 %r3, %r2, 1; atom.global.cas.b32 %r1, [%out+128], %r2, %r3;
    setp.ne.u32 %p1, %r1, %r2; @%p1 bra again;
    activemask.b32 %r4; st.global.u32 [%mine], %r4;`;
  assert.equal(run(kernel(body), { words: 33 }), [...times(32, () => ALL), 32]);
});

/** Each block waits for the word of the block at this distance, and writes one more to its own. */
function chain(distance: number, last: string): string {
  return kernel(`
    mov.u32 %r1, %ctaid.x; mad.wide.u32 %d1, %r1, 4, %out; mov.u32 %r2, 0;
    mov.u32 %r3, %nctaid.x; sub.u32 %r3, %r3, 1; setp.eq.u32 %p1, %r1, ${last}; @%p1 bra done;
    wait: ld.acquire.gpu.global.u32 %r2, [%d1+${4 * distance}]; setp.eq.u32 %p2, %r2, 0; @%p2 bra wait;
    done: bar.sync 0; add.u32 %r2, %r2, 1; st.release.gpu.global.u32 [%d1], %r2;`);
}

test("blocks wait for earlier blocks, and for later ones", () => {
  assert.equal(
    run(chain(-1, "0"), { grid: 100, block: 64, words: 100 }),
    times(100, (index) => index + 1),
  );
  assert.equal(
    run(chain(1, "%r3"), { grid: 100, block: 64, words: 100 }),
    times(100, (index) => 100 - index),
  );
});

test("blocks that wait for one that the device could not hold with them deadlock", () => {
  const { message } = failure(() => run(chain(1, "%r3"), { grid: 300, block: 1024, words: 300 }));
  assert.match(message, "deadlock");
});

test("a spin on a flag that nothing sets ends at once, also when it backs off", () => {
  const body = `
    mov.u32 %r2, 1;
    wait: nanosleep.u32 %r2; shl.b32 %r2, %r2, 1; min.u32 %r2, %r2, 4096;
    ld.volatile.global.u32 %r1, [%out]; setp.eq.u32 %p1, %r1, 0; @%p1 bra wait;`;
  const { message, diagnostics } = failure(() => run(kernel(body), { grid: 3, block: 64 }));
  assert.match(message, "threads 0-63 of block (2, 0, 0) spin");
  assert.is(diagnostics[0].kind, "sync");
});

test("a long poll that counts is no deadlock", () => {
  const body = `
    mov.u32 %r2, 0;
    wait: ld.volatile.global.u32 %r1, [%mine]; add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, 50000; @%p1 bra wait;
    st.global.u32 [%mine], %r2;`;
  assert.is(run(kernel(body))[0], 50000);
});

test("a poll that waits for the clock is no deadlock", () => {
  const body = `
    mov.u64 %d1, %globaltimer; add.u64 %d1, %d1, 5000000;
    wait: nanosleep.u32 1000; mov.u64 %d2, %globaltimer; setp.lt.u64 %p1, %d2, %d1; @%p1 bra wait;
    st.global.u32 [%mine], 1;`;
  assert.is(run(kernel(body))[0], 1);
});

test("a barrier that too few warps reach names who waits where", () => {
  const { message } = failure(() => run(kernel("bar.sync 3, 96;"), { block: 64 }));
  assert.match(message, "line 8: threads 0-63 of block (0, 0, 0) wait at barrier 3, which 2 of 3 warps have reached");
});

test("atomics take effect in the one order: blocks, then warps, then lanes", () => {
  const body = `
    atom.global.add.u32 %r1, [%out+768], 1;
    mov.u32 %r2, %ctaid.x; mad.wide.u32 %mine, %r2, 256, %mine; st.global.u32 [%mine], %r1;`;
  assert.equal(
    run(kernel(body), { grid: 3, block: 64, words: 193 }),
    times(193, (index) => index),
  );
});

test("lanes at different depths of a recursion meet at a shuffle, each with its own frame", () => {
  const declarations = `
    .func (.reg .u32 sum) descend(.reg .u32 depth, .reg .u32 value) {
      .reg .pred p; .reg .u32 less;
      setp.eq.u32 p, depth, 0; @p bra bottom;
      sub.u32 less, depth, 1; call (sum), descend, (less, value); add.u32 sum, sum, depth; ret;
      bottom: shfl.sync.bfly.b32 sum, value, 1, 31, -1; ret;
    }`;
  const body = "mul.lo.u32 %r1, %t, 1000; call (%r2), descend, (%t, %r1); st.global.u32 [%mine], %r2;";
  assert.equal(
    run(kernel(body, { declarations })),
    times(32, (lane) => 1000 * (lane ^ 1) + (lane * (lane + 1)) / 2),
  );
});

test("nothing shows an earlier block's values", () => {
  const body = `
    .shared .u32 s; .local .u32 l; mov.u32 %r1, %ctaid.x; setp.eq.u32 %p1, %r1, 0;
    @%p1 mov.u32 %r2, %t; @%p1 st.shared.u32 [s], 5; @%p1 st.local.u32 [l], 5; bar.sync 0;
    st.global.u32 [%out], %r2; ld.shared.u32 %r3, [s]; st.global.u32 [%out+4], %r3;
    ld.local.u32 %r3, [l]; st.global.u32 [%out+8], %r3;`;
  assert.equal(run(kernel(body), { grid: 2, block: 1, words: 3 }), [0xcdcdcdcd, 0xcdcdcdcd, 0xcdcdcdcd]);
});

test.run();
