import { alignUp } from "@ptxkit/backend";
import { mix } from "./shuffling.ts";

export interface Span {
  readonly start: number;
  readonly byteLength: number;
}

/** A node of a treap, ordered by address. Its shape decides only how long a search takes. */
interface Hole {
  start: number;
  end: number;
  readonly priority: number;
  /** The longest hole of this subtree. */
  longest: number;
  below: Holes;
  above: Holes;
}

type Holes = Hole | undefined;

function linked(hole: Hole, below: Holes, above: Holes): Hole {
  hole.below = below;
  hole.above = above;
  hole.longest = Math.max(hole.end - hole.start, below?.longest ?? 0, above?.longest ?? 0);
  return hole;
}

function holeOf(start: number, end: number): Hole {
  return { start, end, priority: mix(0, start), longest: end - start, below: undefined, above: undefined };
}

/** The holes that start below `address`, and the rest. */
function split(holes: Holes, address: number): [Holes, Holes] {
  if (!holes) return [undefined, undefined];
  const isBelow = holes.start < address;
  const [below, above] = split(isBelow ? holes.above : holes.below, address);
  return isBelow ? [linked(holes, holes.below, below), above] : [below, linked(holes, above, holes.above)];
}

function join(below: Holes, above: Holes): Holes {
  if (!below || !above) return below ?? above;
  if (below.priority > above.priority) return linked(below, below.below, join(below.above, above));
  return linked(above, join(below, above.below), above.above);
}

/** Corrects `longest` on the way to a hole that has been resized. */
function remeasure(root: Hole, resized: Hole): void {
  if (root !== resized) remeasure((resized.start < root.start ? root.below : root.above) as Hole, resized);
  linked(root, root.below, root.above);
}

function firstFit(holes: Holes, byteLength: number, alignment: number): Holes {
  if (!holes || holes.longest < byteLength) return undefined;
  const fits = alignUp(holes.start, alignment) + byteLength <= holes.end;
  return firstFit(holes.below, byteLength, alignment) ?? (fits ? holes : firstFit(holes.above, byteLength, alignment));
}

/** First fit over the holes, in address order. Freeing what was taken restores the holes exactly. */
export class SpanAllocator {
  private holes: Holes;

  constructor(start: number, end: number) {
    this.holes = holeOf(start, end);
  }

  take(byteLength: number, alignment: number): Span | undefined {
    const hole = firstFit(this.holes, byteLength, alignment);
    if (!hole) return undefined;
    const gapStart = hole.start;
    const start = alignUp(gapStart, alignment);
    if (start + byteLength === hole.end) this.remove(hole);
    else this.resize(hole, start + byteLength, hole.end);
    if (start > gapStart) this.insert(gapStart, start);
    return { start, byteLength };
  }

  give({ start, byteLength }: Span): void {
    const end = start + byteLength;
    let before: Holes;
    let after: Holes;
    for (let hole = this.holes; hole; hole = hole.start < start ? hole.above : hole.below) {
      if (hole.end === start) before = hole;
      if (hole.start === end) after = hole;
    }
    if (before && after) this.remove(before);
    if (after) this.resize(after, before?.start ?? start, after.end);
    else if (before) this.resize(before, before.start, end);
    else this.insert(start, end);
  }

  /** All that a launch needs as a rule, and far cheaper than changing the tree. */
  private resize(hole: Hole, start: number, end: number): void {
    hole.start = start;
    hole.end = end;
    remeasure(this.holes as Hole, hole);
  }

  private insert(start: number, end: number): void {
    const [below, above] = split(this.holes, start);
    this.holes = join(join(below, holeOf(start, end)), above);
  }

  private remove({ start, end }: Hole): void {
    const [below, rest] = split(this.holes, start);
    this.holes = join(below, split(rest, end)[1]);
  }
}
