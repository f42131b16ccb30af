export type {
  BarrierSnapshot,
  LaunchProfile,
  MemorySpace,
  ProfileCounter,
  ProfileCounters,
} from "@ptxkit/backend";
export { costOfAccess } from "./costs.ts";
export { type DebugOptions, debugKernel } from "./debug-kernel.ts";
export { DebugSession } from "./session.ts";
export type * from "./types.ts";
export { formatMemory } from "./values.ts";
