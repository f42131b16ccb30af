import { test } from "uvu";
import * as assert from "uvu/assert";
import { createContext, jitKernel } from "../../packages/api/src/index.ts";
import { lineOf, open, PTX } from "../debug/support.ts";

const profileOf = (entry, config = {}, options = {}) =>
  jitKernel(PTX, { entry, backend: "emulator", ...options }).launch({ grid: 1, block: 32, profile: true, ...config }, [
    new Uint32Array(64),
  ]).profile;

function totalsOf(body, declarations = "") {
  const ptx = `.version 8.0 .target sm_90 .address_size 64 ${declarations}
    .entry k(.param .u64 out) { .reg .b32 %r<4>; .reg .b64 %a<3>; .reg .pred %p;
    mov.u32 %r0, %tid.x; setp.lt.u32 %p, %r0, 8; ${body} }`;
  const kernel = jitKernel(ptx, { backend: "emulator" });
  return kernel.launch({ grid: 1, block: 32, profile: true }, [new Uint32Array(32)]).profile.totals;
}

test("instructions, lanes and divergence, by line and in total", () => {
  const { totals, lines } = profileOf("split", { grid: 3, block: 33 });
  const at = (text) => lines.find(({ line }) => line === lineOf(text));
  // A full warp runs 14 instructions; the one-lane warp skips the odd path's one.
  assert.equal([totals.instructions, totals.branches, totals.divergentBranches], [3 * 27, 3 * 4, 3]);
  assert.equal([at("@%odd bra").activeLanes, at("@%odd bra").divergentBranches], [3 * 33, 3]);
  assert.equal([at("add.s32 %value").instructions, at("add.s32 %value").activeLanes], [3, 3 * 16]);
  assert.equal([at("neg.s32").threadInstructions, at("neg.s32").activeLanes], [3 * 33, 3 * 17]);
  for (const [name, total] of Object.entries(totals)) {
    assert.is(
      lines.reduce((sum, line) => sum + line[name], 0),
      total,
    );
  }
});

test("source lines, and each kind of access", () => {
  const { totals, sourceLines } = profileOf("mirror", { block: 64 });
  const rows = sourceLines.map(({ file, line, instructions }) => `${file}:${line} ${instructions}`);
  assert.equal(
    rows,
    ["3 4", "4 4", "5 2", "7 6", "8 4"].map((row) => `lessons/sum.cu:${row}`),
  );
  const { sharedAccesses, constantAccesses, globalAccesses, atomics, barriers } = totals;
  assert.equal([sharedAccesses, constantAccesses, globalAccesses, atomics, barriers], [4, 2, 2, 2, 2]);
});

test("a guarded return, a jump table and an indirect call can diverge; a guarded barrier is no branch", () => {
  assert.is(totalsOf("@%p ret;").divergentBranches, 1);
  assert.is(totalsOf("@%p bar.warp.sync 255;").branches, 0);
  const jump = (index) => `T: .branchtargets A, B; selp.u32 %r1, ${index}, 0, %p; brx.idx %r1, T; A: ret; B: ret;`;
  assert.equal(
    [0, 1].map((index) => totalsOf(jump(index)).divergentBranches),
    [0, 1],
  );
  const call = "P: .callprototype _ (); mov.u64 %a0, f; mov.u64 %a1, g; selp.u64 %a0, %a0, %a1, %p; call %a0, P;";
  assert.is(totalsOf(call, ".func f() { ret; } .func g() { ret; }").divergentBranches, 1);
});

test("a generic access counts in each space that it reaches", () => {
  const body = "ld.param.u64 %a0, [out]; cvta.shared.u64 %a1, s; selp.u64 %a0, %a0, %a1, %p; ld.u32 %r1, [%a0];";
  const { globalAccesses, globalTransactions, sharedAccesses, sharedPasses } = totalsOf(body, ".shared .u32 s;");
  assert.equal([globalAccesses, globalTransactions, sharedAccesses, sharedPasses], [1, 1, 1, 1]);
});

test("a copy that goes lane by lane counts as one access of each space", () => {
  const body = `ld.param.u64 %a0, [out]; mad.wide.u32 %a0, %r0, 4, %a0; mov.u32 %r1, s; mad.lo.u32 %r1, %r0, 8, %r1;
    cp.async.ca.shared.global [%r1], [%a0], 4, 3; cp.async.wait_all;`;
  const totals = totalsOf(body, ".shared .u32 s[64];");
  assert.equal([totals.globalAccesses, totals.globalTransactions, totals.globalBytesWasted], [1, 4, 32]);
  assert.equal([totals.sharedAccesses, totals.bankConflicts], [1, 1]);
});

test("a bulk copy costs the sectors of its range", () => {
  const body = `setp.eq.u32 %p, %r0, 0; ld.param.u64 %a0, [out];
    @%p cp.async.bulk.global.shared::cta.bulk_group [%a0+16], [s], 96;`;
  const totals = totalsOf(body, ".shared .align 16 .b8 s[96];");
  assert.equal([totals.globalTransactions, totals.globalBytesUsed, totals.sharedPasses], [4, 96, 1]);
});

test("the model is the module's unless others are named, and decides the occupancy", () => {
  assert.is(profileOf("split").arch, "sm_90");
  assert.is(profileOf("split", {}, { target: "sm_75" }).arch, "sm_75");
  const { occupancy } = profileOf("mirror", { block: 64, sharedBytes: 5000, profile: ["sm_10"] });
  // 5,256 bytes round up to 5,632, which 16 KiB hold twice.
  assert.equal([occupancy.blocksPerMultiprocessor, occupancy.limitedBy, occupancy.occupancy], [2, "shared", 4 / 24]);
  assert.is(profileOf("split", { profile: false }), undefined);
  assert.throws(() => profileOf("split", { profile: ["sm_9"] }), /"sm_9" is not a known architecture/);
  assert.throws(() => profileOf("split", { profile: [] }), /name device models/);
});

test("a launch on a stream and a stepped one count the same", () => {
  const context = createContext({ backend: "emulator" });
  const queued = profileOf(
    "mirror",
    { grid: 3, block: 64, stream: context.createStream() },
    { context, backend: undefined },
  );
  const session = open("mirror", { grid: 3, block: 64, profile: true });
  assert.is(session.run().steps, queued.totals.instructions);
  assert.equal(session.profiles(), [queued]);
});

test.run();
