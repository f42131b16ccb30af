// What only a real driver can show. The last test loses the device.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { CudaDriver, createContext, InOut, type JittedModule, Out } from "@ptxkit/api";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { hasProgram, here, scratch } from "./fake.ts";

const SOURCE = `
#include <cooperative_groups.h>
#include <cstdio>
namespace cg = cooperative_groups;
struct __align__(16) Pair { char tag; double value; };
extern "C" __global__ void mixed(char c, Pair pair, double* out) { *out = c + pair.tag + pair.value; }
extern "C" __global__ void say(int n) { printf("n = %d\\n", n); }
extern "C" __global__ void count(unsigned* totals) {
  atomicAdd(totals, 1);
  cg::this_grid().sync();
  atomicMax(totals + 1, gridDim.x * blockDim.x - *(volatile unsigned*)totals);
}
extern "C" __global__ void rest(long long cycles) { for (long long start = clock64(); clock64() - start < cycles;); }
`;

function defineTests() {
  let printed = "";
  function stdout(text) {
    printed += text;
  }
  const context = createContext({ backend: "cuda", stdout });
  const load = (name) => context.loadModule(readFileSync(here(`kernels/${name}.ptx`)));
  function takePrinted() {
    const text = printed;
    printed = "";
    return text;
  }

  test("a 32-bit module reaches variables, functions, textures and pointers in data", () => {
    const pointee = context.upload(Uint32Array.of(40));
    const module = load("addresses-32");
    module.bindTexture("image", context.createTexture({ buffer: Uint32Array.of(50, 51) }));
    const links = Uint32Array.of(Number(BigInt.asUintN(32, pointee.address)));
    const out = module.getFunction().invoke(1, 1, Out(new Uint32Array(9)), links);
    assert.equal([...out], [13, 12, 21, 98, 20, 10, 30, 40, 51]);
    assert.equal([...module.getGlobal("counter").read(Uint32Array)], [5]);
    assert.equal(
      [
        ...load("old-32")
          .getFunction()
          .invoke(1, 1, InOut(new Uint32Array(2))),
      ],
      [0, 3],
    );
  });

  test("a 32-bit module prints", () => {
    load("system-calls-32").getFunction("print").run(1, 1);
    assert.is(takePrinted(), "-1% word 2.50 -7 4294967296 const !\n");
  });

  test("a 32-bit module allocates", () => {
    const sums = load("system-calls-32")
      .getFunction("churn")
      .invoke(4, 256, Out(new Uint32Array(1024)));
    assert.equal(
      sums,
      sums.map((_, id) => 100 * id),
    );
  });

  test("samplers come from the module or from the host", () => {
    const module = load("samplers");
    module.bindTexture("image", context.createTexture({ buffer: Float32Array.of(10, 20, 30, 40), size: [4] }));
    const read = (at) => [...module.getFunction("k").invoke(1, 1, Out(new Float32Array(2)), at)];
    module.bindSampler("bound", context.createSampler());
    assert.equal(
      [read(1.25), read(9)],
      [
        [17.5, 20],
        [0, 40],
      ],
    );
    module.bindSampler("bound", context.createSampler({ filter: "linear", address: "wrap", normalizedCoords: true }));
    assert.is(read(1.25)[1], 15);
  });

  test("textures and samplers are passed as arguments", () => {
    const texture = (...texels) => context.createTexture({ buffer: Float32Array.from(texels), size: [texels.length] });
    const passed = load("samplers").getFunction("passed");
    const out = passed.invoke(1, 1, Out(new Float32Array(4)), texture(1, 2, 3), context.createSampler(), texture(4, 8));
    assert.equal([...out], [2, 7, 3, 1]);
  });

  test("memory runs out and comes back, and a large buffer is beyond a 32-bit module", () => {
    const share = Math.floor(context.device.totalMemoryBytes * 0.4);
    const held = [context.alloc(share), context.alloc(share)];
    assert.throws(
      () => context.alloc(share),
      (error) => error.code === "CUDA_ERROR_OUT_OF_MEMORY",
    );
    if (share > 2 ** 32) assert.throws(() => load("old-32").getFunction().run(1, 1, held[0]), /32-bit module/);
    for (const buffer of held) buffer.dispose();
    context.alloc(2 * share).dispose();
  });

  if (hasProgram("nvcc")) defineCompiledTests(context, takePrinted);
  else console.log("skipped: the tests of cubins and fatbins need nvcc");

  test("a fault ends every context, and disposal stays quiet", () => {
    const other = createContext({ backend: "cuda" });
    const buffer = other.alloc(4);
    const isAssertion = (error) => error.code === "CUDA_ERROR_ASSERT" && error.fatal;
    assert.throws(() => load("system-calls-32").getFunction("fail").run(1, 1), isAssertion);
    assert.throws(() => buffer.read(), /earlier fault/);
    assert.ok(other.lost);
    for (const owner of [buffer, other, context]) owner.dispose();
  });
}

function defineCompiledTests(context, takePrinted) {
  const build = (kind) => {
    writeFileSync(scratch("k.cu"), SOURCE);
    execFileSync("nvcc", [`-${kind}`, `-arch=${context.device.arch}`, scratch("k.cu"), "-o", scratch(kind)]);
    return context.loadModule(readFileSync(scratch(kind)));
  };
  let cubin: JittedModule;

  test("a cubin and a fatbin get their parameters from the driver", () => {
    cubin = build("cubin");
    for (const module of [cubin, build("fatbin")]) {
      assert.equal(
        module.functions.map(({ name }) => name),
        ["count", "mixed", "rest", "say"],
      );
      const out = context.alloc(8);
      const bytes = new DataView(new ArrayBuffer(40));
      bytes.setUint8(0, 1);
      bytes.setUint8(16, 2);
      bytes.setFloat64(24, 0.5, true);
      bytes.setBigUint64(32, out.address, true);
      module.getFunction("mixed").launch({ grid: 1, block: 1 }, { paramBytes: new Uint8Array(bytes.buffer) });
      assert.is(out.read(Float64Array)[0], 3.5);
    }
  });

  test("printed text has arrived once any kind of wait ends", async () => {
    const [say, stream] = [cubin.getFunction("say"), context.createStream()];
    const argument = (n) => ({ paramBytes: new Uint8Array(Int32Array.of(n).buffer) });
    say.launch({ grid: 1, block: 1 }, argument(1));
    assert.is(takePrinted(), "n = 1\n");
    say.launch({ grid: 1, block: 1, stream }, argument(2));
    while (stream.query() !== "finished");
    assert.is(takePrinted(), "n = 2\n");
    await say.launchAsync({ grid: 1, block: 1 }, argument(3));
    assert.is(takePrinted(), "n = 3\n");
  });

  test("a cooperative grid synchronises", () => {
    const totals = new Uint32Array(2);
    cubin.getFunction("count").launch({ grid: 8, block: 64, cooperative: true }, [totals]);
    assert.equal([...totals], [512, 0]);
  });

  test("nothing asynchronous waits for a running kernel", async () => {
    const [slow, other] = [context.createStream(), context.createStream()];
    const cycles = { paramBytes: new Uint8Array(BigInt64Array.of(1_000_000_000n).buffer) };
    const launch = cubin.getFunction("rest").launch({ grid: 1, block: 1, stream: slow }, cycles);
    for (const mebibytes of [1, 20]) {
      const buffer = context.upload(new Uint8Array(mebibytes << 20).fill(7), { stream: other });
      assert.is((await buffer.readAsync(Uint8Array, { stream: other })).at(-1), 7);
      buffer.dispose();
    }
    assert.is(slow.query(), "unfinished");
    await slow.synchronizeAsync();
    assert.ok(launch.wallTimeMs > 100);
  });
}

if (CudaDriver.isAvailable) defineTests();
else console.log("skipped: the tests of the real driver need a GPU");

test.run();
