import { debugKernel } from "@ptxkit/api/debug/index.ts";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { failure, kernel, run, times } from "../emulator/support.ts";

const SEEDS = times(12, (seed) => seed);

/** Each thread writes `value` to the next free word. */
function logging(value: string): string {
  return `mov.u32 %r1, ${value}; atom.global.add.u32 %r0, [%out], 1; mad.wide.u32 %d0, %r0, 4, %out; st.global.u32 [%d0 + 4], %r1;`;
}

function outcomes(ptx: string, options: Parameters<typeof run>[1]): number {
  const results = SEEDS.map((seed) => run(ptx, { ...options, seed }).join());
  assert.is(run(ptx, { ...options, seed: SEEDS[3], checks: "memory" }).join(), results[3]);
  return new Set(results).size;
}

test("a seed shuffles blocks", () => {
  assert.ok(outcomes(kernel(logging("%ctaid.x")), { grid: 8, block: 1, words: 9 }) > 8);
});

test("a seed shuffles warps", () => {
  assert.ok(outcomes(kernel(logging("%t")), { block: 256, words: 257 }) > 8);
});

test("a seed shuffles the sides of a branch, and they still rejoin", () => {
  const body = `setp.eq.u32 %p0, %t, 0; @%p0 bra A; ${logging("1")} bra B; A: ${logging("2")} B: activemask.b32 %r2; ${logging("%r2")}`;
  const results = new Set(SEEDS.map((seed) => run(kernel(body), { block: 2, words: 5, seed }).join()));
  assert.equal([...results].sort(), ["4,1,2,3,3", "4,2,1,3,3"]);
});

test("a seed interleaves warps between a load and a store, so updates are lost", () => {
  const ptx = kernel("ld.global.u32 %r0, [%out]; add.u32 %r0, %r0, 1; st.global.u32 [%out], %r0;");
  assert.equal(run(ptx, { block: 256, words: 1 }), [8]);
  assert.ok(SEEDS.some((seed) => run(ptx, { block: 256, words: 1, seed })[0] < 8));
});

test("a spin that cannot end is still a deadlock", () => {
  const ptx = kernel("L: ld.volatile.global.u32 %r0, [%out]; setp.eq.u32 %p0, %r0, 0; @%p0 bra L;");
  assert.match(failure(() => run(ptx, { grid: 2, block: 128, seed: 5 })).message, "deadlock");
});

test("pausing at every instruction changes no choice", () => {
  const ptx = kernel(`${logging("%t")} bar.sync 0; ${logging("%ctaid.x")}`);
  const shape = { grid: 2, block: 96, seed: 7 };
  const words = 1 + 2 * 2 * 96;
  const session = debugKernel(ptx, { ...shape, args: [new Uint32Array(words)] });
  while (session.step().next);
  const bytes = session.readMemory({ variable: "arg0" });
  assert.equal([...new Uint32Array(bytes.slice().buffer)], run(ptx, { ...shape, words }));
  session.dispose();
});

test.run();
