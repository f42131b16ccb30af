// How fences, strong accesses, named barriers, mbarriers, cluster barriers and waits for asynchronous work pass
// knowledge between threads (PTX ISA, "Memory Consistency Model").

import { lanesOf, lowestLane, volume } from "@ptxkit/backend";
import { Agent, ALL_LANES, AsyncGroup, Block, MbarrierAction, Ordering, Scope, Space, Worker } from "../abi/index.ts";
import { clusters, copies, mbarriers } from "../primitives/asynchrony.ts";
import { barriers } from "../primitives/barriers.ts";
import { atomic, memory } from "../primitives/memory.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import { type Clock, join } from "./clocks.ts";
import { type DecodedOperation, usesResult } from "./operations.ts";
import { ReleaseSequence } from "./releases.ts";
import { fencedBy, groupLanes, lastFences, type Moment, seenBy, setFence, Threads, type WarpOrder } from "./threads.ts";

interface Mbarrier {
  /** What has arrived so far, and what had when a phase was last completed. */
  arrived: Clock;
  completed: Clock;
  parity: number;
}

/** A wait leaves this many groups pending at most, in any program that a compiler would write. */
const MAX_PENDING_GROUPS = 1024;

function releases(ordering: Ordering): boolean {
  return ordering >= Ordering.release;
}

function acquires(ordering: Ordering): boolean {
  return ordering >= Ordering.acquire && ordering !== Ordering.release;
}

function agentsOf(wait: DecodedOperation): Agent[] {
  const group: AsyncGroup = wait.immediate("group");
  if (group !== AsyncGroup.bulk) return [group === AsyncGroup.copy ? Agent.copy : Agent.matrix];
  return wait.instruction?.modifiers.includes("read") ? [Agent.bulkRead] : [Agent.bulkRead, Agent.bulkWrite];
}

export class HappensBefore {
  readonly threads: Threads;
  /** By flat address. */
  private readonly published = new Map<number, ReleaseSequence>();
  private readonly mbarriers = new Map<number, Mbarrier>();
  /** By the address of a cluster's record: its number, and what has arrived in each phase of its barrier. */
  private readonly clusters = new Map<number, { readonly number: number; readonly phases: Map<number, Clock> }>();
  private readonly blocksPerCluster: number;

  constructor(private readonly state: LaunchState) {
    this.threads = new Threads(state);
    this.blocksPerCluster = volume(state.cluster);
  }

  /** `flat` is the word that the lanes access, or the number of a named barrier. */
  synchronize(operation: DecodedOperation, lanes: number, space: Space, flat: number): void {
    const { threads } = this;
    switch (operation.primitive) {
      case memory.loadMemory:
      case memory.storeMemory:
      case atomic.updateMemory:
        this.accessStrongly(operation, lanes, space, flat);
        break;
      case memory.fence:
        this.fence(operation.immediate("ordering"), operation.immediate("scope"), lanes);
        break;
      case barriers.barrier: {
        const { arrivals } = threads.runningBlock;
        arrivals[flat] = join(arrivals[flat], threads.momentOf(threads.runningWarp)(ALL_LANES));
        break;
      }
      case mbarriers.updateMbarrier:
      case mbarriers.testMbarrier:
      case copies.copyBulk:
        this.useMbarrier(operation, lanes, flat);
        break;
      case copies.commitGroup:
        this.commit(operation.immediate("group"), lanes);
        break;
      case copies.waitGroup:
        this.waitForGroups(operation, lanes);
        break;
      case clusters.arriveAtCluster:
      case clusters.waitForCluster:
        this.useClusterBarrier(operation, lanes);
        break;
    }
  }

  /**
   * Whether a lane comes after a strong read that saw the releases at a word. Those writes are then behind it too,
   * although each came after its own fence. So the block that takes the last ticket may reset the counter.
   */
  hasObserved(lane: number, flat: number): boolean {
    const word = this.published.get(flat - (flat % 4)) ?? this.published.get(flat - (flat % 8));
    return word?.observer !== undefined && this.threads.follows(lane, word.observer);
  }

  joinLanes(lanes: number): void {
    const warp = this.threads.runningWarp;
    warp.known.set(lanes, warp.known.of(lanes));
    this.shareFences([warp], lanes);
  }

  passBarrier(id: number, waiting: number, isWhole: boolean): void {
    const { threads } = this;
    const block = threads.runningBlock;
    const waiters = lanesOf(waiting).map((index) => threads.warpAt(index));
    const warps = isWhole ? block.warps.flatMap((warp) => warp ?? []) : waiters;
    const clocks = warps.map((warp) => (isWhole ? warp.known.of(ALL_LANES) : threads.momentOf(warp)(ALL_LANES)));
    const joined = clocks.reduce(join, block.arrivals[id]);
    block.arrivals[id] = undefined;
    if (isWhole) block.common = join(block.common, joined);
    for (const { known } of warps) known.set(ALL_LANES, isWhole ? undefined : joined);
    this.shareFences(warps, ALL_LANES);
  }

  /**
   * Threads that meet may divide a release or an acquire among them: all fence and then one takes a ticket, or one sees
   * a flag and then all fence.
   */
  private shareFences(warps: readonly WarpOrder[], lanes: number): void {
    for (const scope of this.scopesUpTo(Scope.device)) {
      const fenced = warps.map((warp) => fencedBy(warp, scope, lanes)).reduce(join, undefined);
      const seen = warps.map((warp) => warp.seen[scope]?.of(lanes)).reduce(join, undefined);
      const fence = (): Clock => fenced;
      for (const warp of warps) {
        if (fenced) setFence(warp, scope, lanes, fence);
        if (seen) seenBy(warp, scope).set(lanes, seen);
      }
    }
  }

  /** The scopes up to `scope` that hold different threads in this launch. */
  private scopesUpTo(scope: Scope): Scope[] {
    const scopes = this.blocksPerCluster > 1 ? [Scope.block, Scope.cluster, Scope.device] : [Scope.block, Scope.device];
    return scopes.filter((narrower) => narrower <= scope);
  }

  /** A number for the running thread's block, cluster or device. */
  private domainOf(scope: Scope): number {
    const { number } = this.threads.runningBlock;
    if (scope === Scope.block) return 2 * number;
    return scope === Scope.cluster ? 2 * Math.floor(number / this.blocksPerCluster) + 1 : -1;
  }

  /** What a write publishes to a scope: all so far if it is a release, and else what came before the last fence. */
  private released(ordering: Ordering, scope: Scope, lanes: number): Clock {
    const warp = this.threads.runningWarp;
    return releases(ordering) ? this.threads.momentOf(warp)(lanes) : fencedBy(warp, scope, lanes);
  }

  /** A read that is no acquire leaves what it has seen to the next fence. */
  private see(ordering: Ordering, scope: Scope, lanes: number, clock: Clock): void {
    const warp = this.threads.runningWarp;
    if (clock) (acquires(ordering) ? warp.known : seenBy(warp, scope)).add(lanes, clock);
  }

  private accessStrongly(operation: DecodedOperation, lanes: number, space: Space, flat: number): void {
    const { primitive } = operation;
    const ordering: Ordering = operation.immediate("ordering");
    // Shared memory serves block after block at the same flat address, and none of them may see another's.
    const reach = Math.min(operation.immediate("scope"), space === Space.shared ? Scope.cluster : Scope.device);
    const scopes = this.scopesUpTo(reach);
    // A store ends the sequence of releases at its word. An atomic operation carries it on.
    if (primitive === memory.storeMemory) this.published.delete(flat);
    if (primitive !== memory.loadMemory) this.publish(ordering, scopes, lanes, flat);

    const word = this.published.get(flat);
    if (!word || primitive === memory.storeMemory) return;
    if (!acquires(ordering) && !usesResult(operation.site)) {
      if (primitive === atomic.updateMemory) word.observer = undefined;
      return;
    }
    for (const scope of scopes) this.see(ordering, scope, lanes, word.releasedTo(this.domainOf(scope)));
    // The lanes of an atomic operation take turns, so only the last has seen them all.
    const observers = primitive === memory.loadMemory ? lanes : 1 << (31 - Math.clz32(lanes));
    // The access came just before the tick that brought it here.
    word.observer = { warp: this.threads.runningWarp.number, lanes: observers, time: this.threads.now - 1 };
  }

  private publish(ordering: Ordering, scopes: readonly Scope[], lanes: number, flat: number): void {
    const warp = this.threads.runningWarp;
    const now = releases(ordering) ? this.threads.momentOf(warp) : undefined;
    for (const scope of scopes) {
      const moments: [Moment, number][] = now ? [[now, lanes]] : lastFences(warp, scope, lanes);
      for (const [moment, group] of moments) {
        const word = this.published.get(flat) ?? new ReleaseSequence();
        this.published.set(flat, word);
        word.add({ domain: this.domainOf(scope), moment, lanes: group });
      }
    }
  }

  private fence(ordering: Ordering, reach: Scope, lanes: number): void {
    const warp = this.threads.runningWarp;
    const scopes = this.scopesUpTo(reach);
    for (const scope of acquires(ordering) ? scopes : []) {
      if (warp.seen[scope]) warp.known.addEach(lanes, warp.seen[scope]);
    }
    const moment = this.threads.momentOf(warp);
    for (const scope of releases(ordering) ? scopes : []) setFence(warp, scope, lanes, moment);
  }

  /** It is called before the operation, so it learns of a completed phase at the next use, from the parity. */
  private useMbarrier(operation: DecodedOperation, lanes: number, flat: number): void {
    const { threads } = this;
    const { primitive } = operation;
    const action = primitive === mbarriers.updateMbarrier ? operation.immediate("action") : undefined;
    const mbarrier = this.mbarriers.get(flat);
    if (!mbarrier || action === MbarrierAction.initialize) {
      this.mbarriers.set(flat, { arrived: undefined, completed: undefined, parity: 0 });
      return;
    }
    const parity = this.state.heap.get(flat, 4) >>> 31;
    if (parity !== mbarrier.parity) mbarrier.completed = mbarrier.arrived;
    mbarrier.parity = parity;

    const warp = threads.runningWarp;
    const arrive = (clock: Clock): void => {
      mbarrier.arrived = join(mbarrier.arrived, clock);
    };
    if (primitive === mbarriers.testMbarrier) {
      this.see(operation.immediate("ordering"), Scope.block, lanes, mbarrier.completed);
    } else if (primitive === copies.copyBulk) {
      arrive(
        threads.workOf(
          warp,
          lanes,
          this.state.interpreter.mbarrierAgent(operation.address, lowestLane(lanes)),
          threads.now,
        ),
      );
      arrive(this.released(Ordering.release, Scope.block, lanes));
    } else {
      if (action === MbarrierAction.arriveAfterCopies) arrive(threads.workOf(warp, lanes, Agent.copy, threads.now));
      arrive(this.released(operation.immediate("ordering"), Scope.block, lanes));
    }
  }

  private commit(group: AsyncGroup, lanes: number): void {
    const { commits } = this.threads.runningWarp;
    commits[group] ??= [];
    for (const lane of lanesOf(lanes)) {
      commits[group][lane] ??= [];
      if (commits[group][lane].push(this.threads.now) > MAX_PENDING_GROUPS) commits[group][lane].shift();
    }
  }

  /** Each lane learns of its own work alone. */
  private waitForGroups(wait: DecodedOperation, lanes: number): void {
    const { threads } = this;
    const warp = threads.runningWarp;
    const pending = wait.immediate("pending") | 0;
    for (const lane of lanesOf(lanes)) {
      const commits = warp.commits[wait.immediate("group")]?.[lane] ?? [];
      const covered = commits.splice(0, commits.length - Math.max(pending, 0));
      const time = pending < 0 ? threads.now : covered.at(-1);
      if (time === undefined) continue;
      for (const agent of agentsOf(wait)) warp.known.add(1 << lane, threads.workOf(warp, 1 << lane, agent, time));
    }
  }

  private useClusterBarrier(operation: DecodedOperation, lanes: number): void {
    const { heap, worker } = this.state;
    const { known, clusterArrivals } = this.threads.runningWarp;
    const record = heap.get(heap.get(worker, Worker.block), Block.cluster);
    const number = this.domainOf(Scope.cluster);
    const last = this.clusters.get(record);
    const { phases } = last?.number === number ? last : { phases: new Map<number, Clock>() };
    this.clusters.set(record, { number, phases });

    for (const [arrivals = 0, group] of groupLanes(clusterArrivals, lanes)) {
      if (operation.primitive === clusters.waitForCluster) {
        known.add(group, phases.get(arrivals));
        continue;
      }
      const released = this.released(
        operation.immediate("ordering"),
        this.scopesUpTo(Scope.cluster).at(-1) as Scope,
        group,
      );
      phases.set(arrivals + 1, join(phases.get(arrivals + 1), released));
      phases.delete(arrivals - 1);
      for (const lane of lanesOf(group)) clusterArrivals[lane] = arrivals + 1;
    }
  }
}
