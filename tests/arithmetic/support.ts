import { CudaContext } from "@ptxkit/api";
import { EmulatorBackend } from "../../packages/emulator/src/backend.ts";
import { Machine } from "../../packages/emulator/src/runtime/machine.ts";

/** The build that never uses the processor's own fused multiply-add. */
export function portableContext(): CudaContext {
  return new CudaContext(new EmulatorBackend(new Machine({ engine: "interpreter" }, "portable")));
}
