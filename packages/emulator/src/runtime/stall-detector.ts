import type { Heap, Span } from "./heap.ts";

/** A wait that ends by itself is not worth a copy of the state. */
const FIRST_SNAPSHOT_SWEEP = 8;
/** A minute, in nanoseconds. */
const LONGEST_IDLE_SLEEP = 60e9;

/**
 * Tells a spin that can never end from one that is merely long. While nothing changes memory, each sweep over the
 * resident blocks follows from their own state alone, so once that repeats it will for ever (Brent's method).
 */
export class StallDetector {
  private idleSweeps = 0;
  private progress = -1;
  private sleptAtProgress = 0;
  private snapshot: Uint32Array[] | undefined;
  /** Most likely a counter, and looking there first saves a search through megabytes after every few steps. */
  private lastDifference = [0, 0];

  constructor(private readonly heap: Heap) {}

  /** Called after each sweep, with a number that changes whenever memory does or a block starts or ends. */
  hasStalled(progress: number, spans: () => readonly Span[]): boolean {
    if (progress !== this.progress) {
      this.progress = progress;
      this.idleSweeps = 0;
      this.snapshot = undefined;
      return false;
    }

    const sweep = ++this.idleSweeps;
    if (sweep < FIRST_SNAPSHOT_SWEEP) return false;
    const views = spans().map(({ start, byteLength }) => this.heap.words.subarray(start / 4, (start + byteLength) / 4));
    const { snapshot } = this;
    if (snapshot && this.isSame(views, snapshot)) return true;
    if ((sweep & (sweep - 1)) === 0) this.snapshot = views.map((view) => view.slice());
    return false;
  }

  /**
   * For kernels that read the clock, whose state never repeats. The waits of libcu++ do, to back off, and then sleep for
   * most of each turn; `slept` is the time spent so. This is likely to be a deadlock, but not certain.
   */
  hasOverslept(progress: number, slept: number): boolean {
    if (progress !== this.progress) this.sleptAtProgress = slept;
    this.progress = progress;
    return slept - this.sleptAtProgress > LONGEST_IDLE_SLEEP;
  }

  private isSame(views: readonly Uint32Array[], snapshot: readonly Uint32Array[]): boolean {
    const [lastView, lastWord] = this.lastDifference;
    if (views[lastView]?.[lastWord] !== snapshot[lastView]?.[lastWord]) return false;
    return views.every((view, index) => {
      const before = snapshot[index];
      if (view.length !== before?.length) return false;
      let word = 0;
      while (word < view.length && view[word] === before[word]) word++;
      if (word < view.length) this.lastDifference = [index, word];
      return word === view.length;
    });
  }
}
