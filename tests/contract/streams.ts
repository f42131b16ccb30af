import * as assert from "uvu/assert";
import { CudaEvent, f32, InOut, jitKernel, Out } from "../../packages/api/src/index.ts";
import { BUSY, IOTA, SAXPY } from "./kernels.ts";
import { holds, rejects } from "./support.ts";

/** Enough to keep either backend busy for some tens of milliseconds. */
const ROUNDS = 3_000_000;

export default function streams(contract) {
  contract("a stream runs copies and launches in order", (context) => {
    const saxpy = jitKernel(SAXPY, { context });
    const stream = context.createStream();
    const data = new Float32Array([1, 2]);
    const x = context.upload(data, { stream });
    data.fill(100);
    const y = context.alloc(8).fill(f32(1), { stream });
    for (const a of [1, 2]) saxpy.launch({ grid: 1, block: 2, stream }, [2, a, x, y]);
    const out = y.copyTo(x, { stream }).read(Float32Array, { stream });
    stream.synchronize();
    holds(out, [4, 7]);
    assert.is(stream.query(), "finished");
  });

  contract("polling ends, with arrays copied back", (context) => {
    const stream = context.createStream();
    const rows = [[0], [0]];
    jitKernel(IOTA, { context }).launch({ grid: 2, block: 1, stream }, [Out(rows, "u32"), 5]);
    while (stream.query() === "unfinished");
    assert.equal(rows, [[5], [6]]);
  });

  contract("reading the result of a queued launch waits for it", (context) => {
    const stream = context.createStream();
    const launch = jitKernel(IOTA, { context }).launch({ grid: 1, block: 2, stream }, [Out(new Uint32Array(2)), 5]);
    holds(launch.result, [5, 6]);
  });

  contract("queued work outlives the disposal of all that it uses", (context) => {
    const saxpy = jitKernel(SAXPY, { context });
    const stream = context.createStream();
    const x = context.upload(new Float32Array([1, 2]));
    const y = new Float32Array(2);
    saxpy.launch({ grid: 1, block: 2, stream }, [2, 3, x, InOut(y)]);
    for (const owner of [x, saxpy, stream]) owner.dispose();
    context.synchronize();
    holds(y, [3, 6]);
  });

  contract("one stream waits for another's event", (context) => {
    const [reader, writer] = [context.createStream(), context.createStream()];
    const buffer = context.alloc(8).fill(0);
    const start = writer.record();
    jitKernel(BUSY, { context }).launch({ grid: 1, block: 1, stream: writer }, [buffer, 100_000]);
    const end = context.createEvent().record(writer);
    reader.wait(end);
    const out = buffer.read(new Uint32Array(1), { stream: reader });
    reader.synchronize();
    holds(out, [100_000]);
    assert.is(end.query(), "finished");
    assert.ok(CudaEvent.elapsedMs(start, end) > 0);
    assert.is(CudaEvent.elapsedSeconds(start, end), CudaEvent.elapsedMs(start, end) / 1000);
  });

  contract("an event that was never recorded holds nothing up", async (context) => {
    const never = context.createEvent();
    const stream = context.createStream();
    assert.is(never.query(), "not-started");
    never.synchronize();
    await never.synchronizeAsync();
    stream.wait(never);
    stream.synchronize();
    assert.ok(Number.isNaN(CudaEvent.elapsedMs(never, context.createEvent().record())));
  });

  contract("Async calls keep their order, and settle after the copy back", async (context) => {
    const saxpy = jitKernel(SAXPY, { context });
    const x = context.alloc(4);
    const y = context.alloc(4).fill(0);
    const written = x.writeAsync(new Float32Array([1]));
    const launches = Array.from({ length: 50 }, () => saxpy.launchAsync({ grid: 1, block: 1 }, [1, 2, x, y]));
    holds(await y.readAsync(Float32Array), [100]);
    await Promise.all([written, ...launches, context.synchronizeAsync()]);
    const stream = context.createStream();
    x.fill(f32(5), { stream });
    const done = await saxpy.launchAsync({ grid: 1, block: 1, stream }, [1, 2, x, InOut([1], "f32")]);
    holds(done.result, [11]);
    assert.ok(done.wallTimeMs >= 0);
    await stream.record().synchronizeAsync();
    await stream.synchronizeAsync();
  });

  contract("Async calls reject rather than throw", async (context) => {
    await rejects(
      "INVALID_VALUE",
      /takes 2 arguments/,
      jitKernel(IOTA, { context }).launchAsync({ grid: 1, block: 1 }),
    );
    await rejects("INVALID_VALUE", /only 4/, context.alloc(4).writeAsync(new Uint8Array(5)));
  });

  contract("the event loop runs while a launch does", async (context) => {
    let hasTicked = false;
    const launch = jitKernel(BUSY, { context }).launchAsync({ grid: 1, block: 1 }, [Out(new Uint32Array(2)), ROUNDS]);
    setTimeout(() => {
      hasTicked = true;
    });
    assert.is((await launch).result[0], ROUNDS);
    assert.ok(hasTicked);
  });

  contract("an aborted launch rejects with the reason, and copies nothing back", async (context) => {
    const busy = jitKernel(BUSY, { context });
    const out = new Uint32Array(2);
    const controller = new AbortController();
    const start = () => busy.launchAsync({ grid: 1, block: 1, signal: controller.signal }, [Out(out), ROUNDS]);
    const running = start();
    controller.abort("enough");
    assert.is(await running.catch((reason) => reason), "enough");
    assert.is(await start().catch((reason) => reason), "enough");
    await context.synchronizeAsync();
    holds(out, [0, 0]);
    assert.is(busy.invoke(1, 1, Out(out), 3)[0], 3);
  });
}
