// What the cuda backend costs: a queued launch against a bare koffi call, and large copies against CuPy.
// Needs a GPU; the CuPy column needs python3 with cupy.    npx tsx bench/driver.ts

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { createContext } from "@ptxkit/api";
import { koffi, libcuda, TINY_KERNEL } from "./driver-support.ts";
import { medians, type Timing } from "./timing.ts";

/** Fewer than the driver's queue holds, so that the GPU's own pace does not count. */
const BURST = 500;
const LAUNCH_ROUNDS = 201;
const COPY_BYTES = 256 * 2 ** 20;
const COPY_ROUNDS = 21;

const context = createContext({ backend: "cuda" });
const kernel = context.loadModule(TINY_KERNEL).getFunction();
const out = context.alloc(4);

function bareBurst(): () => void {
  const launch = libcuda.func("cuLaunchKernel", "int", [
    "void *",
    ...Array(7).fill("uint"),
    ...Array(3).fill("void *"),
  ]);
  const created = new BigUint64Array(1);
  libcuda.func("int cuStreamCreate(void *stream, uint flags)")(created, 0);
  const values: bigint = koffi.alloc("uint64_t", 3);
  koffi.encode(values, "uint64_t", [out.address, 1, 0], 3);
  const pointers = BigUint64Array.of(values, values + 8n, values + 16n);
  const [{ handle }, [stream]] = [kernel, created];
  return () => {
    for (let index = 0; index < BURST; index++) {
      if (launch(handle, 1, 1, 1, 32, 1, 1, 0, stream, pointers, null) !== 0) throw new Error("the bare launch failed");
    }
  };
}

function ptxkitBurst(): () => void {
  const stream = context.createStream();
  return () => {
    for (let index = 0; index < BURST; index++) kernel.launch({ grid: 1, block: 32, stream }, [out, index, 2.5]);
  };
}

function here(action: () => void): Timing {
  return () => {
    const start = performance.now();
    action();
    const elapsed = performance.now() - start;
    context.synchronize();
    return elapsed;
  };
}

const script = fileURLToPath(new URL("driver-cupy.py", import.meta.url));
const python = spawn("python3", [script, String(BURST), String(COPY_BYTES)], { stdio: ["pipe", "pipe", "inherit"] });
const replies = createInterface(python.stdout)[Symbol.asyncIterator]();
// Without CuPy its figures are NaN.
for (const source of [python, python.stdin]) source.on("error", () => {});

function inCupy(action: "launch" | "upload" | "download"): Timing {
  return async () => {
    python.stdin.write(`${action}\n`);
    return Number((await replies.next()).value);
  };
}

console.log(context.device.name);
const [bare, ...others] = await medians(LAUNCH_ROUNDS, [here(bareBurst()), here(ptxkitBurst()), inCupy("launch")]);
const cost = (ms: number) => `${((ms * 1e3) / BURST).toFixed(2)} us (${(ms / bare).toFixed(2)}x)`;
console.log(`launch: bare ${cost(bare)}, ptxkit ${cost(others[0])}, CuPy ${cost(others[1])}`);

const host = new Uint8Array(COPY_BYTES).fill(1);
const buffer = context.alloc(COPY_BYTES);
const copies = { upload: () => buffer.write(host), download: () => buffer.read(host) };
for (const direction of ["upload", "download"] as const) {
  const [ours, theirs] = await medians(COPY_ROUNDS, [here(copies[direction]), inCupy(direction)]);
  const rate = (ms: number) => `${(COPY_BYTES / ms / 1e6).toFixed(1)} GB/s`;
  console.log(`${direction}: ptxkit ${rate(ours)}, CuPy ${rate(theirs)} (${(theirs / ours).toFixed(2)}x)`);
}
python.stdin.end();
