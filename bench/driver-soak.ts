// Loads, launches and disposes over and over on a GPU, and shows whether memory stays flat.
//     node --expose-gc --import tsx bench/driver-soak.ts [CYCLES] [SECONDS]

import { setImmediate as nextTurn } from "node:timers/promises";
import { createContext, Out } from "@ptxkit/api";
import { libcuda, TINY_KERNEL } from "./driver-support.ts";

const [cycles = 100_000, seconds = Number.POSITIVE_INFINITY] = process.argv.slice(2).map(Number);
const REPORTS = 10;

const context = createContext({ backend: "cuda" });
const getMemoryInfo = libcuda.func("int cuMemGetInfo_v2(void *free, void *total)");
const start = performance.now();
const elapsedSeconds = () => (performance.now() - start) / 1000;

function cycle(index: number): void {
  const module = context.loadModule(TINY_KERNEL);
  const [value] = module.getFunction().invoke(1, 1, Out(new Uint32Array(1)), index, 0);
  if (value !== index) throw new Error(`cycle ${index} gave ${value}`);
  module.dispose();
}

async function report(done: number): Promise<void> {
  await nextTurn();
  globalThis.gc?.();
  const [free, total] = [new BigUint64Array(1), new BigUint64Array(1)];
  getMemoryInfo(free, total);
  const { rss, heapUsed } = process.memoryUsage();
  const sizes = Object.entries({ process: rss, heap: heapUsed, device: Number(total[0] - free[0]) });
  const memory = sizes.map(([name, bytes]) => `${name} ${(bytes / 2 ** 20).toFixed(1)} MiB`).join(", ");
  console.log(`${done} cycles in ${elapsedSeconds().toFixed(0)} s: ${memory}`);
}

for (let done = 1; done <= cycles; done++) {
  cycle(done);
  const isLast = done === cycles || elapsedSeconds() > seconds;
  if (isLast || done % Math.ceil(cycles / REPORTS) === 0) await report(done);
  if (isLast) break;
}
