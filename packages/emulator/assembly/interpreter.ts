// The hot loop: one operation for all the lanes of a path at a time.

import { Opcode, Operation, PLANE_BYTES, Status, Warp } from "../generated/abi";
import { compute, FIRST_PURE_OPCODE, perform } from "../generated/dispatch";
import { afterOperation, beforeOperation, pausesBefore } from "./observer";
import { destination, guardMask, operandAt, pcOf } from "./operands";
import { park, spin } from "./paths";
import { copyLanes } from "./planes";
import { countInTurn, endsTurn } from "./shuffling";
import { worker } from "./worker";

export function blendResults(operation: Operation, mask: u32): void {
  for (let index: u32 = 0; index < <u32>operation.destinationCount; index++) {
    inline.always(copyLanes(destination(operation, index), worker.results + index * PLANE_BYTES, mask));
  }
}

function closesLoop(branch: Operation): bool {
  return operandAt(branch, 0) <= pcOf(branch);
}

/** Runs the path that `takePath` chose until it has to be parked. */
export function runPath(warp: Warp): Status {
  const code = worker.launch.code;
  const frame: usize = worker.frame;
  const pool: usize = worker.pool;
  const mask = worker.pathMask;
  const rejoinAt: usize = worker.rejoinPc === u32.MAX_VALUE ? u32.MAX_VALUE : code + worker.rejoinPc;
  let operation = Operation.at(code + worker.pc);
  let fuel = worker.fuel;
  let status = Status.parked;

  while (operation.address < rejoinAt) {
    if (OBSERVED && worker.hasSeed && operation.steps !== 0 && endsTurn()) {
      status = Status.waiting;
      break;
    }
    if ((fuel <= 0 && operation.steps !== 0) || (OBSERVED && operation.steps !== 0 && pausesBefore(operation, mask))) {
      status = Status.paused;
      break;
    }
    fuel -= operation.steps;
    if (OBSERVED && worker.hasSeed) countInTurn(operation.steps);

    let active = mask;
    if (operation.guard) active &= inline.always(guardMask(operation.guard, frame, pool));
    const opcode: u32 = operation.opcode;
    if (OBSERVED) active = beforeOperation(operation, mask, active);

    if (active === 0) {
      // The guard is off in every lane.
    } else if (opcode >= FIRST_PURE_OPCODE) {
      const redirect = operation.writesAllLanes || active === warp.live ? 0 : worker.results;
      compute(opcode, operation.address, frame, pool, active, redirect);
      if (redirect) blendResults(operation, active);
    } else if (opcode === Opcode.branch && active === mask && !(warp.polled && closesLoop(operation))) {
      operation = Operation.at(code + operandAt(operation, 0));
      continue;
    } else {
      worker.fuel = fuel;
      const outcome = perform(operation, active);
      if (outcome === Status.retry) return spin(pcOf(operation), mask);
      if (outcome === Status.faulted) park(pcOf(operation), mask);
      else if (OBSERVED) afterOperation(operation, active);
      if (outcome !== Status.running) return outcome;
    }
    operation = Operation.at(operation.address + operation.byteLength);
  }

  worker.fuel = fuel;
  park(pcOf(operation), mask);
  return status;
}
