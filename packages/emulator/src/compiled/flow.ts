// Which words are live where, and where lanes may be waiting while others run.

import { forEachUse, overwrites } from "../ir/ir.ts";
import type { Segment, SegmentedKernel } from "./segments.ts";

/** The entries of all the sets below. Real kernels need a hundredth of it. */
const MAX_FACTS = 4_000_000;

/** Thrown with the reason why a kernel stays on the interpreter. */
export class NotCompilable extends Error {}

export class Flow {
  /** By segment: the ids of the words that are live at its start. */
  readonly live: readonly Set<number>[];
  /** By segment: the later ones at which other lanes of the warp may be waiting. */
  readonly waiting: readonly Set<Segment>[];
  /** The segments at which lanes ever wait. */
  readonly joins = new Set<Segment>();

  private readonly segments: readonly Segment[];
  /** Outer loops come first. */
  private readonly loops: { readonly first: number; readonly last: number }[] = [];
  private facts = 0;

  constructor({ segments }: SegmentedKernel) {
    this.segments = segments;
    this.live = segments.map(() => new Set());
    this.waiting = segments.map(() => new Set());
    for (const { index, successors } of segments.toReversed()) {
      for (const to of successors) if (to.index <= index) this.loops.push({ first: to.index, last: index });
    }
    this.findLiveWords();
  }

  isInLoop({ index }: Segment): boolean {
    return this.loops.some(({ first, last }) => first <= index && index <= last);
  }

  isLiveAfter({ successors }: Segment, id: number): boolean {
    return successors.some(({ index }) => this.live[index].has(id));
  }

  /** Whether lanes that are not running may still need what the word holds for them. */
  isHeld({ index }: Segment, id: number): boolean {
    for (const join of this.waiting[index]) if (this.live[join.index].has(id)) return true;
    return false;
  }

  firstWaiting({ index }: Segment): Segment | undefined {
    let first: Segment | undefined;
    for (const join of this.waiting[index]) if (!first || join.index < first.index) first = join;
    return first;
  }

  /** Whether lanes that leave `from` for `to` must let others run first. */
  overtakes(from: Segment, to: Segment): boolean {
    const first = this.firstWaiting(from);
    return first !== undefined && first.index < to.index;
  }

  /** Notes that lanes may come from `from` to wait at `to`, and gives the segments for which that is news. */
  park(from: Segment, to: Segment): Segment[] {
    const left = this.loops.find(({ first, last }) => first <= from.index && from.index <= last && last < to.index);
    const passed = this.segments.slice(left?.first ?? from.index + 1, to.index);
    const news = passed.filter(({ index }) => !this.waiting[index].has(to));
    for (const { index } of news) this.waiting[index].add(to);
    this.joins.add(to);
    this.count(news.length);
    return news;
  }

  private count(facts: number): void {
    this.facts += facts;
    if (this.facts > MAX_FACTS) throw new NotCompilable("its control flow is too large");
  }

  /** Walks back from each read until every path has met a write. */
  private findLiveWords(): void {
    const { segments, live } = this;
    const predecessors = segments.map((): number[] => []);
    const overwritten = segments.map(() => new Set<number>());
    const pending: [segment: number, id: number][] = [];
    for (const { index, steps, successors } of segments) {
      for (const successor of successors) predecessors[successor.index].push(index);
      for (const step of steps) {
        forEachUse(step, ({ id }) => overwritten[index].has(id) || pending.push([index, id]));
        for (const word of step.destinations) if (overwrites(step, word)) overwritten[index].add(word.id);
      }
    }

    for (let next = pending.pop(); next; next = pending.pop()) {
      const [index, id] = next;
      if (live[index].has(id)) continue;
      live[index].add(id);
      this.count(1);
      for (const earlier of predecessors[index]) if (!overwritten[earlier].has(id)) pending.push([earlier, id]);
    }
  }
}
