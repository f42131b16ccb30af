import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { hire } from "../../packages/emulator/src/threads/pool.ts";
import { failure, kernel, run } from "../emulator/support.ts";
import { busyLoop, GLOBAL_INDEX, platform, policy, stopWorkers, watch, workers } from "./support.ts";

const DIST = new URL("../../dist/", import.meta.url);
const PTX = kernel(`${GLOBAL_INDEX} ${busyLoop(1000)} st.global.u32 [%mine], %r3;`);
const launch = (grid: number, threads = 2) => run(PTX, { grid, words: 32 * grid, threads, engine: "interpreter" });

const defaults = { policy: { ...policy }, workerSource: platform.workerSource };
test.after.each(() => {
  stopWorkers();
  Object.assign(policy, defaults.policy);
  platform.workerSource = defaults.workerSource;
});

test("workers start only for a large launch, and then help with smaller ones", () => {
  launch(100);
  launch(1000, 1);
  assert.is(workers.size, 0);
  launch(1000);
  assert.is(workers.size, 1);
  for (const worker of workers) worker.waitWhileStarting(policy.patienceMs);
  assert.ok(watch(() => launch(100)).blocks > 0);
  assert.is(watch(() => launch(20)).blocks, 0);
});

const onRequest = (action: string) => `require("node:worker_threads").workerData.port.onmessage = () => { ${action} };`;

const DEATHS = [
  ["throws while it starts", 'throw new Error("no luck")', "died (Error: no luck)"],
  ["cannot be parsed", "not a program", "died (SyntaxError"],
  ["exits while it starts", "process.exit(3)", "died"],
  ["throws at work", onRequest('throw new Error("no luck")'), "died (Error: no luck)"],
  ["falls silent at work", onRequest(""), "stopped answering"],
];

for (const [what, source, message] of DEATHS) {
  test(`a worker that ${what} gives an error, and the next launch gets another`, () => {
    policy.isEager = true;
    platform.workerSource = source;
    if (message === "stopped answering") {
      for (const worker of hire(1)) worker.waitWhileStarting(policy.patienceMs);
      policy.patienceMs = 100;
    }
    const error = failure(() => launch(8));
    assert.is(error.code, "CUDA_ERROR_OPERATING_SYSTEM");
    assert.match(error.message, `a worker thread ${message}`);

    policy.patienceMs = defaults.policy.patienceMs;
    platform.workerSource = defaults.workerSource;
    assert.equal(launch(8), launch(8, 1));
  });
}

(existsSync(DIST) ? test : test.skip)("both bundles start workers, which let the process end", () => {
  const folder = mkdtempSync(join(tmpdir(), "ptxkit-threads-"));
  const file = join(folder, "k.ptx");
  writeFileSync(file, kernel(`${GLOBAL_INDEX} ${busyLoop(1000)} red.global.add.u32 [%out], %r3;`));
  // Says when a worker is sent a job, which is only once it has started.
  const spy = `
    const { postMessage } = MessagePort.prototype;
    MessagePort.prototype.postMessage = function (message, ...rest) {
      if (message?.job) console.log("employed");
      return postMessage.call(this, message, ...rest);
    };`;
  writeFileSync(join(folder, "spy.cjs"), spy);
  const node = (...args: string[]) =>
    execFileSync(process.execPath, ["-r", join(folder, "spy.cjs"), ...args], { timeout: 120_000 }).toString();
  try {
    const flags = "--grid 20000 --block 32 --engine interpreter --threads 2 --arg out:u32:1".split(" ");
    assert.match(node(fileURLToPath(new URL("cli.cjs", DIST)), "run", file, ...flags), "employed");
    const script = `
      import { readFileSync } from "node:fs";
      import { jitKernel } from ${JSON.stringify(new URL("index.js", DIST).href)};
      const options = { backend: "emulator", engine: "interpreter", threads: 2 };
      jitKernel(readFileSync(process.argv[1], "utf8"), options).run(20000, 32, new Uint32Array(1));`;
    assert.match(node("--input-type=module", "-e", script, file), "employed");
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test.run();
