// What the profiler and the debugger cost, as multiples of the plain interpreter's CPU time for the same launch.

import { readFileSync } from "node:fs";
import { jitKernel } from "@ptxkit/api";
import { debugKernel } from "@ptxkit/api/debug/index.ts";

const COUNT = 1 << 22;
const REPEATS = 3;

const ptx = readFileSync(new URL("../examples/saxpy.ptx", import.meta.url), "utf8");
const shape = { grid: COUNT / 256, block: 256 };
const args = [COUNT, 2, new Float32Array(COUNT), new Float32Array(COUNT)];
const kernel = jitKernel(ptx, { backend: "emulator", engine: "interpreter" });

function bestCpuMs(work: () => unknown): number {
  const times = Array.from({ length: REPEATS }, () => {
    const start = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1000;
  });
  return Math.min(...times);
}

function runToLastElement(): void {
  const session = debugKernel(ptx, { ...shape, args });
  session.addWatch({ variable: "arg3", byteOffset: 4 * (COUNT - 1) });
  session.run();
  session.dispose();
}

const plain = bestCpuMs(() => kernel.launch(shape, args));
const rows: Record<string, () => unknown> = {
  "profile, one model": () => kernel.launch({ ...shape, profile: true }, args),
  "profile, three models": () => kernel.launch({ ...shape, profile: ["sm_10", "sm_13", "sm_20"] }, args),
  "debugger, to the end": () => debugKernel(ptx, { ...shape, args }).run(),
  "debugger, to a watch on the last element": runToLastElement,
};
console.log(`interpreter: ${plain.toFixed(0)} ms`);
for (const [name, work] of Object.entries(rows)) console.log(`${name}: ${(bestCpuMs(work) / plain).toFixed(1)}x`);
