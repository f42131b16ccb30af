import { GUARD_NEGATED, OPERAND_IN_POOL, Operation, PLANE_BYTES } from "../generated/abi";
import { maskOf } from "./planes";
import { worker } from "./worker";

/** The plane that an operand names. */
export function planeAt(operand: u32, frame: usize, pool: usize): usize {
  return operand + select<usize>(pool - OPERAND_IN_POOL, frame, operand & OPERAND_IN_POOL);
}

/** The u32s behind an operation's head: its destinations, then its sources, then its immediates. */
export function operandAt(operation: Operation, position: u32): u32 {
  return load<u32>(operation.address + (position << 2), Operation.SIZE);
}

export function destination(operation: Operation, index: u32): usize {
  return planeAt(operandAt(operation, index), worker.frame, worker.pool);
}

export function source(operation: Operation, index: u32): usize {
  return planeAt(operandAt(operation, operation.destinationCount + index), worker.frame, worker.pool);
}

export function immediate(operation: Operation, index: u32): u32 {
  return operandAt(operation, <u32>operation.destinationCount + operation.sourceCount + index);
}

/** The lanes that a guard leaves on. */
export function guardMask(guard: u32, frame: usize, pool: usize): u32 {
  const plane = planeAt(guard & (~(PLANE_BYTES - 1) | OPERAND_IN_POOL), frame, pool);
  const lanes = inline.always(maskOf(plane));
  return guard & GUARD_NEGATED ? ~lanes : lanes;
}

export function pcOf(operation: Operation): u32 {
  return <u32>operation.address - worker.launch.code;
}

export function pcAfter(operation: Operation): u32 {
  return pcOf(operation) + operation.byteLength;
}
