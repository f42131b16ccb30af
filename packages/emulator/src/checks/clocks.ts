// Vector clocks as immutable trees. Clocks that derive from one another share most of their nodes, so that joining
// them costs only as much as they differ, however many threads they cover.

/** What is known to have happened among the threads under a node: all before `time`, and more for some of them. */
export interface ClockNode {
  readonly time: number;
  /** The greatest time at or under this node. */
  readonly latest: number;
  readonly parts: readonly Clock[];
}

/** Undefined knows of nothing. */
export type Clock = ClockNode | undefined;

const NO_PARTS: readonly Clock[] = [];
const BRANCHES = 32;

export function upTo(time: number, parts: readonly Clock[] = NO_PARTS): ClockNode {
  return { time, latest: parts.reduce((latest, part) => Math.max(latest, part?.latest ?? 0), time), parts };
}

/** The path to item number `index` among fewer than `count`. */
export function pathOf(index: number, count: number): number[] {
  const path: number[] = [];
  for (let place = 1; place < count; place *= BRANCHES) path.push(Math.floor(index / place) % BRANCHES);
  return path.reverse();
}

/** A clock that knows only `node`, at the end of `path`. */
export function clockAt(path: readonly number[], node: ClockNode): ClockNode {
  return path.reduceRight((part: ClockNode, index) => {
    const parts: Clock[] = new Array(index + 1);
    parts[index] = part;
    return { time: 0, latest: part.latest, parts };
  }, node);
}

/** What a clock knows of the threads at the end of a path. */
export function nodeAt(clock: Clock, path: readonly number[]): Pick<ClockNode, "time" | "parts"> {
  let time = 0;
  let node = clock;
  for (const index of path) {
    time = Math.max(time, node?.time ?? 0);
    node = node?.parts[index];
  }
  return { time: Math.max(time, node?.time ?? 0), parts: node?.parts ?? NO_PARTS };
}

/** All that either knows. It is one of the two wherever that one knows everything. */
export function join(a: Clock, b: Clock): Clock {
  if (!b || a === b) return a;
  if (!a || a.latest <= b.time) return b;
  if (b.latest <= a.time) return a;

  const parts: Clock[] = new Array(Math.max(a.parts.length, b.parts.length));
  let isA = a.time >= b.time;
  let isB = b.time >= a.time;
  for (let index = 0; index < parts.length; index++) {
    parts[index] = join(a.parts[index], b.parts[index]);
    isA &&= parts[index] === a.parts[index];
    isB &&= parts[index] === b.parts[index];
  }
  if (isA || isB) return isB ? b : a;
  return { time: Math.max(a.time, b.time), latest: Math.max(a.latest, b.latest), parts };
}
