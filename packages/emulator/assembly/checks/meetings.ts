// Collective operations: who may meet where, and how undefined values pass between lanes.

import {
  ALL_LANES,
  Opcode,
  Operation,
  OriginKind,
  PathState,
  ShuffleImmediate,
  Slot,
  VoteImmediate,
  VoteMode,
  WARP_SIZE,
} from "../../generated/abi";
import { immediate, operandAt, pcOf, source } from "../operands";
import { frameOffset, pathAt } from "../paths";
import { hasLane, laneOf, lanesEqualTo } from "../planes";
import { shuffleSource } from "../primitives/collective";
import { worker } from "../worker";
import { reportSplitBarrier, reportWrongMask } from "./checker";
import { synchronizeLanes } from "./order";
import { ALL_BITS, bitsOf, makeOrigin, originOf, setUndefined, slotAt, slotsOfFrame } from "./slots";
import { siteOf } from "./state";

export function checkMembers(operation: Operation, mask: u32): void {
  const members = source(operation, 0);
  // Without `.sync` the mask is empty. Whether that is why is left to the host, unless it is likely.
  const excused = worker.launch.lockstep ? lanesEqualTo(members, 0) : 0;
  for (let lanes = mask & ~excused & ~lanesEqualTo(members, ALL_LANES); lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    if (!hasLane(laneOf(members, lane), lane)) reportWrongMask(operation, lane, laneOf(members, lane));
  }
}

/** The operation at which `locateLane` found a lane, the slots of its frame, and the lanes that stand with it. */
let laneOperation: Operation = Operation.at(0);
let laneSlots: usize = 0;
let lanePath: u32 = 0;

/** Lanes that met from different places ran a stand-in, and their paths still tell where each one stands. */
function locateLane(operation: Operation, lane: u32): void {
  const warp = worker.warp;
  laneOperation = operation;
  laneSlots = slotsOfFrame(frameOffset());
  lanePath = ALL_LANES;
  if (operation.address !== worker.meetingOperation) return;
  for (let index: u32 = 0; index < warp.pathCount; index++) {
    const path = pathAt(warp, index);
    if (path.state !== PathState.meeting || !hasLane(path.mask, lane)) continue;
    laneOperation = Operation.at(worker.launch.code + path.pc);
    laneSlots = slotsOfFrame(path.frame);
    lanePath = path.mask;
  }
}

function locatedSlot(position: u32): Slot {
  return slotAt(operandAt(laneOperation, position), laneSlots, worker.checker.poolSlots);
}

/** The undefinedness of what each lane brought as its sources from `first` up to `end`, in one slot. */
function gatherSlots(operation: Operation, mask: u32, first: u32, end: u32): Slot {
  const gathered = Slot.at(worker.checker.scratchSlot);
  gathered.lanes = 0;
  for (let rest = mask; rest !== 0; rest &= ~lanePath) {
    locateLane(operation, ctz(rest));
    for (let index = first; index < end; index++) {
      const slot = locatedSlot(operation.destinationCount + index);
      for (let lanes = slot.lanes & lanePath & rest; lanes !== 0; lanes &= lanes - 1) {
        setUndefined(gathered, ctz(lanes), bitsOf(slot, ctz(lanes)), originOf(slot, ctz(lanes)));
      }
    }
  }
  return gathered;
}

function spoilResult(operation: Operation, lane: u32, bits: u32, origin: u64): void {
  locateLane(operation, lane);
  setUndefined(locatedSlot(0), lane, bits, origin);
}

/** The lanes that `lane` has met. An empty member mask takes all that are there. */
function groupOf(operation: Operation, lane: u32, mask: u32): u32 {
  const members = laneOf(source(operation, 0), lane);
  return members ? members & mask : mask;
}

function followShuffle(operation: Operation, mask: u32): void {
  const values = gatherSlots(operation, mask, 1, 2);
  if (values.lanes === 0 && (mask & lanesEqualTo(source(operation, 0), ALL_LANES)) === ALL_LANES) return;
  const mode = immediate(operation, ShuffleImmediate.mode);
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const wanted = shuffleSource(mode, lane, laneOf(source(operation, 2), lane), laneOf(source(operation, 3), lane));
    const from = wanted < 0 ? lane : <u32>wanted;
    if (from !== lane && !hasLane(groupOf(operation, lane, mask), from)) {
      locateLane(operation, lane);
      const exited = hasLane(worker.warp.live, from) ? 0 : WARP_SIZE;
      spoilResult(operation, lane, ALL_BITS, makeOrigin(laneOperation, OriginKind.register, from + exited));
    } else if (hasLane(values.lanes, from)) {
      spoilResult(operation, lane, bitsOf(values, from), originOf(values, from));
    }
  }
}

/** Every lane's value counts in every lane's result, but in a ballot only for its own bit. */
function followReduction(operation: Operation, mask: u32): void {
  const values = gatherSlots(operation, mask, 1, operation.sourceCount);
  const isBallot = operation.opcode === Opcode.vote && immediate(operation, VoteImmediate.mode) === VoteMode.ballot;
  for (let lanes = values.lanes ? mask : 0; lanes !== 0; lanes &= lanes - 1) {
    const spoilers = values.lanes & groupOf(operation, ctz(lanes), mask);
    if (spoilers) spoilResult(operation, ctz(lanes), isBallot ? spoilers : ALL_BITS, originOf(values, ctz(spoilers)));
  }
}

/** In lockstep a barrier waits for no lane, so those that were elsewhere show only when they reach another. */
function checkSkippedBarrier(operation: Operation, mask: u32): void {
  const warp = worker.warp.checks;
  const late = warp.skippedLanes & mask;
  if (late && warp.skippedBarrier !== pcOf(operation)) {
    const skipped = Operation.at(worker.launch.code + warp.skippedBarrier);
    reportSplitBarrier(operation, late, skipped, worker.warp.live & ~warp.skippedLanes);
  }
  warp.skippedLanes = worker.warp.live & ~mask;
  warp.skippedBarrier = pcOf(operation);
}

function checkOneBarrier(operation: Operation, mask: u32): void {
  locateLane(operation, ctz(mask));
  const first = laneOperation;
  const firstLanes = lanePath;
  for (let rest = mask & ~lanePath; rest !== 0; rest &= ~lanePath) {
    locateLane(operation, ctz(rest));
    if (laneOperation.site !== first.site) reportSplitBarrier(first, firstLanes, laneOperation, lanePath);
  }
}

export function checkBarrierArrival(operation: Operation, mask: u32): void {
  if (worker.launch.lockstep) checkSkippedBarrier(operation, mask);
  else if (operation.address === worker.meetingOperation) checkOneBarrier(operation, mask);
  if (!worker.checker.followsValues) return;
  const votes = gatherSlots(operation, mask, 3, 4);
  if (votes.lanes) worker.block.checks.nextVote = originOf(votes, ctz(votes.lanes));
}

export function finishMeeting(operation: Operation, mask: u32): void {
  const opcode: u32 = operation.opcode;
  if (opcode === Opcode.syncWarp && worker.checker.findsRaces && siteOf(operation).ordersLanes) {
    const members = source(operation, 0);
    for (let rest = mask; rest !== 0; ) {
      const group = lanesEqualTo(members, laneOf(members, ctz(rest))) & rest;
      synchronizeLanes(group | laneOf(members, ctz(rest)));
      rest &= ~group;
    }
  }
  if (!worker.checker.followsValues) return;
  if (opcode === Opcode.shuffle) followShuffle(operation, mask);
  if (opcode === Opcode.vote || opcode === Opcode.match || opcode === Opcode.reduceWarp)
    followReduction(operation, mask);
}
