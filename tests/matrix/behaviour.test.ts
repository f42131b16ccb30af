// What no recording shows: faults, divergence, the order of warps, and the forms that do not run.

import { createContext } from "@ptxkit/api";
import { findUnsupported } from "@ptxkit/emulator";
import { checkPtx, listInstructions } from "@ptxkit/parser";
import { test } from "uvu";
import * as assert from "uvu/assert";

const ONES = 0x3c003c00;

/** Runs `body` with 1 KiB of f16 ones in `tile`, and gives each thread's %d0. */
function run(body, threads, options = {}) {
  const ptx = `.version 8.0
.target sm_90a
.address_size 64
.visible .entry test(.param .u64 out) {
  .shared .align 1024 .b8 tile[1024];
  .reg .b32 %id, %tile, %at, %a, %d<4>; .reg .b64 %out, %descriptor; .reg .pred %p;
  mov.u32 %id, %tid.x; mov.u32 %tile, tile; mov.u32 %a, ${ONES}; mov.u32 %at, 0;
  setp.ne.u32 %p, %id, 0; @%p bra filled;
fill:
  add.u32 %d0, %tile, %at; st.shared.b32 [%d0], %a; add.u32 %at, %at, 4; setp.lt.u32 %p, %at, 1024; @%p bra fill;
filled:
  fence.proxy.async; bar.sync 0;
  cvt.u64.u32 %descriptor, %tile; shr.u64 %descriptor, %descriptor, 4;
  mov.b32 %d0, 0; mov.b32 %d1, 0; mov.b32 %d2, 0; mov.b32 %d3, 0;
  ${body}
  ld.param.u64 %out, [out]; mad.wide.u32 %out, %id, 4, %out; st.global.b32 [%out], %d0;
}`;
  const out = new Float32Array(threads);
  createContext({ backend: "emulator", ...options })
    .loadModule(ptx)
    .getFunction("test")
    .run(1, threads, out);
  return [...out];
}

const SUMS = "{%d0, %d1, %d2, %d3}";
const MMA = `mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 ${SUMS}, {%a, %a}, {%a}, ${SUMS};`;
const WGMMA = `wgmma.fence.sync.aligned;
  wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 ${SUMS}, {%a, %a, %a, %a}, %descriptor, 1, 1, 1, 0;
  wgmma.commit_group.sync.aligned;`;
const WAIT = "wgmma.wait_group.sync.aligned 0;";
const CLEAR_TILE = "setp.eq.u32 %p, %id, 0; @%p st.shared.v4.b32 [tile], {0, 0, 0, 0};";

function assertFails(body, threads, code) {
  assert.throws(
    () => run(body, threads),
    (error) => error.code === code,
    body,
  );
}

test("lanes that reach a product at different times wait for each other", () => {
  const detour = "setp.lt.u32 %p, %id, 7; @%p bra late; back:";
  const late = "bra done; late: nanosleep.u32 10; bra back; done:";
  assert.equal(run(`${detour} ${MMA} ${late}`, 32), new Array(32).fill(8));
});

test("a guard skips a product", () => {
  const expected = [...new Array(32).fill(0), ...new Array(32).fill(8)];
  assert.equal(run(`setp.ge.u32 %p, %id, 32; @%p ${MMA}`, 64), expected);
});

test("absent lanes count as zeros", () => {
  // Lane t of a quad holds column 2t, which comes from quad 2t.
  assert.equal(run(MMA, 16), new Array(4).fill([8, 8, 0, 0]).flat());
});

test("once one warp has waited, the operands of its whole warpgroup may be overwritten", () => {
  for (const options of [{}, { engine: "compiled" }, { checks: "all" }, { seed: 3 }]) {
    assert.equal(run(`${WGMMA} ${WAIT} ${CLEAR_TILE}`, 128, options), new Array(128).fill(16));
  }
});

test("but not those of another warpgroup, nor before the wait", () => {
  const isRace = (error) => error.diagnostics.some(({ kind }) => kind === "race");
  assert.throws(() => run(`${WGMMA} ${WAIT} ${CLEAR_TILE}`, 256, { checks: "all" }), isRace);
  assert.throws(() => run(`${WGMMA} ${CLEAR_TILE} ${WAIT}`, 128, { checks: "all" }), isRace);
});

test("a wait that part of a warpgroup skips is reported", () => {
  const body = `${WGMMA} setp.lt.u32 %p, %id, 64; @%p ${WAIT} bar.sync 0;`;
  assert.throws(() => run(body, 128), /wait at wgmma.wait_group, which 2 of 4 warps have reached/);
});

test("accesses outside shared memory, or misaligned, fault", () => {
  const load = (offset) => `ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%d0}, [tile+${offset}];`;
  assertFails(load(1024), 32, "CUDA_ERROR_ILLEGAL_ADDRESS");
  assertFails(load(8), 32, "CUDA_ERROR_MISALIGNED_ADDRESS");
  assertFails("stmatrix.sync.aligned.m8n8.x1.shared.b16 [tile+1024], {%a};", 32, "CUDA_ERROR_ILLEGAL_ADDRESS");
  assertFails(`add.u64 %descriptor, %descriptor, 60; ${WGMMA} ${WAIT}`, 128, "CUDA_ERROR_ILLEGAL_ADDRESS");
  const fragment = `wmma.load.c.sync.aligned.row.m16n16k16.shared.f16 ${SUMS}, [tile], 64;`;
  assertFails(fragment, 32, "CUDA_ERROR_ILLEGAL_ADDRESS");
});

test("ldmatrix ignores the addresses of the lanes that it does not need", () => {
  const address = "setp.lt.u32 %p, %id, 8; selp.u32 %at, %tile, 0xffffff, %p;";
  const results = run(`${address} ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%d0}, [%at];`, 32);
  assert.equal([...new Uint32Array(new Float32Array(results).buffer)], new Array(32).fill(ONES));
});

test("a form runs if and only if sm_90a has it", () => {
  const instructions = listInstructions().filter(({ family }) => family.endsWith("matrix operations"));
  for (const { targets, samples } of instructions.flatMap(({ forms }) => forms)) {
    const [{ ptx, instruction }] = samples();
    const isLater = Number.parseInt(targets[0].slice("sm_".length), 10) > 90;
    assert.is(findUnsupported(checkPtx(ptx).module).length, isLater ? 1 : 0, instruction);
  }
});

test.run();
