import type { BackendEvent, BackendStream } from "@ptxkit/backend";
import { cu, succeedsUnless } from "./calls.ts";
import { createEvent, elapsedMs } from "./event-pool.ts";
import { Owned, type Owner } from "./ownership.ts";
import { NULL_STREAM, type Queue } from "./queue.ts";
import { CU_EVENT_WAIT_DEFAULT } from "./raw/constants.ts";

export class DriverStream extends Owned implements BackendStream {
  readonly queue: Queue;

  constructor(owner: Owner) {
    const queue = owner.enter().createQueue();
    super(owner, "stream", cu.cuStreamDestroy_v2.bind(undefined, queue.handle));
    this.queue = queue;
  }

  query(): boolean {
    const primary = this.enter();
    const isFinished = succeedsUnless("CUDA_ERROR_NOT_READY", "cuStreamQuery", this.queue.handle);
    if (isFinished) primary.collect();
    return isFinished;
  }

  synchronize(): void {
    const primary = this.enter();
    cu.cuStreamSynchronize(this.queue.handle);
    primary.collect();
  }

  async synchronizeAsync(): Promise<void> {
    await this.enter().finished([this.queue]);
  }

  wait(event: BackendEvent): void {
    this.enter();
    cu.cuStreamWaitEvent(this.queue.use(), handleOf(event), CU_EVENT_WAIT_DEFAULT);
  }
}

export function queueOf(stream: BackendStream | undefined): Queue | undefined {
  (stream as DriverStream | undefined)?.assertLive();
  return (stream as DriverStream | undefined)?.queue;
}

function handleOf(event: BackendEvent): bigint {
  (event as DriverEvent).assertLive();
  return (event as DriverEvent).handle;
}

export class DriverEvent extends Owned implements BackendEvent {
  readonly handle: bigint;
  /** Settles with the latest record, whatever becomes of the event meanwhile. */
  private latest = { isReached: true };

  constructor(owner: Owner) {
    owner.enter();
    const handle = createEvent();
    super(owner, "event", cu.cuEventDestroy_v2.bind(undefined, handle));
    this.handle = handle;
  }

  record(stream?: BackendStream): void {
    const primary = this.enter();
    const queue = queueOf(stream);
    cu.cuEventRecord(this.handle, queue ? queue.use() : NULL_STREAM);
    const record = { isReached: !queue };
    this.latest = record;
    if (!queue) primary.synchronize();
    queue?.afterwards(() => {
      record.isReached = true;
    });
  }

  query(): boolean {
    this.enter().collect();
    return this.latest.isReached;
  }

  synchronize(): void {
    this.enter();
    cu.cuEventSynchronize(this.handle);
    // The marker follows the event in its stream, by a moment.
    while (!this.query());
  }

  async synchronizeAsync(): Promise<void> {
    const record = this.latest;
    await this.enter().until(() => record.isReached);
  }

  millisecondsSince(start: BackendEvent): number {
    this.enter();
    return elapsedMs(handleOf(start), this.handle);
  }
}
