// Waiting without blocking. A context is current on one thread only, so koffi's calls on worker threads will not do.

/** Short work is polled on every turn of the event loop; after this long a timer takes over and the processor rests. */
const EAGER_MS = 2;

interface Waiter {
  readonly isDone: () => boolean;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

export class Poller {
  private readonly waiters = new Set<Waiter>();
  private eagerUntil = 0;

  /** `advance` runs once a turn, however many wait. If it throws, all of them fail. */
  constructor(private readonly advance: () => void) {}

  until(isDone: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      this.eagerUntil = performance.now() + EAGER_MS;
      if (this.waiters.size === 0) this.schedule();
      this.waiters.add({ isDone, resolve, reject });
    });
  }

  private schedule(): void {
    if (performance.now() < this.eagerUntil) setImmediate(() => this.poll());
    else setTimeout(() => this.poll(), 1);
  }

  private poll(): void {
    try {
      this.advance();
      for (const waiter of this.waiters) {
        if (!waiter.isDone()) continue;
        this.waiters.delete(waiter);
        waiter.resolve();
      }
    } catch (error) {
      for (const waiter of this.waiters) waiter.reject(error);
      this.waiters.clear();
    }
    if (this.waiters.size > 0) this.schedule();
  }
}
