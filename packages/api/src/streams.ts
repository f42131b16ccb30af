import type { BackendEvent } from "@ptxkit/backend";
import type { ContextCore } from "./runtime/context-core.ts";
import { disposedError, Lease } from "./runtime/lease.ts";
import { Owner } from "./runtime/owner.ts";
import { submit } from "./runtime/submit.ts";
import { WorkQueue } from "./runtime/work-queue.ts";
import { checkInstance } from "./validation.ts";

/** Copies and launches that run in order, but not before something waits for them or polls. */
export class CudaStream extends Owner {
  readonly #queue: WorkQueue;
  #isDisposed = false;

  /** @internal */
  constructor(core: ContextCore) {
    super();
    this.#queue = new WorkQueue(core);
  }

  /** @internal The queue behind a caller's `stream` option. */
  static queueOf(stream: unknown, core: ContextCore): WorkQueue | undefined {
    if (stream === undefined) return undefined;
    return checkInstance(stream, CudaStream, "stream", "a CudaStream").#use(core);
  }

  query(): "finished" | "unfinished" {
    return this.#use().query() ? "finished" : "unfinished";
  }

  synchronize(): void {
    this.#use().synchronize();
  }

  async synchronizeAsync(): Promise<void> {
    await this.#use().synchronizeAsync();
  }

  /** Records `event`, or a new one, after the work queued so far. */
  record(event: CudaEvent = new CudaEvent(this.#use().lease.core)): CudaEvent {
    return checkEvent(event).record(this);
  }

  /** Makes later work on this stream wait for the event's latest record. One never recorded holds nothing up. */
  wait(event: CudaEvent): void {
    checkEvent(event).holdUp(this.#use());
  }

  /** Work that is already queued still runs. */
  dispose(): void {
    this.#isDisposed = true;
    this.#queue.close();
  }

  #use(core = this.#queue.lease.core): WorkQueue {
    this.#queue.lease.use("the stream", core);
    if (this.#isDisposed) throw disposedError("the stream");
    return this.#queue;
  }
}

function checkEvent(event: unknown): CudaEvent {
  return checkInstance(event, CudaEvent, "event", "a CudaEvent");
}

function failOn(queue: WorkQueue | undefined, error: unknown): never {
  queue?.fail(error);
  throw error;
}

/** A mark in a stream's work, to wait for or to time. */
export class CudaEvent extends Owner {
  readonly #lease: Lease<BackendEvent>;
  /** Where it was last recorded. A driver calls an event that never was "finished", so it cannot be asked. */
  #mark: { readonly queue: WorkQueue | undefined; readonly ticket: number } | undefined;

  /** @internal */
  constructor(core: ContextCore) {
    super();
    core.checkOpen();
    this.#lease = new Lease(core, core.backend.createEvent());
  }

  /** Waits for both events. NaN if either was never recorded. */
  static elapsedMs(start: CudaEvent, end: CudaEvent): number {
    const endEvent = checkEvent(end).#lease.use("the end event");
    const startEvent = checkEvent(start).#lease.use("the start event", end.#lease.core);
    if (!start.#mark || !end.#mark) return Number.NaN;
    start.synchronize();
    end.synchronize();
    return endEvent.millisecondsSince(startEvent);
  }

  static elapsedSeconds(start: CudaEvent, end: CudaEvent): number {
    return CudaEvent.elapsedMs(start, end) / 1000;
  }

  /** Marks the end of the work queued on `stream` so far, or without one of all earlier work. */
  record(stream?: CudaStream): this {
    const event = this.#lease.use("the event");
    const { core } = this.#lease;
    const queue = CudaStream.queueOf(stream, core);
    submit(core, queue, (backendStream) => event.record(backendStream));
    this.#mark = { queue, ticket: queue?.latestTicket ?? 0 };
    return this;
  }

  query(): "finished" | "unfinished" | "not-started" {
    const event = this.#lease.use("the event");
    if (!this.#mark) return "not-started";
    const { queue, ticket } = this.#mark;
    try {
      if (!event.query()) return "unfinished";
    } catch (error) {
      failOn(queue, error);
    }
    queue?.markFinished(ticket);
    return "finished";
  }

  synchronize(): void {
    const event = this.#lease.use("the event");
    if (!this.#mark) return;
    const { queue, ticket } = this.#mark;
    try {
      event.synchronize();
    } catch (error) {
      failOn(queue, error);
    }
    queue?.markFinished(ticket);
  }

  async synchronizeAsync(): Promise<void> {
    const event = this.#lease.use("the event");
    if (!this.#mark) return;
    const { queue, ticket } = this.#mark;
    await event.synchronizeAsync().catch((error) => failOn(queue, error));
    this.#lease.core.checkOpen();
    queue?.markFinished(ticket);
  }

  /** @internal */
  holdUp(waiting: WorkQueue): void {
    const event = this.#lease.use("the event", waiting.lease.core);
    if (!this.#mark) return;
    const { queue, ticket } = this.#mark;
    waiting.enqueue().wait(event);
    if (queue) waiting.whenFinished(() => queue.markReached(ticket));
  }

  dispose(): void {
    this.#lease.release();
  }
}
