// What the cuda backend costs: a queued launch against a bare koffi call, and large copies against CuPy.
// Needs a GPU; the CuPy column needs python3 with cupy.    npx tsx bench/driver.ts

import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { createContext } from "@ptxkit/api";
import { koffi, libcuda, TINY_KERNEL } from "./driver-support.ts";

/** Fewer than the driver's queue holds, so that the GPU's own pace does not count. */
const BURST = 500;
const LAUNCH_ROUNDS = 201;
const COPY_BYTES = 256 * 2 ** 20;
const COPY_ROUNDS = 9;

interface Figures {
  readonly launchMicroseconds: number;
  readonly uploadGbPerSecond: number;
  readonly downloadGbPerSecond: number;
}

/** The median milliseconds of each action. They take turns, so that a change of clock speed hits all alike. */
function medians(rounds: number, actions: readonly (() => void)[], between: () => void): number[] {
  const times = actions.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    actions.forEach((action, index) => {
      const start = performance.now();
      action();
      times[index].push(performance.now() - start);
      between();
    });
  }
  return times.map((list) => list.sort((a, b) => a - b)[rounds >> 1]);
}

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

function measureCupy(): Figures | undefined {
  const script = fileURLToPath(new URL("driver-cupy.py", import.meta.url));
  const args = [BURST, LAUNCH_ROUNDS, COPY_BYTES, COPY_ROUNDS].map(String);
  const { status, stdout } = spawnSync("python3", [script, ...args], { encoding: "utf8" });
  return status === 0 ? JSON.parse(stdout) : undefined;
}

const synchronize = () => context.synchronize();
const [bare, queued] = medians(LAUNCH_ROUNDS, [bareBurst(), ptxkitBurst()], synchronize).map(
  (ms) => (ms * 1e3) / BURST,
);

const host = new Uint8Array(COPY_BYTES).fill(1);
const buffer = context.alloc(COPY_BYTES);
const copies = [() => buffer.write(host), () => buffer.read(host)];
const [upload, download] = medians(COPY_ROUNDS, copies, synchronize).map((ms) => COPY_BYTES / ms / 1e6);

const cupy = measureCupy();
const cost = (us: number) => `${us.toFixed(2)} us (${(us / bare).toFixed(2)}x)`;
const rates = (ours: number, theirs?: number) =>
  `ptxkit ${ours.toFixed(1)} GB/s${theirs ? `, CuPy ${theirs.toFixed(1)} GB/s (${(ours / theirs).toFixed(2)}x)` : ""}`;
console.log(context.device.name);
console.log(
  `launch    bare ${cost(bare)}, ptxkit ${cost(queued)}${cupy ? `, CuPy ${cost(cupy.launchMicroseconds)}` : ""}`,
);
console.log(`upload    ${rates(upload, cupy?.uploadGbPerSecond)}`);
console.log(`download  ${rates(download, cupy?.downloadGbPerSecond)}`);
if (!cupy) console.log("CuPy did not run");
