// `mask` holds all the lanes that have met, which may be several groups with a member mask each.

import {
  MatchImmediate,
  MatchMode,
  Operation,
  PLANE_BYTES,
  ReduceWarpImmediate,
  ShuffleImmediate,
  ShuffleMode,
  Status,
  VoteImmediate,
  VoteMode,
} from "../../generated/abi";
import { destination, immediate, source } from "../operands";
import {
  blendChunk,
  CHUNK_BYTES,
  fillLanes,
  laneOf,
  lanesEqualTo,
  maskOf,
  planeOf,
  setLane,
  toPredicate,
} from "../planes";
import { reduce } from "../reduction";
import { gatherWords } from "../transfer";
import { worker } from "../worker";

/** The lanes of `rest` that share the member mask of its lowest. */
function nextGroup(operation: Operation, rest: u32): u32 {
  const members = source(operation, 0);
  return lanesEqualTo(members, laneOf(members, ctz(rest))) & rest;
}

export function syncWarp(_operation: Operation, _mask: u32): Status {
  return Status.running;
}

/** The lane that each of four lanes reads, or -1 if that is out of range (PTX ISA, "shfl.sync"). */
export function shuffleSources(mode: ShuffleMode, lanes: v128, b: v128, c: v128): v128 {
  const laneBits = i32x4.splat(31);
  const distance = v128.and(b, laneBits);
  const segmentMask = v128.and(i32x4.shr_u(c, 8), laneBits);
  const minLane = v128.and(lanes, segmentMask);
  const maxLane = v128.or(minLane, v128.andnot(v128.and(c, laneBits), segmentMask));
  let from = v128.or(minLane, v128.andnot(distance, segmentMask));
  if (mode === ShuffleMode.up) from = i32x4.sub(lanes, distance);
  if (mode === ShuffleMode.down) from = i32x4.add(lanes, distance);
  if (mode === ShuffleMode.butterfly) from = v128.xor(lanes, distance);
  return v128.or(from, mode === ShuffleMode.up ? i32x4.gt_s(maxLane, from) : i32x4.gt_s(from, maxLane));
}

export function shuffleSource(mode: ShuffleMode, lane: i32, b: i32, c: i32): i32 {
  return i32x4.extract_lane(shuffleSources(mode, i32x4.splat(lane), i32x4.splat(b), i32x4.splat(c)), 0);
}

/** What an absent lane gives a shuffle is undefined; zero keeps it from depending on how registers were allocated. */
export function zeroAbsentLanes(to: usize, from: usize, mask: u32): void {
  const present = inline.always(planeOf(mask));
  for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
    v128.store(to + at, v128.and(v128.load(from + at), v128.load(present + at)));
  }
}

export function shuffle(operation: Operation, mask: u32): Status {
  const mode: ShuffleMode = immediate(operation, ShuffleImmediate.mode);
  const b = source(operation, 2);
  const c = source(operation, 3);
  const values = destination(operation, 0);
  const inRange = destination(operation, 1);
  const offered = worker.results;
  const offsets = offered + PLANE_BYTES;
  zeroAbsentLanes(offered, source(operation, 1), mask);
  const present = inline.always(planeOf(mask));
  for (let at: u32 = 0; at < PLANE_BYTES; at += CHUNK_BYTES) {
    const lanes = v128.load(worker.laneIndices + at);
    const wanted = inline.always(shuffleSources(mode, lanes, v128.load(b + at), v128.load(c + at)));
    const isInRange = i32x4.ge_s(wanted, i32x4.splat(0));
    v128.store(offsets, i32x4.shl(v128.bitselect(wanted, lanes, isInRange), 2));
    inline.always(blendChunk(values, at, inline.always(gatherWords(offsets, <u32>offered)), present));
    inline.always(blendChunk(inRange, at, isInRange, present));
  }
  return Status.running;
}

export function vote(operation: Operation, mask: u32): Status {
  const mode: VoteMode = immediate(operation, VoteImmediate.mode);
  const predicates = maskOf(source(operation, 1));
  for (let rest = mask; rest !== 0; ) {
    const group = nextGroup(operation, rest);
    const ballot = predicates & group;
    let result = ballot;
    if (mode === VoteMode.all) result = toPredicate(ballot === group);
    if (mode === VoteMode.any) result = toPredicate(ballot !== 0);
    if (mode === VoteMode.uniform) result = toPredicate(ballot === group || ballot === 0);
    fillLanes(destination(operation, 0), result, group);
    rest &= ~group;
  }
  return Status.running;
}

export function match(operation: Operation, mask: u32): Status {
  const needsAll = immediate(operation, MatchImmediate.mode) === MatchMode.all;
  const low = source(operation, 1);
  const high = source(operation, 2);
  for (let rest = mask; rest !== 0; ) {
    const group = nextGroup(operation, rest);
    for (let unmatched = group; unmatched !== 0; ) {
      const lane = ctz(unmatched);
      const peers = lanesEqualTo(low, laneOf(low, lane)) & lanesEqualTo(high, laneOf(high, lane)) & group;
      fillLanes(destination(operation, 0), needsAll && peers !== group ? 0 : peers, peers);
      fillLanes(destination(operation, 1), toPredicate(peers === group), peers);
      unmatched &= ~peers;
    }
    rest &= ~group;
  }
  return Status.running;
}

export function reduceWarp(operation: Operation, mask: u32): Status {
  const reduction = immediate(operation, ReduceWarpImmediate.reduction);
  const values = source(operation, 1);
  for (let rest = mask; rest !== 0; ) {
    const group = nextGroup(operation, rest);
    let total = laneOf(values, ctz(group));
    for (let lanes = group & (group - 1); lanes !== 0; lanes &= lanes - 1) {
      total = <u32>reduce(reduction, 4, total, laneOf(values, ctz(lanes)), 0, false);
    }
    fillLanes(destination(operation, 0), total, group);
    rest &= ~group;
  }
  return Status.running;
}

export function elect(operation: Operation, mask: u32): Status {
  for (let rest = mask; rest !== 0; ) {
    const group = nextGroup(operation, rest);
    fillLanes(destination(operation, 0), ctz(group), group);
    fillLanes(destination(operation, 1), toPredicate(false), group);
    setLane(destination(operation, 1), ctz(group), toPredicate(true));
    rest &= ~group;
  }
  return Status.running;
}

export function activeMask(operation: Operation, mask: u32): Status {
  fillLanes(destination(operation, 0), mask, mask);
  return Status.running;
}
