// The process's workers, which all contexts share. A launch uses them only within one call, so they need no queue.

import { CudaException } from "@ptxkit/backend";
import { platform } from "#threads-platform";
import { type Equipment, Life, type Report, type Request } from "./messages.ts";
import type { Platform, Thread } from "./platform.ts";

function lostWorker(why: string, cause?: unknown): CudaException {
  const message = `a worker thread ${why}; the launch was abandoned. With threads: 1 it needs no workers`;
  return new CudaException("CUDA_ERROR_OPERATING_SYSTEM", message, { cause });
}

export class PooledWorker {
  private readonly life = new Int32Array(new SharedArrayBuffer(4));
  private readonly thread: Thread;
  private error: CudaException | undefined;
  private equipment: Equipment | undefined;

  constructor() {
    try {
      this.thread = (platform as Platform).startThread(this.life);
    } catch (cause) {
      throw lostWorker(`could not start (${cause})`, cause);
    }
  }

  get isReady(): boolean {
    return Atomics.load(this.life, 0) === Life.ready;
  }

  waitWhileStarting(timeoutMs: number): void {
    if (Atomics.wait(this.life, 0, Life.starting, timeoutMs) === "timed-out") this.abandon("did not start");
  }

  send(request: Request): void {
    this.thread.send(request);
  }

  equip(equipment: Equipment): void {
    if (this.equipment?.memory === equipment.memory && this.equipment.kernel === equipment.kernel) return;
    this.equipment = equipment;
    this.send({ equipment });
  }

  /** Lets go of a disposed context. */
  release(memory: WebAssembly.Memory): void {
    if (this.equipment?.memory !== memory) return;
    this.equipment = undefined;
    this.send({ equipment: null });
  }

  /** Its answer to the round that it has just left. */
  takeReport(): Report {
    const message = this.thread.receive();
    return typeof message === "object" ? message : this.abandon(message ? `died (${message})` : "died");
  }

  throwIfDead(): void {
    if (this.error) throw this.error;
    while (Atomics.load(this.life, 0) === Life.dead) this.takeReport();
  }

  /** Ends the thread, and the launch. The next launch starts another. */
  abandon(why: string): never {
    this.stop();
    this.error = lostWorker(why);
    throw this.error;
  }

  stop(): void {
    this.thread.stop();
    workers.delete(this);
  }
}

export const workers = new Set<PooledWorker>();

/** That many workers, of which new ones are still starting. */
export function hire(count: number): PooledWorker[] {
  while (workers.size < count) workers.add(new PooledWorker());
  return [...workers].slice(0, count);
}
