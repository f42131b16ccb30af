// What each thread of a launch knows to have happened, beyond what the interpreter's own times tell.

import { lanesOf, lowestLane, volume } from "@ptxkit/backend";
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
import { type Clock, type ClockNode, clockAt, join, nodeAt, pathOf, upTo } from "./clocks.ts";

/** A clock for each lane of a warp. Lanes mostly hold the very same one, and are then dealt with once. */
export class LaneClocks {
  constructor(private readonly clocks: Clock[] = new Array(WARP_SIZE)) {}

  of(lanes: number): Clock {
    return groupLanes(this.clocks, lanes).reduce((all: Clock, [clock]) => join(all, clock), undefined);
  }

  ofLane(lane: number): Clock {
    return this.clocks[lane];
  }

  lanesLike(lane: number): number {
    return lanesHolding(this.clocks, this.clocks[lane], ALL_LANES);
  }

  set(lanes: number, clock: Clock): void {
    for (let rest = lanes | 0; rest !== 0; rest &= rest - 1) this.clocks[lowestLane(rest)] = clock;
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

function lanesHolding<Value>(values: readonly Value[], value: Value, lanes: number): number {
  let holding = 0;
  for (let lane = 0; lane < WARP_SIZE; lane++) if (values[lane] === value) holding |= 1 << lane;
  return holding & lanes;
}

/** Each value that some of `lanes` hold, with the mask of those. */
export function groupLanes<Value>(values: readonly Value[], lanes: number): [Value, number][] {
  const groups: [Value, number][] = [];
  for (let rest = lanes | 0; rest !== 0; ) {
    const value = values[lowestLane(rest)];
    const group = lanesHolding(values, value, rest);
    groups.push([value, group]);
    rest &= ~group;
  }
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

/** The last fences of some lanes, each with the lanes that ran it. */
export function lastFences({ fences }: WarpOrder, scope: Scope, lanes: number): [Moment, number][] {
  const groups = fences[scope] ? groupLanes(fences[scope], lanes) : [];
  return groups.filter((group): group is [Moment, number] => group[0] !== undefined);
}

/** All that came before them. */
export function fencedBy(warp: WarpOrder, scope: Scope, lanes: number): Clock {
  return lastFences(warp, scope, lanes).reduce((all: Clock, [fence, group]) => join(all, fence(group)), undefined);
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

  /** See assembly/checks/checker.ts. */
  recall(lane: number, agent: number, warp: number, times: number): number {
    const { words } = this.state.heap;
    const { known } = this.runningWarp;
    const path = this.pathOf(agent, warp);
    const [common, own] = [this.runningBlock.common, known.ofLane(lane)].map((clock) => nodeAt(clock, path));
    for (let other = 0; other < WARP_SIZE; other++) {
      words[times / 4 + other] = Math.max(timeOfLane(common, other), timeOfLane(own, other));
    }
    return known.lanesLike(lane);
  }

  /** Whether what any lane of `step` did is ordered before what a lane of the running warp does now. */
  follows(lane: number, { warp, lanes, time }: Step): boolean {
    const node = nodeAt(this.momentOf(this.runningWarp)(1 << lane), this.pathOf(Agent.thread, warp));
    return lanesOf(lanes).some((other) => time < timeOfLane(node, other));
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

function timeOfLane({ time, parts }: Pick<ClockNode, "time" | "parts">, lane: number): number {
  return Math.max(time, parts[lane]?.time ?? 0);
}

/** For each lane, the latest time at which any of `lanes` has synchronised with it, if that is after `since`. */
function latestTimes(laneTimes: Uint32Array, lanes: number, since: number): Clock[] {
  const rows = lanesOf(lanes);
  return Array.from({ length: WARP_SIZE }, (_, other) => {
    const time = Math.max(...rows.map((lane) => laneTimes[lane * WARP_SIZE + other]));
    return time > since ? upTo(time) : undefined;
  });
}
