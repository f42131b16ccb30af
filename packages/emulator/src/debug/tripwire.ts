import { lowestLane, type WatchedRange } from "@ptxkit/backend";
import type { AccessListener, TappedAccess } from "../profile/access-tap.ts";

/** Notes cheaply whether a stretch of a run may have touched watched memory. It may be wrong only by saying yes. */
export class Tripwire implements AccessListener {
  isTripped = false;
  private ranges: readonly (WatchedRange & { readonly low: number })[] = [];

  set(ranges: readonly WatchedRange[]): void {
    this.ranges = ranges.map((range) => ({ ...range, low: Number(BigInt.asUintN(32, range.address)) }));
    this.isTripped = false;
  }

  onAccess({ space, kind, lanes, addresses, size }: TappedAccess): void {
    for (const range of this.ranges) {
      if (range.space !== space || (kind === "read" && range.on === "write")) continue;
      // Only in these spaces is an address its own flat address.
      if (space !== "global" && space !== "const") this.isTripped = true;
      for (let rest = lanes; rest !== 0; rest &= rest - 1) {
        const flat = addresses[lowestLane(rest)];
        if (flat < range.low + range.byteLength && flat + size > range.low) this.isTripped = true;
      }
    }
  }
}
