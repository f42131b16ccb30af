import { GUARD_NEGATED, Opcode, Operation, SiteCounts, Space } from "../../generated/abi";
import { locate } from "../addressing";
import { guardMask, source } from "../operands";
import { laneOf, lanesEqualTo } from "../planes";
import { worker } from "../worker";

function splitsWarp(operation: Operation, mask: u32, active: u32): bool {
  const opcode: u32 = operation.opcode;
  if (opcode === Opcode.branch) return active !== 0 && active !== mask;
  if (opcode !== Opcode.branchIndexed && opcode !== Opcode.callIndirect) return false;
  const targets = source(operation, 0);
  return (mask & ~lanesEqualTo(targets, laneOf(targets, ctz(mask)))) !== 0;
}

function guardedLanes(counts: SiteCounts, mask: u32): u32 {
  if (!counts.guardAddress) return mask & guardMask(counts.guard, worker.frame, worker.pool);
  let set: u32 = 0;
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    if (load<u32>(locate(Space.local, counts.guardAddress, 4, ctz(lanes)))) set |= 1 << ctz(lanes);
  }
  return counts.guard & GUARD_NEGATED ? mask & ~set : set;
}

export function countOperation(operation: Operation, mask: u32, active: u32): void {
  const counts = SiteCounts.at(worker.siteCounts + operation.site * SiteCounts.SIZE);
  if (splitsWarp(operation, mask, active)) counts.splits += 1;
  if (operation.steps === 0) return;
  counts.instructions += 1;
  counts.threadInstructions += popcnt(mask);
  counts.activeLanes += popcnt(counts.guard ? guardedLanes(counts, mask) : mask);
}
