import type { Occupancy } from "./occupancy.ts";

/** What the profiler counts. docs/profiler.md defines each. */
export const PROFILE_COUNTERS = [
  "instructions",
  "threadInstructions",
  "activeLanes",
  "branches",
  "divergentBranches",
  "globalAccesses",
  "globalTransactions",
  "globalBytesUsed",
  "globalBytesTransferred",
  "globalBytesWasted",
  "sharedAccesses",
  "sharedPasses",
  "bankConflicts",
  "localAccesses",
  "constantAccesses",
  "atomics",
  "barriers",
] as const;

export type ProfileCounter = (typeof PROFILE_COUNTERS)[number];

export type ProfileCounters = Readonly<Record<ProfileCounter, number>>;

/** One launch, counted under the rules of one device model. */
export interface LaunchProfile {
  /** The model, such as "sm_90". */
  readonly arch: string;
  readonly totals: ProfileCounters;
  /** Each PTX line that ran, in order. */
  readonly lines: readonly (ProfileCounters & { readonly line: number })[];
  /** The same counts by the lines that `.loc` names. */
  readonly sourceLines: readonly (ProfileCounters & { readonly file: string; readonly line: number })[];
  /** For this launch's block, with the emulator's estimate of its registers. */
  readonly occupancy: Occupancy;
}
