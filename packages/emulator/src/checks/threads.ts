// What each thread of a launch knows to have happened, beyond what the interpreter's own times tell.

import { lanesOf, volume } from "@ptxkit/backend";
import {
  Agent,
  ALL_LANES,
  Block,
  BlockChecks,
  Checker,
  PLANE_BYTES,
  type Scope,
  WARP_NUMBER_SHIFT,
  WARP_SIZE,
  Warp,
  WarpChecks,
  Worker,
} from "../abi/index.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import { type Clock, clockAt, join, nodeAt, pathOf, upTo } from "./clocks.ts";

/** A clock for each lane of a warp. Lanes mostly hold the very same one, and are then dealt with once. */
export class LaneClocks {
  constructor(private readonly clocks: Clock[] = new Array(WARP_SIZE)) {}

  of(lanes: number): Clock {
    return [...new Set(lanesOf(lanes).map((lane) => this.clocks[lane]))].reduce(join, undefined);
  }

  ofLane(lane: number): Clock {
    return this.clocks[lane];
  }

  set(lanes: number, clock: Clock): void {
    for (const lane of lanesOf(lanes)) this.clocks[lane] = clock;
  }

  add(lanes: number, clock: Clock): void {
    for (const [known, group] of groupLanes(this.clocks, lanes)) this.set(group, join(known, clock));
  }

  addEach(lanes: number, other: LaneClocks): void {
    for (const [clock, group] of groupLanes(other.clocks, lanes)) this.add(group, clock);
  }

  copy(): LaneClocks {
    return new LaneClocks(this.clocks.slice());
  }
}

/** The masks of those of `lanes` that hold the same value. */
export function groupLanes<Value>(values: readonly Value[], lanes: number): Map<Value, number> {
  const groups = new Map<Value, number>();
  for (const lane of lanesOf(lanes)) groups.set(values[lane], (groups.get(values[lane]) ?? 0) | (1 << lane));
  return groups;
}

/** A warp at one moment. Asked for some lanes, it gives all that is ordered before what they do next. */
export type Moment = (lanes: number) => Clock;

/** What some lanes of a warp did at one time. */
export interface Step {
  readonly warp: number;
  readonly lanes: number;
  readonly time: number;
}

export interface WarpOrder {
  readonly number: number;
  readonly known: LaneClocks;
  /** By scope: what its strong reads have seen published, which a fence would acquire. */
  readonly seen: LaneClocks[];
  /** By scope and lane: its last fence, which its strong writes publish. */
  readonly fences: (Moment | undefined)[][];
  /** By kind of work and lane: the times of the commits that no wait has covered. */
  readonly commits: number[][][];
  /** How often it has arrived at its cluster's barrier, by lane. */
  readonly clusterArrivals: number[];
}

/** All that came before the last fences of some lanes. */
export function fencedBy({ fences }: WarpOrder, scope: Scope, lanes: number): Clock {
  if (!fences[scope]) return undefined;
  return [...groupLanes(fences[scope], lanes)].map(([fence, group]) => fence?.(group)).reduce(join);
}

export function setFence({ fences }: WarpOrder, scope: Scope, lanes: number, fence: Moment): void {
  fences[scope] ??= [];
  for (const lane of lanesOf(lanes)) fences[scope][lane] = fence;
}

export function seenBy({ seen }: WarpOrder, scope: Scope): LaneClocks {
  seen[scope] ??= new LaneClocks();
  return seen[scope];
}

export interface BlockOrder {
  readonly number: number;
  /** What all its threads know. */
  common: Clock;
  readonly warps: (WarpOrder | undefined)[];
  /** By named barrier: what the warps that arrived without waiting knew. */
  readonly arrivals: Clock[];
}

export class Threads {
  private readonly blocks = new Map<number, BlockOrder>();
  private readonly blockCount: number;

  constructor(private readonly state: LaunchState) {
    this.blockCount = volume(state.request.grid);
  }

  get now(): number {
    const { heap, worker } = this.state;
    return heap.get(heap.get(worker, Worker.checker), Checker.now);
  }

  get runningBlock(): BlockOrder {
    const number = this.state.heap.get(this.recordOf(0), WarpChecks.number) >>> WARP_NUMBER_SHIFT;
    const block = this.blocks.get(number) ?? { number, common: undefined, warps: [], arrivals: [] };
    this.blocks.set(number, block);
    return block;
  }

  get runningWarp(): WarpOrder {
    const { heap, worker } = this.state;
    return this.warpAt(heap.get(heap.get(worker, Worker.warp), Warp.index));
  }

  /** A warp of the running block. */
  warpAt(index: number): WarpOrder {
    const { warps, number } = this.runningBlock;
    warps[index] ??= {
      number: ((number << WARP_NUMBER_SHIFT) | index) >>> 0,
      known: new LaneClocks(),
      seen: [],
      fences: [],
      commits: [],
      clusterArrivals: [],
    };
    return warps[index];
  }

  forgetRunningBlock(): void {
    this.blocks.delete(this.runningBlock.number);
  }

  /** The lanes of a warp whose work at `time` a lane of the running warp knows of. */
  knownLanes(lane: number, agent: number, warp: number, time: number): number {
    const path = this.pathOf(agent, warp);
    const known = this.runningWarp.known.ofLane(lane);
    return lanesKnownTo(this.runningBlock.common, path, time) | lanesKnownTo(known, path, time);
  }

  /** Whether what any lane of `step` did is ordered before what a lane of the running warp does now. */
  follows(lane: number, { warp, lanes, time }: Step): boolean {
    const clock = this.momentOf(this.runningWarp)(1 << lane);
    return (lanesKnownTo(clock, this.pathOf(Agent.thread, warp), time) & lanes) !== 0;
  }

  /** Knows the work that some lanes of a warp, as `agent`, did before `time`. */
  workOf({ number }: WarpOrder, lanes: number, agent: number, time: number): Clock {
    const node = upTo(time);
    const parts: Clock[] = [];
    if (lanes >>> 0 !== ALL_LANES) for (const lane of lanesOf(lanes)) parts[lane] = node;
    return clockAt(this.pathOf(agent, number), parts.length > 0 ? upTo(0, parts) : node);
  }

  /** A warp of the running block, now. Most fences publish nothing, so the clocks are built only when asked for. */
  momentOf(warp: WarpOrder): Moment {
    const { heap } = this.state;
    const { now } = this;
    const record = this.recordOf(warp.number % WARP_SIZE);
    const barrierTime = heap.get(this.blockRecord, BlockChecks.barrierTime);
    const syncTime = heap.get(record, WarpChecks.syncTime);
    const table = heap.get(record, WarpChecks.laneTimes);
    const laneTimes = table ? heap.words.slice(table / 4, (table + WARP_SIZE * PLANE_BYTES) / 4) : undefined;
    const { common } = this.runningBlock;
    const known = warp.known.copy();

    return (lanes) => {
      const path = this.pathOf(Agent.thread, warp.number);
      const inWarp = clockAt(path, upTo(syncTime, laneTimes && latestTimes(laneTimes, lanes, syncTime)));
      const inBlock = join(clockAt(path.slice(0, -1), upTo(barrierTime)), inWarp);
      return [inBlock, this.workOf(warp, lanes, Agent.thread, now), known.of(lanes)].reduce(join, common);
    };
  }

  private get blockRecord(): number {
    const { heap, worker } = this.state;
    return heap.get(heap.get(worker, Worker.block), Block.checks);
  }

  private recordOf(warpIndex: number): number {
    return this.blockRecord + BlockChecks.warps + warpIndex * WarpChecks.SIZE;
  }

  private pathOf(agent: number, warp: number): number[] {
    return [agent, ...pathOf(warp >>> WARP_NUMBER_SHIFT, this.blockCount), warp % WARP_SIZE];
  }
}

/** The lanes of the warp at `path` whose work at `time` a clock knows of. */
function lanesKnownTo(clock: Clock, path: readonly number[], time: number): number {
  const node = nodeAt(clock, path);
  if (time < node.time) return ALL_LANES;
  return node.parts.reduce((lanes, part, lane) => (part && time < part.time ? lanes | (1 << lane) : lanes), 0);
}

/** For each lane, the latest time at which any of `lanes` has synchronised with it, if that is after `since`. */
function latestTimes(laneTimes: Uint32Array, lanes: number, since: number): Clock[] {
  const rows = lanesOf(lanes);
  return Array.from({ length: WARP_SIZE }, (_, other) => {
    const time = Math.max(...rows.map((lane) => laneTimes[lane * WARP_SIZE + other]));
    return time > since ? upTo(time) : undefined;
  });
}
