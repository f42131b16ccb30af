import { test } from "uvu";
import * as assert from "uvu/assert";
import { costOfAccess, debugKernel, formatMemory } from "../../packages/api/src/debug/index.ts";
import { ALL, EVEN, lineOf, ODD, open, PTX, read, register, runTo } from "./support.ts";

const pathsOf = (session, warp = 0) => session.blockState().warps[warp].paths.map((p) => [p.mask, p.state, p.line]);

test("lanes split at a branch, wait for each other, and rejoin", () => {
  const session = open("split");
  const { next } = runTo(session, "@%odd bra ODD");
  assert.equal([next.mask, next.active, next.text], [ALL, ODD, "@%odd bra ODD"]);
  session.step();
  assert.equal(pathsOf(session), [
    [EVEN, "running", lineOf("cvt.rn.f32")],
    [ODD, "waiting", lineOf("add.s32 %value")],
  ]);
  session.run();
  const masks = session.history().map(({ mask }) => mask);
  assert.equal(masks, [ALL, ALL, ALL, ALL, EVEN, EVEN, EVEN, EVEN, ODD, ALL, ALL, ALL, ALL, ALL]);
  assert.equal(read(session, "out", "s32", 4), ["0", "101", "-1", "103"]);
});

test("registers show in the type that the kernel uses them as, and in hex", () => {
  const session = open("split");
  runTo(session, "st.global.s32");
  const half = register(session, "%half");
  assert.equal(
    [half.declaredType, half.type, half.values[6], half.hex[6], half.unset],
    ["b32", "f32", "3", "0x40400000", ODD],
  );
  assert.equal(register(session, "%value").values.slice(2, 4), ["-1", "103"]);
  assert.equal(register(session, "%odd").values.slice(0, 2), ["0", "1"]);
  assert.is(register(session, "%address").pointers[3], "arg0+12");
});

test("the last step says what it changed", () => {
  const session = open("split");
  assert.is(session.lastStep(), undefined);
  runTo(session, "st.global.s32");
  const [change] = session.lastStep().registers;
  // Lane 0 was written, but negating 0 changes nothing.
  assert.equal([change.name, change.written, change.changed], ["%value", EVEN, EVEN - 1]);
  assert.equal([change.previousValues[4], change.values[4]], ["2", "-2"]);
  session.step();
  const { registers, accesses } = session.lastStep();
  const [{ kind, space, size, type, places, before, after }] = accesses;
  assert.equal([registers, kind, space, size, type, places[1]], [[], "write", "global", 4, "s32", "arg0+4"]);
  assert.equal([formatMemory(before, type)[1], formatMemory(after, type)[1]], ["0", "101"]);
});

test("an access has the cost that the profiler counts", () => {
  const profile = ["sm_10", "sm_13", "sm_20", "sm_90"];
  const session = open("mirror", { block: 64, profile });
  const accesses = [...session.trace()].flatMap((step) => step.accesses);
  for (const { arch, totals } of session.profiles()) {
    const costs = accesses.map((access) => costOfAccess(access, arch));
    assert.is(costs.flatMap(({ transactions }) => transactions).length, totals.globalTransactions);
    assert.is(costs.flatMap(({ passes }) => passes).length, totals.sharedPasses);
  }
  const reversed = accesses.find(({ space, kind }) => space === "shared" && kind === "read");
  assert.equal(costOfAccess(reversed, "sm_10").banks.slice(0, 2), [15, 14]);
  const atomic = accesses.at(-1);
  assert.equal(costOfAccess(atomic, "sm_90").transactions, [
    { address: atomic.addresses[0], byteLength: 32, lanes: ALL, bytesUsed: 4 },
  ]);
});

test("a warp waits at a barrier, and every space can be read", () => {
  const session = open("mirror", { block: 64 });
  runTo(session, "st.shared.u32", { warp: 1 });
  assert.equal(session.blockState().barriers, [{ id: 0, arrivedWarps: 1, expectedWarps: 2 }]);
  assert.equal(pathsOf(session), [[ALL, "barrier", lineOf("bar.sync 0")]]);
  assert.is(register(session, "%thread", { warp: 0 }).values[5], "5");
  assert.is(register(session, "%thread").values[5], "37");
  assert.equal(read(session, "tile", "b32", 33).slice(31), ["31", "0xcdcdcdcd"]);
  assert.equal(read(session, "weights", "f32", 2), ["0.5", "0.25"]);
  assert.equal(read(session, "total", "u32", 1), ["100"]);
  const pointer = formatMemory(session.readMemory({ variable: "out", space: "param" }), "u64");
  assert.equal(pointer, [String(session.variables().find(({ name }) => name === "arg0").address)]);
});

test("lanes wait at a collective, which has written nothing until the others come", () => {
  const session = open("meet", { args: [] });
  session.step(4);
  assert.equal(session.lastStep().registers, []);
  assert.equal(
    pathsOf(session).map(([mask, state]) => [mask, state]),
    [
      [0xffff, "running"],
      [0xffff_0000, "meeting"],
    ],
  );
  session.step();
  const [{ written, values }] = session.lastStep().registers;
  assert.equal([written, values[0], values[16]], [ALL, "16", "0"]);
});

test("each call of a recursion has its own registers and local variables", () => {
  const session = open("recurse", { block: 1 });
  session.addBreakpoint({ label: "BASE" });
  for (let hit = 0; hit < 3; hit++) session.run();
  assert.equal(
    session.callStack().map((call) => [call.function, call.line]),
    [
      ["factorial", lineOf("@%last ret")],
      ["factorial", lineOf("call (%result)")],
      ["factorial", lineOf("call (%result)")],
      ["recurse", lineOf("call (%answer)")],
    ],
  );
  assert.equal(
    [0, 1, 2].map((frame) => register(session, "%n", {}, frame).values[0]),
    ["1", "2", "3"],
  );
  assert.equal(read(session, "saved", "u32", 1), ["1"]);
});

test("the parameters of calls show as registers, and only in the lanes that made the call", () => {
  const ptx = `.version 7.0 .target sm_70
    .func (.param .u32 result) next(.param .u32 given) { .reg .u32 %r;
      ld.param.u32 %r, [given]; add.u32 %r, %r, 1; st.param.u32 [result], %r; ret; }
    .entry k() { .reg .u32 %t; .reg .pred %p; .param .u32 a; .param .u32 b;
      mov.u32 %t, %tid.x; setp.lt.u32 %p, %t, 4; st.param.u32 [a], %t; @%p call (b), next, (a); ret; }`;
  const session = debugKernel(ptx, { grid: 1, block: 32 });
  session.step(7);
  const [{ name, values }] = session.lastStep().registers;
  assert.equal([name, values[3]], ["result", "4"]);
  assert.equal([register(session, "given").values[3], register(session, "given").unset], ["3", 0xffff_fff0]);
  assert.is(register(session, "a", {}, 1).values[9], "9");
});

test("32-bit PTX, with registers outside its kernel", () => {
  const ptx = `.version 1.4 .target sm_10 .reg .u32 %kept; .reg .pred %low;
    .entry old(.param .u32 out) { .reg .u32 %at; .reg .u16 %t;
      mov.u16 %t, %tid.x; cvt.u32.u16 %kept, %t; setp.lt.u32 %low, %kept, 2; ld.param.u32 %at, [out];
      @%low st.global.u32 [%at+4], %kept; exit; }`;
  const session = debugKernel(ptx, { grid: 1, block: 4, args: [new Uint32Array(2)], profile: true });
  const steps = [...session.trace()];
  assert.equal(steps[1].registers[0].values.slice(0, 4), ["0", "1", "2", "3"]);
  assert.is(steps[4].active, 0b11);
  assert.equal(
    steps[4].accesses.map(({ places }) => places[1]),
    ["arg0+4"],
  );
  assert.equal(read(session, "arg0", "u32", 2), ["0", "1"]);
  const { activeLanes, localAccesses } = session.profiles()[0].totals;
  assert.equal([activeLanes, localAccesses], [22, 0]);
});

test("all that a session gives can be posted to another thread", () => {
  const session = open("mirror", { block: 64, profile: true });
  const watch = session.addWatch({ variable: "tile" });
  const stop = session.run();
  const views = [watch, stop, session.lastStep(), session.registers(), session.blockState(), session.variables()];
  const all = [...views, session.callStack(), session.history(), session.profiles(), session.instructions()];
  assert.equal(structuredClone(all), all);
});

test("wrong requests are refused with their cause", () => {
  const session = open("split", { grid: 2 });
  assert.throws(() => session.addBreakpoint({ line: 2 }), /line 2 is in no function/);
  assert.throws(() => session.addBreakpoint({ label: "LOOP" }), /no instruction with the label "LOOP"/);
  assert.throws(() => session.addBreakpoint({ sourceLine: 3 }), /-lineinfo/);
  assert.throws(() => session.addBreakpoint({ label: "ODD", thread: 32 }), /thread must be .* from 0 to 31/);
  assert.throws(() => session.registers({ block: 1 }), /has not started/);
  assert.throws(() => session.readMemory({ variable: "__proto__" }), /no buffer or variable is named "__proto__"/);
  assert.throws(() => session.readMemory({ variable: "arg0", byteOffset: 256, byteLength: 4 }), /has 256 bytes/);
  assert.throws(() => session.readMemory({ address: 16 }), /global memory has no 4 bytes at 0x10/);
  assert.throws(() => debugKernel(PTX, { entry: "meet", grid: 1, block: 1, stream: 1 }), /unknown option "stream"/);
  session.dispose();
  session.dispose();
  assert.throws(() => session.step(), /disposed/);
});

test("a kernel without instructions has finished at once", () => {
  const session = debugKernel(".version 7.0 .target sm_70 .entry idle() {}", { grid: 2, block: 1 });
  assert.equal([session.stop.reason, session.step().steps, session.registers()], ["finished", 0, []]);
});

test.run();
