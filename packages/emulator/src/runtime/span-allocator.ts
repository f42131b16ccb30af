import { alignUp } from "@ptxkit/backend";
import { mix } from "./shuffling.ts";

export interface Span {
  readonly start: number;
  readonly byteLength: number;
}

/** A node of a treap, ordered by address. Its shape decides only how long a search takes. */
interface Hole {
  readonly start: number;
  readonly end: number;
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

function holeOf(start: number, end: number): Holes {
  if (start === end) return undefined;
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

function outermost(holes: Holes, side: "below" | "above"): Holes {
  return holes?.[side] ? outermost(holes[side], side) : holes;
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
    const start = alignUp(hole.start, alignment);
    this.replace(hole.start, hole.end, join(holeOf(hole.start, start), holeOf(start + byteLength, hole.end)));
    return { start, byteLength };
  }

  give(span: Span): void {
    const [below, above] = split(this.holes, span.start);
    const [before, after] = [outermost(below, "above"), outermost(above, "below")];
    this.holes = join(below, above);
    const start = before?.end === span.start ? before.start : span.start;
    const end = after?.start === span.start + span.byteLength ? after.end : span.start + span.byteLength;
    this.replace(start, end, holeOf(start, end));
  }

  /** Puts `holes` in place of those from `start` to `end`. */
  private replace(start: number, end: number, holes: Holes): void {
    const [below, rest] = split(this.holes, start);
    this.holes = join(join(below, holes), split(rest, end)[1]);
  }
}
