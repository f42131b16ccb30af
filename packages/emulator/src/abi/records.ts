// All the state of a run. It holds no host objects, so a launch can be paused, copied and resumed.

import { defineLayout } from "./layout.ts";
import { MatrixScratch } from "./matrix.ts";
import { BARRIER_RECORDS, PLANE_BYTES, WARP_SIZE } from "./warp.ts";

const planes = (count: number): { bytes: number } => ({ bytes: count * PLANE_BYTES });

/** The head of one bytecode operation. Its destinations, sources and immediates follow, a u32 each. */
export const Operation = defineLayout({
  opcode: "u16",
  /** How many PTX instructions begin here: none in the middle of one, several where some were optimised away. */
  steps: "u16",
  guard: "u32",
  byteLength: "u32",
  destinationCount: "u16",
  sourceCount: "u16",
  /** Index of the PTX instruction in its program. */
  site: "u32",
  /** 1 when no lane outside the mask has anything to lose in the destinations. */
  writesAllLanes: "u32",
});

/** How to fill one plane of the pool at the start of a launch. */
export const PoolEntry = defineLayout({
  /** 1 when `value` is an offset into the Launch record, not the word itself. */
  fromLaunch: "u32",
  value: "u32",
});

/** A range of addresses that may be accessed: a row of the allocation table, or a block's shared memory. */
export const Region = defineLayout({
  tag: "u32",
  start: "u32",
  /** 0 once the allocation is freed. */
  byteLength: "u32",
  /** Where `start` lies in Wasm memory; for an allocation that is `start` itself. */
  flat: "u32",
  kind: "u32",
});

/** Lanes of a warp that stand at one operation of one frame. Both are offsets: into the code, and into the stack. */
export const Path = defineLayout({ pc: "u32", frame: "u32", mask: "u32", state: "u32" });

export const Warp = defineLayout({
  index: "u32",
  state: "u32",
  /** Lanes that exist and have not exited. */
  live: "u32",
  pathCount: "u32",
  /** 1 after a strong read or a failed wait, until the warp next yields. */
  polled: "u32",
  /** How often a path has spun since it was last down to as few as `spinLanes`. */
  spins: "u32",
  spinLanes: "u32",
  barrier: "u32",
  barrierSite: "u32",
  /** The last barrier's `bar.red` votes: how many threads took part, and how many gave true. */
  barrierThreads: "u32",
  barrierVotes: "u32",
  /** The lanes that have arrived at the cluster's barrier in its current phase. */
  arrivedAtCluster: "u32",
  /** The planes that carry arguments, then the frames. Each lane has its own column, so frames may overlap. */
  stack: "u32",
  stackBytes: "u32",
  /** Lane n's local memory starts at `localMemory + n * localStride`. */
  localMemory: "u32",
  localStride: "u32",
  checks: { pointsTo: "WarpChecks" },
  /** For each lane, the first local address that is not allocated. */
  localTop: planes(1),
  /** One for each lane, and one for a path that faults while its lanes are already parked. */
  paths: { bytes: (WARP_SIZE + 1) * Path.SIZE },
});

export const Barrier = defineLayout({
  arrivedWarps: "u32",
  /** 0 for every warp that has not exited. */
  expectedWarps: "u32",
  threads: "u32",
  votes: "u32",
});

export const Block = defineLayout({
  indexX: "u32",
  indexY: "u32",
  indexZ: "u32",
  clusterIndexX: "u32",
  clusterIndexY: "u32",
  clusterIndexZ: "u32",
  inClusterX: "u32",
  inClusterY: "u32",
  inClusterZ: "u32",
  clusterRank: "u32",
  multiprocessor: "u32",
  /** The cluster's first block; the others follow at `Launch.blockStride`. */
  cluster: { pointsTo: "Block" },
  shared: { bytes: Region.SIZE },
  warps: "u32",
  liveWarps: "u32",
  /** The round in progress: whose turn it is, and whether any warp has run or spun in it. */
  turn: "u32",
  ran: "u32",
  spun: "u32",
  /** Rounds with a spin since the block last gave way, and how many in a row have left memory as it was. */
  spinRounds: "u32",
  idleRounds: "u32",
  /** A bit for each barrier at which some warp has arrived. */
  barriersInUse: "u32",
  barriers: { bytes: BARRIER_RECORDS * Barrier.SIZE },
  checks: { pointsTo: "BlockChecks" },
  /** In an observed run, the index of the warp for each turn of the round, a byte each. */
  turnOrder: { bytes: WARP_SIZE },
});

/** What is the same for every block. The parameter bytes follow it. */
export const Launch = defineLayout({
  gridX: "u32",
  gridY: "u32",
  gridZ: "u32",
  blockX: "u32",
  blockY: "u32",
  blockZ: "u32",
  clusterX: "u32",
  clusterY: "u32",
  clusterZ: "u32",
  clusterCountX: "u32",
  clusterCountY: "u32",
  clusterCountZ: "u32",
  blocksPerCluster: "u32",
  /** A predicate. */
  explicitCluster: "u32",
  gridId: "u32",
  dynamicSharedBytes: "u32",
  /** A pointer to the parameters, for kernels that take their address. */
  parametersLow: "u32",
  parametersHigh: "u32",
  /** What `%envreg1` and `%envreg2` hold in a cooperative launch: a pointer to the words of the grid's barrier. */
  workspaceHigh: "u32",
  workspaceLow: "u32",
  threadCount: "u32",
  warpCount: "u32",
  blockStride: "u32",
  /** 1 below sm_70: a barrier counts warps, and one path of a warp never gives way to another. */
  lockstep: "u32",
  code: "u32",
  /** For each function of the module, where it starts in the code; 0 for one that no pointer can name. */
  functionTable: "u32",
  functionCount: "u32",
  /** Three planes for each warp: %tid.x, .y and .z. */
  threadIndices: "u32",
  /** The local variables that the kernel starts with, gaps included. */
  localWindowBytes: "u32",
  /** The offset of the kernel's own frame in a warp's stack. */
  firstFrame: "u32",
  maxBulkBytes: "u64",
  allocations: "u32",
  allocationCount: "u32",
  /** Allocation tags in the order of their addresses, for 32-bit pointers. */
  tagsByAddress: "u32",
  tagCount: "u32",
  /** 1 once other threads of the host may run blocks too, so that atomics on global memory must be real ones. */
  concurrent: "u32",
});

/** The most operands that a collective operation has. */
export const COLLECTIVE_OPERANDS = 8;

/** One thread of the host running a launch: the interpreter's only mutable state. */
export const Worker = defineLayout({
  launch: { pointsTo: "Launch" },
  block: { pointsTo: "Block" },
  warp: { pointsTo: "Warp" },
  /** The address of the running path's frame. */
  frame: "u32",
  /** The address of the planes that hold constants, launch values and short-lived words. */
  pool: "u32",
  /** Warp instructions left before a pause. */
  fuel: "i32",
  /** What has been filled or copied in bulk since a block last started. */
  bulkBytes: "u64",
  /** The clock when the fuel runs out. */
  clockAtPause: "u64",
  /** Counts changes to shared and global memory, which tells progress from waiting. */
  memoryChanges: "u32",
  changesBeforeRound: "u32",
  /** The running path: where it was taken up, its lanes, and where the next path of its frame stands. */
  pc: "u32",
  pathMask: "u32",
  rejoinPc: "u32",

  faultKind: "u32",
  faultOperation: "u32",
  faultLane: "u32",
  faultSpace: "u32",
  faultAccess: "u32",
  faultSize: "u32",
  faultAddress: "u64",

  /** The mask that `maskPlane` spells out, with all ones in each of its lanes. */
  planeMask: "u32",
  maskPlane: planes(1),
  /** Each lane's own number. */
  laneIndices: planes(1),
  /** The flat address for each lane of the access in progress. */
  addresses: planes(1),
  /** Where an operation puts results that are then blended into its destinations. */
  results: planes(2),
  /** A stand-in operation, and its operands, for lanes that meet from different places. */
  meetingPlanes: planes(COLLECTIVE_OPERANDS),
  meetingOperation: { bytes: 128 },
  matrix: { bytes: MatrixScratch.SIZE },

  /** Where observers are shown the flat address of one lane's access. */
  laneAddress: planes(1),
  /** 1 from when an observer stops the run until it is resumed. */
  pausedByObserver: "u32",
  checker: { pointsTo: "Checker" },
  /** For `seed`: the generator's state, the instructions left of the turn, and `memoryChanges` when a warp last spun. */
  hasSeed: "u32",
  random: "u32",
  turnLeft: "u32",
  changesAtSpin: "u32",
  /** A byte for each site, 1 where the debugger wants a pause; or 0. */
  stopTable: "u32",
  /** A SiteCounts for each site, or 0 when the launch is not profiled. */
  siteCounts: "u32",
  /** 1 when the host wants to hear of every access. It tells one operation's from the next by their number. */
  tapsAccesses: "u32",
  operationNumber: "u32",
});
