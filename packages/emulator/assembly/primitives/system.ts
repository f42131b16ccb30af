import { FaultKind, Operation, Status } from "../../generated/abi";
import { callSystem } from "../host";
import { fault, worker } from "../worker";

export function systemCall(operation: Operation, mask: u32): Status {
  worker.memoryChanges += 1;
  return callSystem(operation.address, mask) ? Status.running : fault(FaultKind.host, operation, ctz(mask));
}
