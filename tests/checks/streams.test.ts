import { type ContextOptions, createContext, In, u32 } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { failure, kernel } from "../emulator/support.ts";

function setUp(options: ContextOptions = {}) {
  const context = createContext({ backend: "emulator", checks: "all", ...options });
  const load = (body: string) => context.loadModule(kernel(body)).getFunction("k");
  const [a, b] = [context.createStream(), context.createStream()];
  return {
    context,
    a,
    b,
    onA: { grid: 1, block: 32, stream: a },
    onB: { grid: 1, block: 32, stream: b },
    buffer: context.upload(new Uint32Array(64)),
    write: load("st.global.u32 [%mine], %t;"),
    read: load("ld.global.u32 %r0, [%mine];"),
    count: load("red.global.add.u32 [%out], 1;"),
  };
}

test("two streams that nothing orders race, whichever is waited for first", () => {
  for (const readsFirst of [false, true]) {
    const { context, b, onA, onB, buffer, write, read } = setUp();
    write.launch(onA, [buffer]);
    read.launch(onB, [buffer.view(64)]);
    if (readsFirst) b.synchronize();
    const { code, diagnostics } = failure(() => context.synchronize());
    assert.is(code, "CUDA_ERROR_CHECK_FAILED");
    assert.equal(
      diagnostics.map(({ kind }) => kind),
      ["race"],
    );
    assert.match(diagnostics[0].message, /race between streams at offset 64 of argument 0/);
  }
});

test("an event, a wait by the host and a call without a stream each order two streams", async () => {
  const orderings: ((parts: ReturnType<typeof setUp>) => unknown)[] = [
    ({ a }) => a.synchronize(),
    ({ a }) => a.synchronizeAsync(),
    ({ context }) => context.synchronize(),
    ({ context }) => context.synchronizeAsync(),
    ({ buffer }) => buffer.read(),
    ({ a }) => {
      while (a.query() !== "finished");
    },
    ({ context, a, b }) => {
      const [first, second, between] = [context.createEvent(), context.createEvent(), context.createStream()];
      first.record(a);
      between.wait(first);
      second.record(between);
      b.wait(second);
    },
    ({ context, a }) => {
      const event = context.createEvent();
      event.record(a);
      event.synchronize();
    },
  ];
  for (const order of orderings) {
    const parts = setUp();
    const { context, onA, onB, buffer, write, read } = parts;
    write.launch(onA, [buffer]);
    await order(parts);
    const result = read.launch(onB, [buffer]);
    context.synchronize();
    assert.equal(result.diagnostics, []);
    context.dispose();
  }
});

test("an event that is recorded too early orders nothing", () => {
  const { context, a, b, onA, onB, buffer, write, read } = setUp();
  const event = context.createEvent();
  event.record(a);
  write.launch(onA, [buffer]);
  b.wait(event);
  read.launch(onB, [buffer]);
  assert.match(failure(() => context.synchronize()).message, "race between streams");
});

test("separate halves, reads, atomics and temporary arrays do not race", async () => {
  const { context, onA, onB, buffer, write, read, count } = setUp();
  write.launch(onA, [buffer]);
  write.launch(onB, [buffer.view(128)]);
  context.synchronize();
  for (const config of [onA, onB]) read.launch(config, [buffer]);
  context.synchronize();
  for (const config of [onA, onB]) count.launch(config, [buffer]);
  for (const config of [onA, onB, onA, onB]) write.launch(config, [In(new Uint32Array(32))]);
  await Promise.all([1, 2, 3].map(() => write.launchAsync({ grid: 1, block: 32 }, [buffer.view(128)])));
  assert.is((await buffer.readAsync(Uint32Array))[0], 64);
});

test("copies and fills race with kernels and with each other", () => {
  const { context, a, b, onA, buffer, write } = setUp();
  write.launch(onA, [buffer]);
  buffer.read(Uint32Array, { stream: b });
  assert.match(failure(() => context.synchronize()).message, /read by a copy or fill\n.* write by kernel k at line 8/);
  buffer.fill(u32(1), { stream: a });
  buffer.write(new Uint32Array(1), { stream: b });
  assert.match(failure(() => context.synchronize()).message, "race between streams at offset 0");
});

test("a launch collects its race with a later copy", () => {
  const { context, b, onA, buffer, write } = setUp({ findings: "collect" });
  const result = write.launch(onA, [buffer]);
  buffer.read(Uint32Array, { stream: b });
  context.synchronize();
  assert.is(result.diagnostics.length, 1);
});

test.run();
