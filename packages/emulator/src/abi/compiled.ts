// The state of compiled code, in scratch memory that each worker has to itself.

import { defineLayout } from "./layout.ts";

/** The head of the scratch memory. */
export const CompiledRun = defineLayout({
  worker: "u32",
  launch: "u32",
  block: { pointsTo: "Block" },
  /** Each warp has a frame that starts with a CompiledWarp. */
  frames: "u32",
  framesEnd: "u32",
  frameBytes: "u32",
  /** Where to go on: the running warp's frame, its segment, and its lanes. */
  frame: "u32",
  segment: "u32",
  mask: "u32",
  fuel: "i32",
  fuelAtBlockStart: "i32",
  /** The blocks that may still be started. */
  blocksLeft: "u32",
  multiprocessorCount: "u32",
  /** Which of the compiled code's tests left the block to the interpreter. */
  failedTest: "u32",
});

export const CompiledWarp = defineLayout({
  /** Where the warp's next turn starts. */
  segment: "u32",
  live: "u32",
  /** Its Warp record, and its three planes of %tid. */
  warp: "u32",
  threadIndices: "u32",
  /** The %tid.x, .y and .z of its first lane. */
  firstIndices: { bytes: 12 },
});

/** The addresses of a 32-bit module that were last given a tag. */
export const TagMemo = defineLayout({
  start: "u32",
  byteLength: "u32",
  tag: "u32",
  /** Where the generic window that holds them starts; 0 for an allocation. */
  window: "u32",
});

/** Accesses whose lanes lie at fixed distances from one address, and the region that they reached last. */
export const AccessSite = defineLayout({
  tag: "u32",
  start: "u32",
  /** How many addresses from `start` on keep all 32 lanes in the region. 0 when no region is known. */
  count: "u32",
  toFlat: "u32",
  space: "u32",
  access: "u32",
  alignment: "u32",
  /** The plane of distances, the greatest of them, and the bytes that each lane reaches from its own address. */
  distances: "u32",
  span: "u32",
  extent: "u32",
  /** For a load in a loop: the flat address that it read last, and how many more strides have been fetched ahead. */
  lastFlat: "u32",
  fetchedStrides: "i32",
  /** A sum of fetched bytes, without which the compiler would drop their loads. */
  fetchedSum: "u32",
});
