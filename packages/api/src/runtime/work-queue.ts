import type { BackendStream } from "@ptxkit/backend";
import type { ContextCore } from "./context-core.ts";
import { Lease } from "./lease.ts";

interface Failure {
  readonly error: unknown;
  readonly firstTicket: number;
  readonly lastTicket: number;
}

/** A backend stream, and how much of its work is known to have finished. Each piece of work has a rising ticket. */
export class WorkQueue {
  readonly isForAsyncCall: boolean;
  readonly lease: Lease<BackendStream>;
  latestTicket = 0;
  #finishedTicket = 0;
  #followUps: { readonly ticket: number; readonly run: () => void }[] = [];
  #failure: Failure | undefined;
  #isClosed = false;

  constructor(core: ContextCore, isForAsyncCall = false) {
    this.isForAsyncCall = isForAsyncCall;
    this.lease = new Lease(core, core.backend.createStream());
  }

  get stream(): BackendStream {
    return this.lease.use("the stream");
  }

  get #isIdle(): boolean {
    return this.#finishedTicket === this.latestTicket;
  }

  /** Takes a ticket for one more piece of work, and gives the stream to put it on. */
  enqueue(): BackendStream {
    const { stream } = this;
    if (this.#isIdle) this.lease.core.busyQueues.add(this);
    this.latestTicket++;
    return stream;
  }

  /** Runs host code once the work queued so far is known to have succeeded. */
  whenFinished(run: () => void): void {
    this.#followUps.push({ ticket: this.latestTicket, run });
  }

  /** Makes later work here wait for the work queued on `earlier` so far. */
  follow(earlier: WorkQueue): void {
    if (earlier.#isIdle) return;
    const ticket = earlier.latestTicket;
    const event = this.lease.core.backend.createEvent();
    try {
      event.record(earlier.stream);
      this.enqueue().wait(event);
    } finally {
      event.dispose();
    }
    // An Async call waits for its own queue, and has a fault of its own to collect there.
    if (!earlier.isForAsyncCall) this.whenFinished(() => earlier.markReached(ticket));
  }

  /** Something that waited for the work up to `ticket` has finished. If that was all the work, its fault is thrown. */
  markReached(ticket: number): void {
    if (ticket === this.latestTicket && !this.#isIdle) this.query();
    this.markFinished(ticket);
  }

  markFinished(ticket: number): void {
    if (ticket <= this.#finishedTicket) return;
    this.#finishedTicket = ticket;
    if (this.#isIdle) {
      this.lease.core.busyQueues.delete(this);
      if (this.#isClosed) this.lease.release();
    }
    const firstPending = this.#followUps.findIndex((followUp) => followUp.ticket > ticket);
    const due = this.#followUps.splice(0, firstPending < 0 ? this.#followUps.length : firstPending);
    for (const { run } of due) run();
  }

  query(): boolean {
    const { stream, latestTicket } = this;
    try {
      if (!stream.query()) return false;
    } catch (error) {
      this.fail(error);
    }
    this.markFinished(latestTicket);
    return true;
  }

  synchronize(): void {
    const { stream, latestTicket } = this;
    try {
      stream.synchronize();
    } catch (error) {
      this.fail(error);
    }
    this.markFinished(latestTicket);
  }

  async synchronizeAsync(): Promise<void> {
    const { stream, latestTicket } = this;
    const wasIdle = this.#isIdle;
    try {
      await stream.synchronizeAsync();
      this.lease.core.checkOpen();
    } catch (error) {
      this.fail(error);
    }
    // The backend throws a fault once, and another wait may have had it.
    if (!wasIdle) this.#throwIfFailed(latestTicket);
    this.markFinished(latestTicket);
  }

  /** Waits for one piece of work, and throws if it was under way when the stream failed. */
  waitFor(ticket: number): void {
    if (ticket > this.#finishedTicket) this.synchronize();
    this.#throwIfFailed(ticket);
  }

  /** Lets go of the stream once its work has finished: until then others may have to wait for it. */
  close(): void {
    this.#isClosed = true;
    if (this.#isIdle) this.lease.release();
    // A call that was aborted or refused half way has settled, so nobody else would see the rest of its work out.
    else if (this.isForAsyncCall) this.synchronizeAsync().catch(() => {});
  }

  /** Nothing that was queued can be trusted after a wait has thrown `error`, which this throws on. */
  fail(error: unknown): never {
    if (!this.#isIdle) this.#failure = { error, firstTicket: this.#finishedTicket + 1, lastTicket: this.latestTicket };
    this.#followUps = [];
    this.markFinished(this.latestTicket);
    throw error;
  }

  #throwIfFailed(ticket: number): void {
    const failure = this.#failure;
    if (failure && ticket >= failure.firstTicket && ticket <= failure.lastTicket) throw failure.error;
  }
}
