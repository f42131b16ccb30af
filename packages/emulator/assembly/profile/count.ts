import { Opcode, Operation, SiteCounts } from "../../generated/abi";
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

export function countOperation(operation: Operation, mask: u32, active: u32): void {
  const counts = SiteCounts.at(worker.siteCounts + operation.site * SiteCounts.SIZE);
  if (splitsWarp(operation, mask, active)) counts.splits += 1;
  if (operation.steps === 0) return;
  counts.instructions += 1;
  counts.threadInstructions += popcnt(mask);
  counts.activeLanes += popcnt(counts.guard ? mask & guardMask(counts.guard, worker.frame, worker.pool) : mask);
}
