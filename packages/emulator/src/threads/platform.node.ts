import { createRequire } from "node:module";
import { workerSource } from "../../generated/worker.ts";
import { Life } from "./messages.ts";
import type { Platform } from "./platform.ts";

// Loaded on first use, as most processes never start a worker.
const load = (name: string): unknown => createRequire(import.meta.url)(name);

/** The launching thread cannot hear events while it waits, so a worker tells of its own end through shared memory. */
function withLastWords(source: string): string {
  return `
    const { port, life } = require("node:worker_threads").workerData;
    const live = (state) => { Atomics.store(life, 0, state); Atomics.notify(life, 0); };
    process.on("uncaughtException", (error) => { port.postMessage(String(error)); process.exit(1); });
    process.on("exit", () => live(${Life.dead}));
    eval(${JSON.stringify(source)});
    live(${Life.ready});`;
}

export const platform: Platform | undefined = {
  workerSource,

  cores: () => (load("node:os") as typeof import("node:os")).availableParallelism(),

  startThread(life) {
    const threads = load("node:worker_threads") as typeof import("node:worker_threads");
    const { port1: near, port2: far } = new threads.MessageChannel();
    // With none of the process's loaders, options or streams.
    const isolated = { execArgv: [], env: {}, stdout: true, stderr: true };
    const workerData = { port: far, life };
    const options = { ...isolated, eval: true, name: "ptxkit", workerData, transferList: [far] };
    const worker = new threads.Worker(withLastWords(this.workerSource), options);
    worker.on("error", () => Atomics.store(life, 0, Life.dead));
    worker.unref();
    return {
      send: (request) => near.postMessage(request),
      receive: () => threads.receiveMessageOnPort(near)?.message,
      stop: () => void worker.terminate().catch(() => {}),
    };
  },
};
