import { type Clock, join } from "./clocks.ts";
import type { Moment, Step } from "./threads.ts";

interface Release {
  /** The block, the cluster or the device that it is meant for. */
  readonly domain: number;
  readonly moment: Moment;
  readonly lanes: number;
}

/** What has been released at one word. Most words are never read back, so their clocks are built only on demand. */
export class ReleaseSequence {
  /** The strong read that has seen the word's latest write. */
  observer: Step | undefined;
  private readonly pending: Release[] = [];
  private clocks: Map<number, Clock> | undefined;

  add(release: Release): void {
    this.pending.push(release);
  }

  releasedTo(domain: number): Clock {
    this.clocks ??= new Map();
    for (const release of this.pending.splice(0)) {
      this.clocks.set(release.domain, join(this.clocks.get(release.domain), release.moment(release.lanes)));
    }
    return this.clocks.get(domain);
  }
}
