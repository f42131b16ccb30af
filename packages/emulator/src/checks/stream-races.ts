// Races between launches and copies on different streams. Two are ordered by their stream, by an event that one stream
// waited for, or by the host having waited for the first before it queued the second.

import { Access } from "../abi/index.ts";
import { nameOfAllocation } from "../reports/addresses.ts";
import { ACCESS_NAMES } from "../reports/faults.ts";
import { describeLine } from "../reports/places.ts";
import type { TaggedAllocation } from "../runtime/allocations.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import type { Machine } from "../runtime/machine.ts";
import type { QueueWatcher, Stream, Task } from "../runtime/streams.ts";
import { type Clock, clockAt, join, nodeAt, pathOf, upTo } from "./clocks.ts";
import { Findings, type Report } from "./findings.ts";
import { type Extent, type Footprint, footprintOf, type Touched } from "./footprint.ts";

/** A task's place in the order. */
interface Position {
  readonly path: readonly number[];
  readonly time: number;
  /** It, and all that is ordered before it. */
  readonly clock: Clock;
}

/** A launch or a copy that has run. */
interface Deed {
  readonly position: Position;
  readonly footprint: Footprint;
  readonly findings: Findings;
  readonly names: ReadonlyMap<TaggedAllocation, string>;
}

/** A copy or a fill by the host. The ends that are in device memory have flat addresses. */
export interface Transfer {
  readonly from?: number;
  readonly to?: number;
  readonly byteLength: number;
}

/** How much finished work is kept for later work to be compared with. */
const MAX_DEEDS = 1024;
const STREAM_NUMBERS = 2 ** 30;

function knows(clock: Clock, { path, time }: Position): boolean {
  return time < nodeAt(clock, path).time;
}

function firstOverlap(a: readonly Extent[], b: readonly Extent[]): [Extent, Extent] | undefined {
  for (let [i, j] = [0, 0]; i < a.length && j < b.length; ) {
    if (a[i].end <= b[j].start) i++;
    else if (b[j].end <= a[i].start) j++;
    else return [a[i], b[j]];
  }
  return undefined;
}

function conflicts(a: Touched, b: Touched): boolean {
  return (a.access !== Access.read || b.access !== Access.read) && !(a.isStrong && b.isStrong);
}

function describeSide({ findings: { kernel } }: Deed, { access }: Touched, { place }: Extent): string {
  return `${ACCESS_NAMES[access]} by ${place ? `kernel ${kernel} at ${describeLine(place)}` : "a copy or fill"}`;
}

function* racesBetween(earlier: Deed, later: Deed): Iterable<Report> {
  for (const [allocation, touches] of later.footprint) {
    const pairs = touches.flatMap((second) =>
      (earlier.footprint.get(allocation) ?? []).map((first) => [first, second]),
    );
    for (const [first, second] of pairs.filter(([a, b]) => conflicts(a, b))) {
      const [there, here] = firstOverlap(first.extents, second.extents) ?? [];
      if (!there || !here) continue;
      const name = later.names.get(allocation) ?? earlier.names.get(allocation) ?? allocation.label ?? "a buffer";
      const offset = Math.max(there.start, here.start) - allocation.start;
      const lines = [
        `race between streams at offset ${offset} of ${name}, which has ${allocation.byteLength} bytes`,
        describeSide(later, second, here),
        `is not ordered with the ${describeSide(earlier, first, there)}, on another stream`,
        "help: use one stream, or record an event after the first and let the other stream wait for it",
      ];
      const place = here.place ?? there.place ?? { file: "<stream>", line: 0, column: 0 };
      const related = here.place && there.place && [{ message: "the access on the other stream", ...there.place }];
      yield { kind: "race", place, lines, related, subject: `streams ${name}` };
    }
  }
}

export class StreamRaces implements QueueWatcher {
  /** What the host has waited for. */
  private host: Clock;
  private time = 0;
  private streamCount = 0;
  private readonly latest = new WeakMap<Stream, Position>();
  private readonly positions = new WeakMap<Task, Position>();
  private running: Position | undefined;
  private deeds: Deed[] = [];

  constructor(private readonly machine: Machine) {}

  queued(task: Task): void {
    const before = this.latest.get(task.stream);
    const path = before?.path ?? pathOf(this.streamCount++, STREAM_NUMBERS);
    const time = ++this.time;
    const awaited = task.after && this.positions.get(task.after);
    const clock = [before?.clock, awaited?.clock, clockAt(path, upTo(time + 1))].reduce(join, this.host);
    this.latest.set(task.stream, { path, time, clock });
    this.positions.set(task, { path, time, clock });
  }

  runs(task: Task | undefined): void {
    this.running = task && this.positions.get(task);
  }

  waitedFor(what: Task | Stream, isIdle: boolean): void {
    const position = "stream" in what ? this.positions.get(what) : this.latest.get(what);
    this.host = join(this.host, position?.clock);
    if (isIdle) this.deeds = this.deeds.filter((deed) => !knows(this.host, deed.position));
  }

  waitsForAll(): () => void {
    const { time } = this;
    return () => {
      this.host = join(this.host, upTo(time + 1));
      if (time === this.time) this.deeds = [];
    };
  }

  noteLaunch(state: LaunchState, checker: number, findings: Findings): void {
    if (!this.running) return;
    const footprint = footprintOf(state, checker);
    const names = new Map([...footprint.keys()].map((allocation) => [allocation, nameOfAllocation(state, allocation)]));
    this.note({ position: this.running, footprint, findings, names });
  }

  /** Throws if the copy races, unless a launch that it races with collects the finding. */
  noteTransfer({ from, to, byteLength }: Transfer): void {
    if (!this.running) return;
    const footprint = new Map<TaggedAllocation, Touched[]>();
    for (const access of [Access.read, Access.write]) {
      const start = access === Access.read ? from : to;
      if (start === undefined) continue;
      const allocation = this.machine.allocations.containing(start);
      const touched = { access, isStrong: false, extents: [{ start, end: start + byteLength }] };
      if (allocation) footprint.set(allocation, [...(footprint.get(allocation) ?? []), touched]);
    }
    const findings = new Findings(this.machine.options, undefined, []);
    this.note({ position: this.running, footprint, findings, names: new Map() });
    findings.conclude();
  }

  private note(deed: Deed): void {
    const { position, findings } = deed;
    const collects = this.machine.options.findings === "collect";
    for (const earlier of this.deeds) {
      if (earlier.position.path === position.path || knows(position.clock, earlier.position)) continue;
      const receiver =
        collects && findings.kernel === undefined && earlier.findings.kernel ? earlier.findings : findings;
      for (const report of racesBetween(earlier, deed)) {
        const finding = earlier.findings.isSuppressed(report) ? undefined : receiver.add(report);
        if (finding) finding.diagnostic.count += 1;
      }
    }
    if (this.deeds.push(deed) > MAX_DEEDS) this.deeds.shift();
  }
}
