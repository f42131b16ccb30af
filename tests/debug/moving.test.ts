import { test } from "uvu";
import * as assert from "uvu/assert";
import { jitKernel } from "../../packages/api/src/index.ts";
import { lineOf, open, PTX, read, register, runTo } from "./support.ts";

const counting = (n, options = {}) => open("count", { args: [new Uint32Array(64), n], ...options });

function everything(session) {
  const memory = session.variables().map(({ name, space }) => session.readMemory({ variable: name, space }));
  const { steps, next } = session.stop;
  return [steps, next, session.registers(), session.blockState(), session.lastStep(), session.output, memory];
}

test("stepping back restores registers, memory, the heap, the clock and the output", () => {
  for (const [entry, block] of [
    ["chatter", 1],
    ["mirror", 64],
  ]) {
    const session = open(entry, { block });
    const seen = [everything(session)];
    while (session.step().next) seen.push(everything(session));
    while (seen.length > 0) {
      session.stepBack();
      assert.equal(everything(session), seen.pop());
    }
    assert.is(session.stepBack().reason, "start");
  }
});

test("output belongs to the step that printed it", () => {
  const session = open("chatter", { block: 1 });
  assert.equal(
    [...session.trace()].flatMap(({ output }) => output || []),
    ["0\n", "1\n", "2\n"],
  );
  session.stepBack(10);
  assert.is(session.output, "0\n1\n");
});

test("a session computes what a launch does, and leaves the caller's array alone", () => {
  const [launched, debugged] = [new Uint32Array(64), new Uint32Array(64)];
  jitKernel(PTX, { entry: "split", backend: "emulator" }).run(1, 40, launched);
  const session = open("split", { block: 40, args: [debugged] });
  assert.is(session.run().reason, "finished");
  assert.equal(new Uint32Array(session.readMemory({ variable: "arg0" }).buffer), launched);
  assert.equal(debugged, new Uint32Array(64));
});

test("a function makes buffers and sets variables for every pass", () => {
  const args = (context, module) => {
    module.getGlobal("total").write(Uint32Array.of(7));
    return [context.alloc(4)];
  };
  const session = open("mirror", { block: 64, args });
  session.run();
  assert.equal(read(session, "total", "u32", 1), [String(7 + (63 * 64) / 2)]);
  session.seek(0);
  assert.equal(read(session, "total", "u32", 1), ["7"]);
});

test("breakpoints by line, source line and label, with conditions", () => {
  const session = open("mirror", { grid: [2, 2], block: [32, 2] });
  // Line 6 has no code, and stands for the next that has.
  const { id, lines } = session.addBreakpoint({
    sourceLine: 6,
    sourceFile: "sum.cu",
    block: [0, 1],
    thread: { x: 3, y: 1 },
  });
  assert.equal(lines, [lineOf("mad.lo.s32 %slot")]);
  const { reason, breakpoint, next } = session.run();
  assert.equal([reason, breakpoint, next.block, next.warp], ["breakpoint", id, { x: 0, y: 1, z: 0 }, 1]);
  assert.is(session.run().reason, "finished");

  const split = open("split");
  split.addBreakpoint({ label: "ODD", thread: 2 });
  assert.is(split.run().reason, "finished");
  split.addBreakpoint({ line: lineOf("ODD:"), thread: 3 });
  assert.is(split.runBack().next.line, lineOf("add.s32 %value"));
});

test("a long run stops exactly at its breakpoint or its budget, with the history before it", () => {
  const session = counting(20_000, { grid: 2 });
  assert.equal([session.run({ budget: 12_345 }).reason, session.stop.steps], ["budget", 12_345]);
  session.addBreakpoint({ label: "DONE", block: 1 });
  assert.is(session.resume().steps, 2 * 60_002 + 5);
  assert.is(session.lastStep().text, "@%more bra LOOP");
  assert.equal([session.history().length, session.history(1)[0].index], [4096, session.stop.steps - 1]);
  session.addBreakpoint({ label: "DONE", block: 0 });
  assert.is(session.runBack().steps, 60_002);
  assert.is(session.runBack().reason, "start");
  assert.is(session.seek(1e9).steps, 2 * 60_007);
  assert.is(session.lastStep().text, "ret");
});

test("watches say who touched what, forwards and backwards", () => {
  const session = open("mirror", { block: 64 });
  const range = { variable: "tile", byteOffset: 4 * 40 + 1, byteLength: 1 };
  const [write, reading] = [session.addWatch(range), session.addWatch({ ...range, on: "read" })];
  const describe = ({ watch }) => [watch.id, session.lastStep().warp, watch.access.lanes];
  assert.equal(describe(session.run()), [write.id, 1, 1 << 8]);
  assert.equal(describe(session.run()), [reading.id, 0, 1 << 23]);
  assert.is(session.run().reason, "finished");
  session.remove(reading.id);
  assert.equal(describe(session.runBack()), [write.id, 1, 1 << 8]);
});

test("a watch far into a run stops exactly, also after accesses that fail its condition", () => {
  const session = counting(3000, { grid: 3 });
  session.addWatch({ variable: "arg0", byteOffset: 8, byteLength: 4, block: 2 });
  const { steps, watch } = session.run();
  assert.equal([steps, watch.access.lanes], [3 * 9007 - 1, 0b100]);
});

test("a step follows its warp through a barrier, and back", () => {
  const session = open("mirror", { block: 64 });
  runTo(session, "bar.sync 0");
  const { next } = session.run({ until: "instruction" });
  assert.equal([next.warp, next.line, next.index], [0, lineOf("mad.lo.s32 %slot"), 10]);
  assert.is(session.run({ until: "source-line" }).next.source.line, 8);
  assert.is(session.runBack({ until: "source-line" }).next.line, lineOf("ld.const"));
  session.stepBack(2);
  assert.is(session.runBack({ until: "instruction" }).steps, 4);
  runTo(session, "red.global");
  session.step();
  assert.is(session.run({ until: "instruction" }).next.warp, 1);
});

test("over and out of calls", () => {
  const session = open("recurse", { block: 1 });
  assert.is(session.run({ until: "over" }).next.function, "recurse");
  assert.is(register(session, "%answer").values[0], "6");
  assert.is(session.runBack({ until: "over" }).steps, 0);
  runTo(session, "call (%result)");
  session.step();
  assert.is(session.callStack().length, 3);
  session.run({ until: "out" });
  assert.equal([session.callStack().length, register(session, "%result").values[0]], [2, "2"]);
});

test("a fault stops at its instruction with the state intact", () => {
  const session = open("count", { block: 64, args: [new Uint32Array(40), 5000] });
  const { reason, error, next, diagnostics } = session.run();
  assert.equal([reason, error.code, next.warp], ["fault", "CUDA_ERROR_ILLEGAL_ADDRESS", 1]);
  assert.equal([next.line, diagnostics[0].thread.x], [lineOf("st.global.u32 [%address], %count"), 40]);
  assert.is(register(session, "%address").pointers[8], "arg0+160");
  assert.equal(read(session, "arg0", "u32", 33).slice(31), ["5000", "0"]);
  assert.is(session.step().reason, "fault");
  assert.equal([session.stepBack().reason, session.stop.next], ["step", next]);
});

test("a deadlock and an endless loop are faults that can be looked at", () => {
  const stuck = open("deadlock", { block: 64, args: [] });
  assert.match(stuck.run().error.message, "deadlock");
  assert.equal(
    stuck.blockState().warps.map(({ barrier }) => barrier),
    [0, 1],
  );
  const endless = counting(1e9, { maxSteps: 30_002 });
  assert.is(endless.run().error.code, "CUDA_ERROR_LAUNCH_TIMEOUT");
  assert.is(register(endless, "%count").values[0], "10000");
});

test("a finding stops just after its instruction, however long the run, and stepping back forgets it", () => {
  const session = open("clash", { grid: 2, block: 1, args: [new Uint32Array(1), 3000], checks: "race" });
  const { reason, steps, diagnostics } = session.run();
  assert.equal([reason, steps, diagnostics.map(({ kind }) => kind)], ["finding", 2 * 9005 - 1, ["race"]]);
  assert.is(session.lastStep().line, diagnostics[0].line);
  session.stepBack();
  assert.equal(session.findings, []);
  session.seek(1e9);
  assert.equal([session.runBack().reason, session.stop.steps], ["finding", steps]);
});

test("with a seed, stepping and running take the same order", () => {
  const orders = new Set();
  for (const seed of [1, 2, 3]) {
    const [stepped, skipped] = [0, 1].map(() => counting(700, { grid: 3, block: 64, seed }));
    while (stepped.step(100).next);
    skipped.run();
    assert.equal(skipped.history(), stepped.history());
    orders.add(JSON.stringify(stepped.history()));
  }
  assert.ok(orders.size > 1);
});

test("a trace is filtered by block, warp and line", () => {
  const session = open("mirror", { grid: 3, block: 64 });
  const steps = [...session.trace({ block: 1, warp: 1, sourceLines: [3, [7, 7]] })];
  assert.equal(
    steps.map(({ block, warp, source }) => [block.x, warp, source.line].join()),
    ["1,1,3", "1,1,3", "1,1,7", "1,1,7", "1,1,7"],
  );
  assert.is(session.stop.reason, "finished");
});

test.run();
