import { type ChildProcess, fork } from "node:child_process";
import { closeSync, fstatSync, mkdtempSync, openSync, readSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ContextOptions } from "@ptxkit/api";
import type { DiskFolder } from "@ptxkit/api/cases/disk-folder.ts";
import type { Case } from "@ptxkit/api/cases/format.ts";
import type { Conditions } from "@ptxkit/api/cases/judge.ts";
import { failedOutcome, type Outcome } from "@ptxkit/api/cases/outcome.ts";
import type { CaseRunner, RunOptions } from "@ptxkit/api/cases/runner.ts";
import { type CudaErrorCode, CudaException } from "@ptxkit/backend";
import { type Exchanges, type Failure, fromFailure } from "./child-protocol.ts";

const OPEN_TIMEOUT_SECONDS = 120;

/** The child died or was killed before it answered. */
class NoAnswer extends CudaException {}

/** One child process. Its standard output is a file, so all that it printed is there by the time that it answers. */
class Child {
  readonly #process: ChildProcess;
  readonly #folder = mkdtempSync(join(tmpdir(), "ptxkit-"));
  readonly #output = openSync(join(this.#folder, "stdout"), "a+");
  #outputRead = 0;

  constructor() {
    const stdio = ["ignore", this.#output, "inherit", "ipc"] as const;
    this.#process = fork(process.argv[1], ["serve-cases"], { serialization: "advanced", stdio: [...stdio] });
    // A failure to start or to send also reaches the callback of `send`, which reports it.
    this.#process.on("error", () => {});
  }

  ask<Kind extends keyof Exchanges>(
    request: Exchanges[Kind]["request"] & { kind: Kind },
    seconds: number,
    signal?: AbortSignal,
  ): Promise<Exchanges[Kind]["reply"]> {
    const child = this.#process;
    return new Promise((resolve, reject) => {
      const settle = (action: () => void) => {
        clearTimeout(timer);
        child.off("message", onMessage).off("exit", onExit);
        signal?.removeEventListener("abort", onAbort);
        action();
      };
      const giveUp = (code: CudaErrorCode, message: string) => settle(() => reject(new NoAnswer(code, message)));
      const onMessage = (reply: Exchanges[Kind]["reply"] | Failure) =>
        settle(() => ("failure" in reply ? reject(fromFailure(reply)) : resolve(reply)));
      const onExit = (status: number | null, signalName: string | null) =>
        giveUp("CUDA_ERROR_UNKNOWN", `the process that drives the GPU ended with ${signalName ?? `status ${status}`}`);
      const onAbort = () => settle(() => reject(signal?.reason));
      const onTimeout = () => giveUp("CUDA_ERROR_LAUNCH_TIMEOUT", `no result after ${seconds} s; see --timeout`);

      const timer = setTimeout(onTimeout, Math.min(seconds * 1000, 2 ** 31 - 1));
      child.on("message", onMessage).on("exit", onExit);
      signal?.addEventListener("abort", onAbort);
      child.send(request, (error) => error && giveUp("CUDA_ERROR_UNKNOWN", error.message));
    });
  }

  takeOutput(): string {
    const bytes = Buffer.alloc(fstatSync(this.#output).size - this.#outputRead);
    this.#outputRead += readSync(this.#output, bytes, 0, bytes.length, this.#outputRead);
    return bytes.toString();
  }

  kill(): void {
    this.#process.kill("SIGKILL");
    closeSync(this.#output);
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A fault ends a process's use of a GPU, and only its death ends a hung kernel. So cases run in a child. */
export class ChildRunner implements CaseRunner<DiskFolder> {
  conditions: Conditions = { backend: "cuda", checks: [] };
  deviceName = "";
  readonly #options: ContextOptions;
  readonly #timeoutSeconds: number;
  #child: Child | undefined;

  constructor(options: ContextOptions, timeoutSeconds: number) {
    this.#options = options;
    this.#timeoutSeconds = timeoutSeconds;
  }

  /** Starts a child if none is running, and learns what it runs on. */
  async open(): Promise<Child> {
    if (this.#child) return this.#child;
    const child = new Child();
    try {
      const reply = await child.ask({ kind: "open", options: this.#options }, OPEN_TIMEOUT_SECONDS);
      this.conditions = reply.conditions;
      this.deviceName = reply.deviceName;
    } catch (error) {
      child.kill();
      throw error;
    }
    this.#child = child;
    return child;
  }

  async run(testCase: Case, { caseFile }: DiskFolder, { signal }: RunOptions = {}): Promise<Outcome> {
    const child = await this.open();
    try {
      const { outcome, lost } = await child.ask({ kind: "run", testCase, caseFile }, this.#timeoutSeconds, signal);
      const stdout = outcome.stdout + child.takeOutput();
      if (lost) this.dispose();
      return { ...outcome, stdout };
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      this.dispose();
      return failedOutcome({ code: error.code, message: error.message });
    }
  }

  dispose(): void {
    this.#child?.kill();
    this.#child = undefined;
  }
}
