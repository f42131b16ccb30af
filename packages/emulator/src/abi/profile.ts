import { defineLayout } from "./layout.ts";

/** What the interpreter counts at one site of a profiled program. */
export const SiteCounts = defineLayout({
  /** The instruction's guard, as an operation holds one. Its first operation may have none, or the opposite. */
  guard: "u32",
  /** For a guard that is a module-scope register, its local address, which stands in for the plane. Else 0. */
  guardAddress: "u32",
  instructions: "u64",
  threadInstructions: "u64",
  activeLanes: "u64",
  /** How often the lanes went different ways. */
  splits: "u64",
});
