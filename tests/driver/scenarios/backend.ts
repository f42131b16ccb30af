// The CUDA backend against the fake driver. The last test loses the device.

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { CudaException, CudaModuleLoadException, dim3 } from "@ptxkit/backend";
import { CudaDriver, createCudaBackend } from "@ptxkit/driver";
import { checkPtx } from "@ptxkit/parser";
import koffi from "koffi";
import { test } from "uvu";
import * as assert from "uvu/assert";

const library = koffi.load(process.env.PTXKIT_CUDA_LIBRARY);
const fake = {
  fail: library.func("void fake_fail(const char *name, int code)"),
  hold: library.func("void fake_hold(int on)"),
  liveHandles: library.func("int fake_live_handles()"),
  waits: library.func("int fake_waits()"),
  usedBytes: library.func("uint64_t fake_used_bytes()"),
  note: library.func("const char *fake_note()"),
};

const GIB = 2 ** 30;
const parameters = new Uint8Array(new BigUint64Array([0xabcdn, 0xfedcba9876543210n]).buffer);
const request = (more = {}) => ({
  grid: dim3(1),
  block: dim3(1),
  sharedBytes: 0,
  cooperative: false,
  parameters,
  pointers: [],
  ...more,
});
const load = (image, more = {}, on = backend) => on.loadModule({ image, file: "k.ptx", ...more });
const kernel = (name, on = backend) => load(`.entry ${name} vprintf`, {}, on).kernels[0];
const texture = (address, more = {}) => ({
  kind: "texture",
  type: "u16",
  channels: 2,
  address,
  byteLength: 24,
  filter: "linear",
  addressMode: "mirror",
  normalizedCoords: true,
  normalizedRead: false,
  ...more,
});

function loadChecked(name, on = backend) {
  const text = readFileSync(new URL(`../kernels/${name}.ptx`, import.meta.url), "utf8");
  return load(text, { checked: checkPtx(text).module }, on);
}

function contents(address, byteLength) {
  const bytes = new Uint8Array(byteLength);
  backend.read(address, bytes);
  return [...bytes];
}

function thrown(action) {
  try {
    action();
  } catch (error) {
    assert.instance(error, CudaException, error.stack);
    return error;
  }
  assert.unreachable("nothing was thrown");
}

let backend = createCudaBackend();
test.after.each(() => {
  fake.hold(0);
  backend.dispose();
  if (!backend.lost) backend = createCudaBackend();
});

test("devices are described by the driver", () => {
  assert.is(CudaDriver.version, "12.4");
  const { name, arch, totalMemoryBytes, multiprocessorCount, maxBlock } = CudaDriver.devices[1];
  assert.equal([name, arch, totalMemoryBytes, multiprocessorCount], ["Fake 1", "sm_90", 8 * GIB, 7]);
  assert.equal(maxBlock, dim3(1024, 1024, 64));
  assert.is(thrown(() => createCudaBackend({ device: 2 })).code, "CUDA_ERROR_INVALID_DEVICE");
});

test("a failure carries the driver's name, number and text", () => {
  fake.fail("cuStreamCreate", 4242);
  const error = thrown(() => backend.createStream());
  assert.equal([error.code, error.errorCode, error.fatal], ["CUDA_ERROR_FROM_THE_FUTURE", 4242, false]);
  assert.match(error.message, /cuStreamCreate.*4242.*fake text/);
});

test("a failure of the binding is unknown, with its cause", () => {
  const error = thrown(() => backend.write("nowhere", new Uint8Array(1)));
  assert.is(error.code, "CUDA_ERROR_UNKNOWN");
  assert.instance(error.cause, TypeError);
});

test("copies and fills respect views and patterns", () => {
  const { address } = backend.allocate(12);
  for (const pattern of [[7], [1, 2], [1, 2, 3], [1, 2, 3, 4], [1, 2, 3, 4, 5, 6]]) {
    backend.fill(address, new Uint8Array([9, ...pattern]).subarray(1), 12);
    assert.equal(
      contents(address, 12),
      Array(12 / pattern.length)
        .fill(pattern)
        .flat(),
    );
  }
  backend.write(address + 1n, new Uint8Array([0, 8, 9]).subarray(1));
  backend.copy(address + 4n, address, 2);
  assert.equal(contents(address, 7), [1, 8, 9, 4, 1, 8, 1]);
});

test("a large upload locks its array for the copy, and goes on where it cannot", () => {
  const bytes = new Uint8Array(2 ** 26).fill(1, -1);
  const { address } = backend.allocate(bytes.length);
  const handles = fake.liveHandles();
  backend.write(address, bytes);
  assert.equal([fake.note(), fake.liveHandles()], [`locked ${bytes.length}`, handles]);
  fake.fail("cuMemHostRegister_v2", 2);
  backend.write(address, bytes.fill(2, -1));
  assert.equal([contents(address + BigInt(bytes.length - 1), 1), fake.liveHandles()], [[2], handles]);
});

test("a queued write is captured at once, and a queued read lands when it has finished", () => {
  const [stream, { address }] = [backend.createStream(), backend.allocate(2)];
  const into = new Uint8Array(2);
  fake.hold(1);
  backend.write(address, new Uint8Array([5, 6]), stream);
  backend.read(address, into, stream);
  assert.equal([stream.query(), ...into], [false, 0, 0]);
  stream.dispose();
  backend.synchronize();
  assert.equal([...into], [5, 6]);
});

test("memory in flight is not reused, and disposal does not wait", () => {
  const [stream, buffer, module] = [backend.createStream(), backend.allocate(64), load(".entry a")];
  const waits = fake.waits();
  fake.hold(1);
  module.kernels[0].launch(request(), stream);
  for (const resource of [buffer, module, stream]) resource.dispose();
  assert.is.not(backend.allocate(64).address, buffer.address);
  assert.is(fake.waits(), waits);
  backend.synchronize();
  assert.is(backend.allocate(64).address, buffer.address);
  assert.is(thrown(() => module.kernels[0].launch(request())).code, "CUDA_ERROR_INVALID_HANDLE");
});

test("asynchronous waits leave the event loop free", async () => {
  const [stream, event] = [backend.createStream(), backend.createEvent()];
  const waits = fake.waits();
  fake.hold(1);
  const launch = kernel("a").launch(request(), stream);
  event.record(stream);
  let settled = 0;
  const all = [stream, event, backend].map((target) => target.synchronizeAsync().then(() => settled++));
  await sleep(10);
  assert.equal([settled, event.query()], [0, false]);
  fake.hold(0);
  await Promise.all(all);
  assert.equal([launch.wallTimeMs, event.query(), fake.waits()], [1.5, true, waits]);
});

test("a launch passes its shape, parameters and attributes, and opts in to shared memory", () => {
  const shape = { grid: dim3(2, 3, 4), block: dim3(5, 6, 7), sharedBytes: 100_000 };
  const plain = "grid 2 3 4 block 5 6 7 shared 100000 args abcd fedcba9876543210";
  assert.is(kernel("a").launch(request(shape)).wallTimeMs, 1.5);
  assert.is(fake.note(), plain);
  kernel("a").launch(request({ ...shape, cooperative: true, cluster: dim3(2, 1, 4) }));
  assert.is(fake.note(), `${plain} attribute 2: 1 0 0 attribute 4: 2 1 4`);
});

test("deep in a burst a launch is timed only on request", () => {
  const [stream, a] = [backend.createStream(), kernel("a")];
  const launches = Array.from({ length: 50 }, (_, index) => a.launch(request({ timed: index === 49 }), stream));
  stream.synchronize();
  launches.push(a.launch(request(), stream));
  stream.synchronize();
  assert.equal(
    [0, 48, 49, 50].map((index) => String(launches[index].wallTimeMs)),
    ["1.5", "NaN", "1.5", "1.5"],
  );
});

test("a binary's kernels and parameters come from the driver", () => {
  const { kernels, infoLog } = load(new Uint8Array(64).fill(0x7f, 0, 1));
  assert.equal(
    kernels.map(({ name }) => name),
    ["a", "b"],
  );
  assert.equal(kernels[0].parameterLayout, [
    { byteOffset: 0, byteSize: 4 },
    { byteOffset: 8, byteSize: 8 },
  ]);
  assert.equal(Object.values(kernels[0].attributes), [1024, 1, 2, 3, 4, 5, 6]);
  assert.is(infoLog, "level 99, registers 0");
  assert.is(load("", { optimizationLevel: 0, maxRegisters: 32 }).infoLog, "level 0, registers 32");
});

test("a binary that is cut short never reaches the driver", () => {
  const cubin = new Uint8Array(100).fill(0x7f, 0, 1).fill(101, 40, 41);
  const fatbin = Uint8Array.of(0x50, 0xed, 0x55, 0xba, 1, 0, 16, 0, 1, 0, 0, 0, 0, 0, 0, 0);
  for (const binary of [cubin, cubin.subarray(0, 10), fatbin, fatbin.subarray(0, 4)]) {
    assert.match(thrown(() => load(binary)).message, "cut short");
  }
});

test("a long log comes back whole", () => {
  const error = thrown(() => load("errors 30000"));
  assert.instance(error, CudaModuleLoadException);
  assert.equal([error.code, error.errorLog.split("\n").length], ["CUDA_ERROR_INVALID_PTX", 30000]);
  assert.equal([error.diagnostics[6].line, error.diagnostics[6].message], [7, "Bad"]);
});

test("images round-trip, and live as long as they are bound", () => {
  const [from, to] = [backend.allocate(24), backend.allocate(24)];
  backend.fill(from.address, new Uint8Array([1, 2, 3]), 24);
  const image = backend.createImage(texture(from.address, { size: [3, 2] }));
  assert.is(fake.note(), "resource 0 address 2 2 2 filter 1 flags 3");
  image.copyTo(to.address);
  assert.equal(contents(to.address, 24), contents(from.address, 24));

  const module = load("");
  assert.is(thrown(() => module.bindImage("missing", image)).code, "CUDA_ERROR_NOT_FOUND");
  module.bindImage("t", image);
  assert.is(fake.note(), "format 2 x 2 filter 1");
  const handles = fake.liveHandles();
  image.dispose();
  assert.is(fake.liveHandles(), handles);
  module.dispose();
  assert.is(fake.liveHandles(), handles - 3);
  assert.match(thrown(() => load("").bindImage("t", backend.createImage(texture(from.address + 4n)))).message, "align");
});

test("a reference takes the filter of the sampler that it is paired with", () => {
  const { address } = backend.allocate(24);
  const module = loadChecked("samplers");
  module.bindImage("image", backend.createImage(texture(address, { size: [6] })));
  for (const [filter, expected] of Object.entries({ point: "filter 0", linear: "filter 1" })) {
    module.bindImage("bound", backend.createImage(texture(address, { size: [1], type: "f32", filter })));
    module.kernels[0].launch(request({ parameters: new Uint8Array(12) }));
    assert.is(fake.note(), `format 2 x 2 ${expected}`);
  }
  assert.match(thrown(() => module.kernels[1].launch(request())).message, "parameter t of passed needs a texture");
});

test("a 32-bit module's variables lie beside the buffers, and it refuses what it cannot reach", () => {
  const module = loadChecked("old-32");
  const { address } = module.findGlobal("step");
  assert.equal([address >> 32n, contents(address, 4)], [backend.allocate(4).address >> 32n, [3, 0, 0, 0]]);
  const pointers = [{ byteOffset: 0, address: backend.allocate(4 * GIB).address, label: "argument 0" }];
  assert.match(thrown(() => module.kernels[0].launch(request({ pointers }))).message, /argument 0.*32-bit/);
  const plain = createCudaBackend({ device: 1 });
  assert.is(thrown(() => loadChecked("old-32", plain)).code, "CUDA_ERROR_NOT_SUPPORTED");
  plain.dispose();
});

test("printed text reaches the context that launched", () => {
  const texts = [];
  const contexts = ["first", "second"].map((name) => createCudaBackend({ stdout: (text) => texts.push([name, text]) }));
  kernel("prints", contexts[0]).launch(request({ grid: dim3(1) }), contexts[0].createStream());
  kernel("prints", contexts[1]).launch(request({ grid: dim3(2) }));
  assert.equal(texts, [
    ["first", "héllo 1\n"],
    ["second", "héllo 2\n"],
  ]);
  for (const context of contexts) context.dispose();
});

test("running out of memory leaves the context working, and retired memory is used first", () => {
  const stream = backend.createStream();
  const large = [backend.allocate(3 * GIB), backend.allocate(4 * GIB)];
  for (const size of [2 * GIB, 2 ** 50])
    assert.is(thrown(() => backend.allocate(size)).code, "CUDA_ERROR_OUT_OF_MEMORY");
  fake.hold(1);
  kernel("a").launch(request(), stream);
  large[1].dispose();
  assert.is(backend.allocate(2 * GIB).byteLength, 2 * GIB);
});

test("disposing one context leaves the others, and two devices take turns", () => {
  const others = [createCudaBackend(), createCudaBackend({ device: 1 })];
  for (const other of others) other.write(other.allocate(4).address, new Uint8Array(4));
  const { address } = backend.allocate(16 * 2 ** 20);
  for (const other of others) other.dispose();
  assert.is(thrown(() => others[0].allocate(1)).code, "CUDA_ERROR_INVALID_HANDLE");
  backend.fill(address, new Uint8Array([3]), 2);
  assert.equal(contents(address, 2), [3, 3]);
});

test("what is never disposed is freed, down to the primary context", async () => {
  backend.dispose();
  (() => {
    const forgotten = createCudaBackend();
    const stream = forgotten.createStream();
    const { address } = forgotten.allocate(24);
    forgotten.write(address, new Uint8Array(24), stream);
    forgotten.createEvent().record(stream);
    load("", {}, forgotten).bindImage("t", forgotten.createImage(texture(address, { size: [6] })));
    kernel("a", forgotten).launch(request(), stream);
  })();
  for (let tries = 0; fake.liveHandles() > 0 && tries < 100; tries++) {
    gc();
    await sleep(100);
  }
  assert.equal([fake.liveHandles(), fake.usedBytes()], [0, 0]);
});

test("after a fault, later errors name it and disposal is quiet", async () => {
  const [other, stream, buffer] = [createCudaBackend(), backend.createStream(), backend.allocate(4)];
  const faults = kernel("faults");
  fake.hold(1);
  const pending = stream.synchronizeAsync().catch((error) => error);
  const first = thrown(() => faults.launch(request()));
  assert.equal([first.code, first.fatal, backend.lost, other.lost], ["CUDA_ERROR_ILLEGAL_ADDRESS", true, true, true]);
  for (const later of [thrown(() => other.allocate(1)), thrown(createCudaBackend), await pending]) {
    assert.equal([later.code, later.cause], [first.code, first]);
    assert.match(later.message, /earlier fault.*an illegal access/);
  }
  for (const resource of [buffer, stream, other]) resource.dispose();
});

test.run();
