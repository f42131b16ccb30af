import { type Allocation, type Backend, CudaException, type DeviceModel } from "@ptxkit/backend";
import type { Tracer } from "../trace.ts";
import type { Leaks } from "./leaks.ts";
import type { Lease } from "./lease.ts";
import { Ledger } from "./ledger.ts";
import { WorkQueue } from "./work-queue.ts";

export interface ContextSettings {
  /** The model that the `arch` option named. */
  readonly arch?: DeviceModel;
  readonly tracer?: Tracer;
  readonly leaks?: Leaks;
}

/** The state that a context shares with everything made from it. */
export class ContextCore {
  readonly backend: Backend;
  readonly settings: ContextSettings;
  readonly ledger: Ledger;
  /** Memory whose address a caller has read. A bigint keeps nothing alive, so the context does. */
  readonly pinned = new Set<Lease>();
  /** The queues with work that is not known to have finished. */
  readonly busyQueues = new Set<WorkQueue>();
  isDisposed = false;
  /** Where the latest Async call without a stream ran. It comes after all the earlier ones. */
  #latestAsyncQueue: WorkQueue | undefined;

  constructor(backend: Backend, settings: ContextSettings) {
    this.backend = backend;
    this.settings = settings;
    this.ledger = new Ledger(backend, this);
  }

  checkOpen(): void {
    if (this.isDisposed) throw new CudaException("CUDA_ERROR_CONTEXT_IS_DESTROYED", "the context has been disposed");
  }

  allocate(byteLength: number): Allocation {
    this.checkOpen();
    return this.ledger.withRoom(() => this.backend.allocate(byteLength));
  }

  /** Whether `address` lies in, or just past, memory whose address a caller has read. */
  isKnownAddress(address: bigint): boolean {
    for (const { ranges } of this.pinned) {
      if (ranges.some((range) => address >= range.address && address - range.address <= range.byteLength)) return true;
    }
    return false;
  }

  /** Goes before a call without a stream. The backend would wait too, but could not say whose work had failed. */
  waitForStreams(): void {
    if (this.busyQueues.size === 0) return;
    for (const queue of this.busyQueues) {
      if (!queue.isForAsyncCall) queue.synchronize();
    }
  }

  synchronize(): void {
    this.checkOpen();
    this.waitForStreams();
    this.backend.synchronize();
  }

  async synchronizeAsync(): Promise<void> {
    this.checkOpen();
    const streams = [...this.busyQueues].filter((queue) => !queue.isForAsyncCall);
    await Promise.all([...streams.map((queue) => queue.synchronizeAsync()), this.backend.synchronizeAsync()]);
    this.checkOpen();
  }

  /**
   * A queue for one Async call, so that its promise settles with its own work and its own fault. It starts after the
   * work on `after`, or without one after all earlier work. The caller closes it.
   */
  openAsyncQueue(after: WorkQueue | undefined): WorkQueue {
    this.checkOpen();
    const queue = new WorkQueue(this, true);
    if (after) {
      queue.follow(after);
      return queue;
    }
    for (const earlier of [...this.busyQueues]) {
      if (!earlier.isForAsyncCall || earlier === this.#latestAsyncQueue) queue.follow(earlier);
    }
    this.#latestAsyncQueue = queue;
    return queue;
  }

  dispose(): void {
    const leaks = this.isDisposed ? undefined : this.settings.leaks;
    const mallocBlocks = leaks && this.backend.mallocBlocks?.();
    this.isDisposed = true;
    this.pinned.clear();
    this.busyQueues.clear();
    this.ledger.close();
    leaks?.report(mallocBlocks ?? []);
  }
}
