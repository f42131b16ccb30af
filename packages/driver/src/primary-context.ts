// What all contexts on one device share: its primary context, its memory, and the record of unfinished work.

import { CudaException, type DeviceInfo } from "@ptxkit/backend";
import { checkHealth, cu, type DeviceHealth, getHandle, getInteger, hasCode, makeCurrent } from "./calls.ts";
import { deliverOutput, expectsOutput } from "./device-output.ts";
import { EventPool } from "./event-pool.ts";
import { type Extent, Heap } from "./memory/heap.ts";
import { AddressWindow } from "./memory/window.ts";
import { Poller } from "./poller.ts";
import { Queue } from "./queue.ts";

export type Release = () => void;

/** Starting a primary context takes a good part of a second, so it outlives its last user by a little. */
const LINGER_MS = 2000;

const contexts = new Map<number, PrimaryContext>();

function plainExtent(byteLength: number): Extent {
  const address = getHandle("cuMemAlloc_v2", byteLength);
  return { address, byteLength, release: () => cu.cuMemFree_v2(address) };
}

function pinnedExtent(byteLength: number): Extent {
  const address = getHandle("cuMemHostAlloc", byteLength, 0);
  return { address, byteLength, release: () => cu.cuMemFreeHost(address) };
}

export class PrimaryContext {
  readonly events = new EventPool();
  readonly window: AddressWindow | undefined;
  private readonly cuDevice: number;
  private readonly handle: bigint;
  private readonly health: DeviceHealth = {};
  private readonly deviceHeap = new Heap((byteLength) => this.window?.map(byteLength) ?? plainExtent(byteLength));
  private readonly pinnedHeap = new Heap(pinnedExtent);
  private readonly busyQueues = new Set<Queue>();
  private readonly poller = new Poller(() => this.collect());
  /** Releases that wait for the work that was unfinished when they were gathered. */
  private fenced?: { readonly isDone: () => boolean; readonly releases: readonly Release[] };
  private retired: Release[] = [];
  private users = 0;
  private lingering?: NodeJS.Timeout;

  static acquire(device: DeviceInfo): PrimaryContext {
    const primary = contexts.get(device.ordinal) ?? new PrimaryContext(device);
    contexts.set(device.ordinal, primary);
    checkHealth(primary.health);
    clearTimeout(primary.lingering);
    primary.users++;
    return primary;
  }

  private constructor(readonly device: DeviceInfo) {
    this.cuDevice = getInteger("cuDeviceGet", device.ordinal);
    this.handle = getHandle("cuDevicePrimaryCtxRetain", this.cuDevice);
    try {
      cu.cuCtxSetCurrent(this.handle);
      this.window = AddressWindow.reserve(this.cuDevice);
    } catch (error) {
      cu.cuDevicePrimaryCtxRelease_v2(this.cuDevice);
      throw error;
    }
  }

  get isLost(): boolean {
    return this.health.fault !== undefined;
  }

  /** Comes before any call to the driver, since other devices and libraries use this thread too. */
  enter(): void {
    makeCurrent(this.handle, this.health);
  }

  createQueue(): Queue {
    this.enter();
    return new Queue(this.events, this.busyQueues);
  }

  allocate(byteLength: number): Extent {
    const { totalMemoryBytes } = this.device;
    this.enter();
    if (byteLength <= totalMemoryBytes) return this.withRoom(() => this.deviceHeap.allocate(byteLength));
    const message = `cannot allocate ${byteLength} bytes: the device has ${totalMemoryBytes} in all`;
    throw new CudaException("CUDA_ERROR_OUT_OF_MEMORY", message);
  }

  allocatePinned(byteLength: number): Extent {
    this.collect();
    return this.withRoom(() => this.pinnedHeap.allocate(byteLength));
  }

  /** Runs `create`; if memory is short, waits for what is retired, gives back what is spare, and tries once more. */
  withRoom<Result>(create: () => Result): Result {
    try {
      return create();
    } catch (error) {
      if (!hasCode(error, "CUDA_ERROR_OUT_OF_MEMORY")) throw error;
    }
    this.synchronize();
    this.trim(0);
    return create();
  }

  /** Runs `release` once the work queued so far has finished. Never waits, and never throws. */
  retire(release: Release): void {
    if (this.isLost) return;
    this.retired.push(release);
    if (!this.fenced) this.quietly(() => this.collect());
  }

  synchronize(): void {
    this.enter();
    try {
      cu.cuCtxSynchronize();
    } catch (error) {
      // What a kernel printed before it faulted is what its author wants to see most.
      if (expectsOutput(this)) deliverOutput(true);
      throw error;
    }
    this.collect();
  }

  /** Settles when the work queued so far on `queues` has finished. */
  async finished(queues: Iterable<Queue> = this.busyQueues): Promise<void> {
    this.enter();
    await this.until(this.fence(queues));
  }

  until(isDone: () => boolean): Promise<void> {
    return this.poller.until(isDone);
  }

  /** Catches up with the device: copies back, releases and prints whatever is due. Never waits. */
  collect(): void {
    this.enter();
    for (const queue of this.busyQueues) queue.poll();
    const isIdle = this.busyQueues.size === 0;
    if (this.fenced?.isDone()) {
      const { releases } = this.fenced;
      this.fenced = undefined;
      this.runReleases(releases);
    }
    if (!this.fenced && this.retired.length > 0) {
      const releases = this.retired;
      this.retired = [];
      if (isIdle) this.runReleases(releases);
      else this.fenced = { isDone: this.fence(this.busyQueues), releases };
    }
    if (isIdle) this.trim();
    if (expectsOutput(this)) {
      // Only a wait makes the driver print; this one has nothing to wait for.
      if (isIdle) cu.cuCtxSynchronize();
      deliverOutput(isIdle);
    }
  }

  /** Ends one use. A lost context stays, so that whoever asks for it next hears of the fault. */
  leave(): void {
    if (--this.users > 0 || this.isLost) return;
    this.quietly(() => {
      this.collect();
      if (this.busyQueues.size === 0) this.trim(0);
    });
    this.linger();
  }

  private linger(): void {
    this.lingering = setTimeout(() => this.quietly(() => this.closeIfIdle()), LINGER_MS).unref();
  }

  private closeIfIdle(): void {
    this.collect();
    if (this.busyQueues.size > 0) {
      this.linger();
      return;
    }
    contexts.delete(this.device.ordinal);
    this.trim(0);
    this.events.release();
    this.window?.release();
    cu.cuDevicePrimaryCtxRelease_v2(this.cuDevice);
  }

  private fence(queues: Iterable<Queue>): () => boolean {
    let unfinished = 0;
    const countDown = () => void unfinished--;
    for (const queue of queues) {
      queue.afterwards(countDown);
      unfinished++;
    }
    return () => unfinished === 0;
  }

  private runReleases(releases: readonly Release[]): void {
    for (const release of releases) this.quietly(release);
  }

  private trim(keepBytes?: number): void {
    this.deviceHeap.trim(keepBytes);
    this.pinnedHeap.trim(keepBytes);
  }

  /** Clean-up has no caller to throw to. A fault is kept for the next call; anything else becomes a warning. */
  private quietly(cleanUp: () => void): void {
    try {
      cleanUp();
    } catch (error) {
      if (!this.isLost) process.emitWarning(error as Error);
    }
  }
}
