// What only the emulator promises of streams and Async calls, or what would cost a GPU its contexts.

import { suite } from "uvu";
import * as assert from "uvu/assert";
import { createContext, jitKernel, Out } from "../../packages/api/src/index.ts";
import { BUSY, entry, HEADER, IOTA } from "../contract/kernels.ts";
import { holds, refuses, rejects } from "../contract/support.ts";

const test = suite("streams on the emulator");
const ONE = { grid: 1, block: 1 };

test.before.each((state) => {
  state.context = createContext({ backend: "emulator" });
  state.iota = jitKernel(IOTA, { context: state.context });
});
test.after.each(({ context }) => context.dispose());

test("a forgotten synchronise shows", ({ context, iota }) => {
  const stream = context.createStream();
  const out = new Uint32Array(1);
  iota.launch({ ...ONE, stream }, [Out(out), 7]);
  holds(out, [0]);
  stream.synchronize();
  holds(out, [7]);
});

test("a fault on a stream is thrown by the wait and by the result, and copies nothing back", ({ context, iota }) => {
  const stream = context.createStream();
  const rows = [[1]];
  const overrun = iota.launch({ grid: 1, block: 2, stream }, [Out(rows, "u32"), 7]);
  assert.ok(refuses("ILLEGAL_ADDRESS", /argument 0 \(out\)/, () => stream.synchronize()).fatal);
  refuses("ILLEGAL_ADDRESS", null, () => overrun.result);
  assert.equal([rows, context.lost], [[[1]], false]);
  holds(iota.launch({ ...ONE, stream }, [Out(new Uint32Array(1)), 7]).result, [7]);
});

test("a fault that the context reported is not lost to the result", ({ context, iota }) => {
  const rows = [[1]];
  const overrun = iota.launch({ grid: 1, block: 2, stream: context.createStream() }, [Out(rows, "u32"), 7]);
  refuses("ILLEGAL_ADDRESS", null, () => context.synchronize());
  context.synchronize();
  refuses("ILLEGAL_ADDRESS", null, () => overrun.result);
  assert.equal(rows, [[1]]);
});

test("whatever waits for faulty work throws", async ({ context, iota }) => {
  const waits = [
    (stream) => stream.record().synchronize(),
    (stream) => stream.record().synchronizeAsync(),
    () => context.synchronizeAsync(),
    () => context.alloc(4).readAsync(),
    () => context.alloc(4).read(),
  ];
  for (const wait of waits) {
    const stream = context.createStream();
    const overrun = iota.launch({ grid: 1, block: 2, stream }, [Out([1], "u32"), 7]);
    await rejects("ILLEGAL_ADDRESS", null, (async () => wait(stream))());
    refuses("ILLEGAL_ADDRESS", null, () => overrun.result);
  }
});

test("of many launches in flight, only the one that faults rejects", async ({ context, iota }) => {
  for (const stream of [undefined, context.createStream()]) {
    const launches = [1, 1, 2, 1].map((block) =>
      iota.launchAsync({ grid: 1, block, stream }, [Out(new Uint32Array(1)), 7]),
    );
    const outcomes = await Promise.allSettled(launches);
    holds(
      outcomes.map(({ value, reason }) => value?.result[0] ?? reason.code),
      [7, 7, "CUDA_ERROR_ILLEGAL_ADDRESS", 7],
    );
  }
});

test("an Async launch keeps its fault when a blocking call runs it", async ({ context, iota }) => {
  const out = new Uint32Array(1);
  const overrun = iota.launchAsync({ grid: 1, block: 2 }, [Out(out), 7]);
  context.synchronize();
  await rejects("ILLEGAL_ADDRESS", null, overrun);
  holds(out, [0]);
});

test("progress rises to the number of blocks", async ({ context }) => {
  const reports = [];
  const onProgress = (done, blocks) => reports.push([done, blocks]);
  await jitKernel(BUSY, { context }).launchAsync({ grid: 40, block: 1, onProgress }, [context.alloc(8), 20_000]);
  assert.equal(reports.at(-1), [40, 40]);
  assert.ok(reports.length > 1 && reports.every(([done], index) => done >= (reports[index - 1]?.[0] ?? 0)));
});

test("a signal stops an endless loop", async ({ context, iota }) => {
  const endless = jitKernel(HEADER + entry("spin", "", "\nagain:\n  bra again;"), { context });
  const controller = new AbortController();
  setTimeout(() => controller.abort(), 10);
  const reason = await endless.launchAsync({ ...ONE, signal: controller.signal }).catch((error) => error);
  assert.is(reason.name, "AbortError");
  holds(iota.invoke(1, 1, Out(new Uint32Array(1)), 7), [7]);
});

test("disposing the context settles what is in flight", async ({ context }) => {
  const launch = jitKernel(BUSY, { context }).launchAsync(ONE, [Out(new Uint32Array(2)), 1e8]);
  context.dispose();
  await rejects("CONTEXT_IS_DESTROYED", null, launch);
});

test.run();
