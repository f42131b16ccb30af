// `mask` holds all the lanes that have met, which may be several groups with a member mask each.

import {
  MatchImmediate,
  MatchMode,
  Operation,
  ReduceWarpImmediate,
  ShuffleImmediate,
  ShuffleMode,
  Status,
  VoteImmediate,
  VoteMode,
} from "../../generated/abi";
import { destination, immediate, source } from "../operands";
import { fillLanes, hasLane, laneOf, lanesEqualTo, maskOf, setLane, toPredicate } from "../planes";
import { reduce } from "../reduction";

/** The lanes of `rest` that share the member mask of its lowest. */
function nextGroup(operation: Operation, rest: u32): u32 {
  const members = source(operation, 0);
  return lanesEqualTo(members, laneOf(members, ctz(rest))) & rest;
}

export function syncWarp(_operation: Operation, _mask: u32): Status {
  return Status.running;
}

/** The lane that `lane` reads, or -1 if that is out of range (PTX ISA, "shfl.sync"). */
export function shuffleSource(mode: ShuffleMode, lane: i32, b: i32, c: i32): i32 {
  const distance = b & 31;
  const segmentMask = (c >> 8) & 31;
  const minLane = lane & segmentMask;
  const maxLane = minLane | (c & 31 & ~segmentMask);
  if (mode === ShuffleMode.up) return lane - distance >= maxLane ? lane - distance : -1;
  let from = minLane | (distance & ~segmentMask);
  if (mode === ShuffleMode.down) from = lane + distance;
  if (mode === ShuffleMode.butterfly) from = lane ^ distance;
  return from <= maxLane ? from : -1;
}

export function shuffle(operation: Operation, mask: u32): Status {
  const mode: ShuffleMode = immediate(operation, ShuffleImmediate.mode);
  const a = source(operation, 1);
  const b = source(operation, 2);
  const c = source(operation, 3);
  const values = destination(operation, 0);
  const inRange = destination(operation, 1);
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const wanted = inline.always(shuffleSource(mode, lane, laneOf(b, lane), laneOf(c, lane)));
    const from = wanted < 0 ? lane : <u32>wanted;
    // What an absent lane gives is undefined; zero keeps it from depending on how registers were allocated.
    setLane(values, lane, hasLane(mask, from) ? laneOf(a, from) : 0);
    setLane(inRange, lane, toPredicate(wanted >= 0));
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
