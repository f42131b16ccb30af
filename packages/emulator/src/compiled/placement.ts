// Gives each home its place. Planes that are never live together share one, which keeps a block in the cache.

import { alignUp } from "@ptxkit/backend";
import { CompiledWarp, PLANE_BYTES } from "../abi/index.ts";
import type { Compilation } from "./compilation.ts";
import { type Home, isConstant } from "./homes.ts";

/** The segments from the first to the last in which some lane may need a home. */
interface Interval {
  first: number;
  last: number;
}

function intervalsOf({ kernel, flow, homes, builders }: Compilation): Map<Home, Interval> {
  const intervals = new Map<Home, Interval>();
  const touch = (id: number, index: number): void => {
    const home = homes.get(id);
    if (home?.shape.kind !== "plane") return;
    const { first, last } = intervals.get(home) ?? { first: index, last: index };
    intervals.set(home, { first: Math.min(first, index), last: Math.max(last, index) });
  };

  const awaited = new Set<number>();
  for (const segment of kernel.segments) {
    const { index, steps } = segment;
    if (!builders[index]) continue;
    for (const id of flow.live[index]) touch(id, index);
    for (const { destinations } of steps) {
      for (const { id } of destinations) if (flow.isLiveAfter(segment, id)) touch(id, index);
    }
    for (const join of flow.waiting[index]) {
      if (!awaited.has(join.index)) for (const id of flow.live[join.index]) touch(id, index);
      awaited.add(join.index);
    }
  }
  return intervals;
}

/** A linear scan. It gives the number of planes. */
function share(intervals: [Home, Interval][], offsetOf: (plane: number) => number): number {
  const byLast = intervals.toSorted(([, a], [, b]) => a.last - b.last);
  const free: number[] = [];
  let count = 0;
  let expired = 0;
  for (const [home, { first }] of intervals.toSorted(([, a], [, b]) => a.first - b.first)) {
    for (; byLast[expired][1].last < first; expired++) free.push(byLast[expired][0].offset);
    home.offset = free.pop() ?? offsetOf(count++);
  }
  return count;
}

/** Gives the size of a warp's frame. */
export function placeHomes(compilation: Compilation): number {
  const { homes, flow, turnStarts, scratch } = compilation;
  let end = CompiledWarp.SIZE;
  for (const home of homes.values()) {
    if (home.shape.kind === "plane" || isConstant(home.shape)) continue;
    home.offset = end;
    end += 4;
  }

  const lasting = new Set([...turnStarts].flatMap(({ index }) => [...flow.live[index]].map((id) => homes.get(id))));
  const intervals = [...intervalsOf(compilation)];
  for (const [home] of intervals) home.area = lasting.has(home) ? "frame" : "scratch";
  const within = (area: Home["area"]): [Home, Interval][] => intervals.filter(([home]) => home.area === area);
  const firstPlane = alignUp(end, PLANE_BYTES);
  share(within("scratch"), (plane) => scratch.plane(`home ${plane}`));
  return firstPlane + PLANE_BYTES * share(within("frame"), (plane) => firstPlane + plane * PLANE_BYTES);
}
