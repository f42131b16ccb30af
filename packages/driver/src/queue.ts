import { getHandle, succeedsUnless } from "./calls.ts";
import type { EventPool } from "./event-pool.ts";
import { CU_STREAM_DEFAULT } from "./raw/constants.ts";

export const NULL_STREAM = 0n;

/** Runs once the work before it has finished, and is given the event that marks the place. */
type Completion = (event: bigint) => void;

interface Marker {
  readonly event: bigint;
  readonly completions: Completion[];
  next?: Marker;
}

/** A driver stream, and what the host has to do as its work finishes. It outlives the stream object until then. */
export class Queue {
  readonly handle: bigint = getHandle("cuStreamCreate", CU_STREAM_DEFAULT);
  /** Launches since the stream was last seen to be idle. */
  launches = 0;
  private first?: Marker;
  private last?: Marker;
  private hasUnmarkedWork = false;

  constructor(
    private readonly events: EventPool,
    private readonly busyQueues: Set<Queue>,
  ) {}

  /** The handle, for a call that queues work. */
  use(): bigint {
    if (!this.hasUnmarkedWork) {
      this.hasUnmarkedWork = true;
      this.busyQueues.add(this);
    }
    return this.handle;
  }

  afterwards(completion: Completion): void {
    if (this.last && !this.hasUnmarkedWork) {
      this.last.completions.push(completion);
      return;
    }
    const marker = { event: this.events.record(this.use()), completions: [completion] };
    if (this.last) this.last.next = marker;
    else this.first = marker;
    this.last = marker;
    this.hasUnmarkedWork = false;
  }

  /** Runs the completions that are due. Never waits. */
  poll(): void {
    while (this.first) {
      const { event, completions, next } = this.first;
      if (!succeedsUnless("CUDA_ERROR_NOT_READY", "cuEventQuery", event)) return;
      this.first = next;
      if (!next) this.last = undefined;
      for (const completion of completions) completion(event);
      this.events.give(event);
    }
    if (this.hasUnmarkedWork && !succeedsUnless("CUDA_ERROR_NOT_READY", "cuStreamQuery", this.handle)) return;
    this.hasUnmarkedWork = false;
    this.launches = 0;
    this.busyQueues.delete(this);
  }
}
