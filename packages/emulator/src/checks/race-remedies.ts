// The usual cure for a race, going by which instructions and threads take part.

import { formatDim3, volume } from "@ptxkit/backend";
import type { Dim3 } from "@ptxkit/parser";
import { Access, Agent, Ordering, Scope, Space } from "../abi/index.ts";
import type { Site } from "../program/encode.ts";
import type { Place } from "../reports/places.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import type { DecodedOperation } from "./operations.ts";
import { warpOf } from "./whereabouts.ts";

/** One side of a race. */
export interface Party {
  readonly operation: DecodedOperation;
  readonly place: Place;
  readonly access: Access;
}

function isSame(a: Dim3, b: Dim3): boolean {
  return formatDim3(a) === formatDim3(b);
}

function asynchronousRemedy(agent: Agent): string {
  const barrier = ", and other threads also need a barrier after that wait";
  if (agent === Agent.copy) return `cp.async is done only once its thread has waited for its group${barrier}`;
  if (agent === Agent.matrix) return `wgmma reads until wgmma.wait_group covers it${barrier}`;
  if (agent >= Agent.firstMbarrier)
    return "a bulk copy is done only once a wait has seen its mbarrier's phase complete";
  return `a bulk copy is done only once cp.async.bulk.wait_group covers it${barrier}`;
}

function isSwap({ instruction }: Site): boolean {
  return instruction?.modifiers.includes("cas") ?? false;
}

/** For a race in which a particular instruction takes part. */
function instructionRemedy(earlier: Party, later: Party): string | undefined {
  if (earlier.operation.instruction?.opcode === "mbarrier" || later.operation.instruction?.opcode === "mbarrier") {
    return "let one thread initialise the mbarrier, and put __syncthreads() before any other uses it";
  }
  if (later.operation.instruction?.opcode === "cp") {
    return "start a copy only after a barrier or an mbarrier that every earlier user of its bytes has reached";
  }
  const parties = [earlier, later];
  if (parties.some(({ operation }) => isSwap(operation.site)) && parties.some(({ access }) => access === Access.read)) {
    return "the first guess of a compare-and-swap loop must be an atomic read too, such as cuda::atomic_ref::load";
  }
  return undefined;
}

function threadRemedy(state: LaunchState, space: Space, earlier: Party, later: Party): string {
  const parties = [earlier, later];
  const inOneBlock = isSame(earlier.place.block, later.place.block);
  const inOneWarp = inOneBlock && warpOf(state, earlier.place) === warpOf(state, later.place);
  const orderings = parties.map(({ operation }) => operation.immediate("ordering"));
  if (orderings.every((ordering) => ordering > Ordering.weak)) {
    if (inOneWarp) return "from sm_70 on, volatile does not keep a warp's lanes in step: put __syncwarp() between them";
    const narrow = parties.some(({ operation }) => operation.immediate("scope") === Scope.block) ? "block" : "cluster";
    return `a scope of one ${narrow} does not cover the other thread: use the scope .gpu`;
  }
  if (earlier.operation.address === later.operation.address) {
    return "give each thread an element of its own, let only one of them write, or use an atomic operation";
  }
  if (orderings.every((ordering) => ordering === Ordering.weak) && state.program.bytecode.sites.some(isSwap)) {
    return "if a lock guards them, put __threadfence() after taking it and before releasing it; else use a barrier";
  }
  const atomic = "or make both atomic";
  if (inOneWarp) return `put __syncthreads() between them (__syncwarp() orders one warp's lanes), ${atomic}`;
  if (inOneBlock) return `put __syncthreads() between them, ${atomic}`;
  if (space === Space.shared && volume(state.cluster) > 1) return `put cluster.sync() between them, ${atomic}`;
  return `no barrier orders blocks: use two launches, or a flag with __threadfence() on both sides, ${atomic}`;
}

/** `agent` is the one that made the earlier access. */
export function raceRemedy(state: LaunchState, space: Space, earlier: Party, later: Party, agent: Agent): string {
  if (agent !== Agent.thread) return asynchronousRemedy(agent);
  return instructionRemedy(earlier, later) ?? threadRemedy(state, space, earlier, later);
}
