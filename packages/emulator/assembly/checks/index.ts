// The checks' answers to the events of observer.ts.

import {
  Access,
  Block,
  BlockChecks,
  Opcode,
  Operation,
  Region,
  Space,
  SystemCall,
  SystemCallImmediate,
  WARP_NUMBER_SHIFT,
  WARP_SIZE,
} from "../../generated/abi";
import { FIRST_PURE_OPCODE, isCollective } from "../../generated/dispatch";
import { destination, immediate, source } from "../operands";
import { laneOf } from "../planes";
import { warpAt } from "../scheduler";
import { worker } from "../worker";
import { followArithmetic } from "./arithmetic";
import { forgetBlock, reportEndedBlock } from "./checker";
import { judgeSuspects } from "./conflicts";
import { checkContents, markStackAllocation, markWindow } from "./contents";
import { markMemory } from "./marks";
import { checkBarrierArrival, checkMembers } from "./meetings";
import { orderArrival, orderRelease, synchronizeOnHost, synchronizePath, tick } from "./order";
import { checkRaces, forgetAccesses } from "./races";
import { reserveSlots } from "./slots";
import { checksOfWarp, take } from "./state";
import { checkGuard, followOperation } from "./values";

/** Blocks are numbered cluster by cluster. */
function numberOf(block: Block): u32 {
  const launch = worker.launch;
  const row = block.clusterIndexZ * launch.clusterCountY + block.clusterIndexY;
  return (row * launch.clusterCountX + block.clusterIndexX) * launch.blocksPerCluster + block.clusterRank;
}

function startWarpChecks(block: Block, index: u32): void {
  const launch = worker.launch;
  const warp = warpAt(block, index);
  const checks = checksOfWarp(block.checks, index);
  warp.checks = checks;
  checks.number = (numberOf(block) << WARP_NUMBER_SHIFT) | index;
  checks.time = block.checks.startTime;
  checks.syncTime = checks.time;
  checks.lastPath = warp.live;
  checks.skippedLanes = 0;

  worker.warp = warp;
  if (worker.checker.followsValues) reserveSlots(warp.stackBytes);
  for (let lane: u32 = 0; lane < WARP_SIZE && launch.localWindowBytes !== 0; lane++) {
    markWindow(warp.localMemory + lane * warp.localStride, launch.localWindowBytes, worker.checker.localVariables);
  }
}

export function startBlockChecks(block: Block): void {
  const checker = worker.checker;
  if (block.clusterRank === 0) checker.clusterStartTime = tick();
  if (checker.residentBlocks === 0) checker.quietTime = checker.clusterStartTime;
  checker.residentBlocks += 1;

  const checks = BlockChecks.at(checker.spareBlocks ? checker.spareBlocks : take(BlockChecks.SIZE));
  checker.spareBlocks = checks.nextSpare;
  block.checks = checks;
  checks.startTime = checker.clusterStartTime;
  checks.barrierTime = checks.startTime;
  checks.hasClocks = 0;
  checks.hasFenced = 0;
  checks.nextVote = 0;
  for (let index: u32 = 0; index < worker.launch.warpCount; index++) startWarpChecks(block, index);
  const shared = Region.at(block.shared);
  markWindow(shared.flat, shared.byteLength, checker.sharedVariables);
}

export function endBlockChecks(block: Block): void {
  const checker = worker.checker;
  if (block.checks.hasClocks) forgetBlock();
  checker.residentBlocks -= 1;
  block.checks.nextSpare = checker.spareBlocks;
  checker.spareBlocks = <u32>block.checks.address;
}

export function checkWarpOperation(operation: Operation, active: u32): u32 {
  if (isCollective(operation.opcode)) checkMembers(operation, active);
  return worker.checker.followsValues ? followOperation(operation, active) : active;
}

/** In lockstep, lanes synchronise whenever they run together: after each access, and when their company changes. */
function keepInStep(mask: u32): void {
  const warp = worker.warp.checks;
  if (warp.lastPath === mask) return;
  if (mask & ~warp.lastPath) synchronizePath();
  warp.lastPath = mask;
}

/** Gives the lanes that are to run the operation. */
export function checkOperation(operation: Operation, mask: u32, active: u32): u32 {
  const checker = worker.checker;
  if (worker.launch.lockstep && checker.findsRaces) keepInStep(mask);
  if (operation.guard && checker.followsValues) checkGuard(operation, mask);
  if (active === 0) return 0;
  if (<u32>operation.opcode < FIRST_PURE_OPCODE) return checkWarpOperation(operation, active);
  if (checker.followsValues) inline.always(followArithmetic(operation, active));
  return active;
}

function markMalloc(operation: Operation, mask: u32): void {
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const flat = laneOf(destination(operation, 0), ctz(lanes));
    const size = flat ? laneOf(source(operation, 0), ctz(lanes)) : 0;
    markMemory(flat, size, worker.checker.heapMark);
    forgetAccesses(flat, size);
  }
}

function orderAfter(operation: Operation, mask: u32): void {
  if (worker.checker.suspectCount) judgeSuspects(operation);
  switch (<u32>operation.opcode) {
    case Opcode.loadMemory:
    case Opcode.storeMemory:
    case Opcode.updateMemory:
    case Opcode.accessSurface:
      if (worker.launch.lockstep) synchronizePath();
      break;
    case Opcode.fence:
      worker.block.checks.hasFenced = 1;
      synchronizeOnHost(operation, mask, Space.global, 0);
      if (worker.launch.lockstep) synchronizePath();
      break;
    case Opcode.commitGroup:
    case Opcode.waitGroup:
    case Opcode.arriveAtCluster:
    case Opcode.waitForCluster:
      synchronizeOnHost(operation, mask, Space.shared, 0);
      break;
  }
}

export function finishOperation(operation: Operation, mask: u32): void {
  const opcode: u32 = operation.opcode;
  if (opcode === Opcode.stackAllocate) markStackAllocation(operation, mask);
  if (opcode === Opcode.systemCall && immediate(operation, SystemCallImmediate.call) === SystemCall.malloc) {
    markMalloc(operation, mask);
  }
  if (worker.checker.findsRaces) orderAfter(operation, mask);
}

export function checkArrival(operation: Operation, lanes: u32, id: u32): void {
  checkBarrierArrival(operation, lanes);
  if (worker.checker.findsRaces) orderArrival(operation, lanes, id);
}

export function checkRelease(id: u32): void {
  const checks = worker.block.checks;
  checks.lastVote = checks.nextVote;
  checks.nextVote = 0;
  if (worker.checker.findsRaces) orderRelease(id);
}

/** A block's shared memory ends with it, though the rest of its cluster may still name it. */
function checkOwners(operation: Operation, mask: u32, flats: usize, access: Access): void {
  const first = worker.block.cluster;
  const stride = worker.launch.blockStride;
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const flat = laneOf(flats, ctz(lanes));
    const rank = (flat - Region.at(first.shared).flat) / stride;
    if (Block.at(first.address + rank * stride).liveWarps === 0) reportEndedBlock(operation, ctz(lanes), flat, access);
  }
}

export function checkAccess(
  operation: Operation,
  mask: u32,
  space: Space,
  flats: usize,
  size: u32,
  access: Access,
): void {
  const inside = checkContents(operation, mask, space, flats, size, access);
  if (inside === 0 || space === Space.local || !worker.checker.findsRaces) return;
  if (space === Space.shared && worker.launch.blocksPerCluster > 1) checkOwners(operation, inside, flats, access);
  checkRaces(operation, inside, space, flats, size, access);
}
