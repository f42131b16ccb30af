import { FaultKind, HOST_CALL_BYTES, Operation, Status } from "../../generated/abi";
import { spend } from "../budget";
import { callSystem } from "../host";
import { fault, worker } from "../worker";

export function systemCall(operation: Operation, mask: u32): Status {
  if (!spend(popcnt(mask) * HOST_CALL_BYTES)) return fault(FaultKind.overBudget, operation, ctz(mask));
  worker.memoryChanges += 1;
  return callSystem(operation.address, mask) ? Status.running : fault(FaultKind.host, operation, ctz(mask));
}
