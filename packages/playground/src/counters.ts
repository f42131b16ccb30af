import type { ProfileCounter } from "@ptxkit/api";

export const COUNTER_NAMES: Readonly<Record<ProfileCounter, string>> = {
  instructions: "Warp instructions",
  threadInstructions: "Thread instructions",
  activeLanes: "Active lanes",
  branches: "Branches",
  divergentBranches: "Divergent branches",
  globalAccesses: "Global accesses",
  globalTransactions: "Global transactions",
  globalBytesUsed: "Global bytes used",
  globalBytesTransferred: "Global bytes moved",
  globalBytesWasted: "Global bytes wasted",
  sharedAccesses: "Shared accesses",
  sharedPasses: "Shared passes",
  bankConflicts: "Bank conflicts",
  localAccesses: "Local accesses",
  constantAccesses: "Constant accesses",
  atomics: "Atomics",
  barriers: "Barriers",
};
