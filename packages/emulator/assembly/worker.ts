import { FaultKind, Operation, Status, Worker } from "../generated/abi";

/** A Wasm global, so each instance has its own even when they share a memory. */
export let worker: Worker = Worker.at(0);

export function attach(to: Worker): void {
  worker = to;
}

/** Records a fault for the host to explain. */
export function fault(kind: FaultKind, operation: Operation, lane: u32): Status {
  worker.faultKind = kind;
  worker.faultOperation = <u32>operation.address;
  worker.faultLane = lane;
  return Status.faulted;
}
