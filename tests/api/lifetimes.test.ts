import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { CudaException, Out } from "../../packages/api/src/index.ts";
import { IOTA } from "../contract/kernels.ts";
import { rejects } from "../contract/support.ts";
import { record } from "./recorder.ts";

const test = suite("lifetimes");

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc");

async function collect(isDone = () => false, rounds = 5) {
  for (let round = 0; round < rounds && !isDone(); round++) {
    gc();
    await setTimeout(1);
  }
}

const collectUntil = (isDone) => collect(isDone, 100);

test("what is never disposed is freed, unless a view or its address is about", async () => {
  const { backend, context } = record();
  const makeSome = () => {
    for (const make of [() => context.alloc(4), () => context.loadModule(IOTA), () => context.createStream()]) make();
    return [context.alloc(4).view(0), context.alloc(4).address];
  };
  const kept = makeSome();
  await collectUntil(() => backend.live.size <= 2);
  await collect();
  assert.equal([backend.live.size, backend.count("memory"), kept[0].byteLength], [2, 2, 4]);
  context.dispose();
  assert.is(backend.live.size, 0);
});

test("a context goes once nothing made from it is left", async () => {
  const start = () => {
    const { backend, context } = record();
    return { backend, held: [context.alloc(4)] };
  };
  const { backend, held } = start();
  await collect();
  assert.equal(backend.calls, []);
  held.pop();
  await collectUntil(() => backend.calls.length > 0);
  assert.equal([backend.calls, backend.live.size], [["dispose"], 0]);
});

test("the emulator's addresses do not depend on the collector until much is abandoned", async () => {
  const { backend, context } = record("emulator");
  const abandon = (byteLength) => void context.alloc(byteLength);
  abandon(4);
  await collect();
  assert.is(backend.count("memory"), 1);
  abandon(2 ** 28);
  await collectUntil(() => backend.count("memory") === 0);
  assert.is(backend.count("memory"), 0);
  context.dispose();
});

test("Async launches leave nothing behind, however they end", async () => {
  const { backend, context } = record();
  const iota = context.loadModule(IOTA).getFunction();
  const launch = () => iota.launchAsync({ grid: 1, block: 1 }, [Out(new Uint32Array(1)), 0]);
  await Promise.all([launch(), launch(), launch()]);
  backend.onLaunch = () => {
    throw new CudaException("CUDA_ERROR_NOT_SUPPORTED", "no");
  };
  await rejects("NOT_SUPPORTED", /no/, launch());
  await setTimeout(0);
  assert.equal(
    [...backend.live].map(({ kind }) => kind),
    ["module"],
  );
});

test.run();
