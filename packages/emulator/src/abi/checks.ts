// The state of the checks. docs/checks.md gives their rules.

import { defineLayout } from "./layout.ts";
import { PLANE_BYTES, WARP_SIZE } from "./warp.ts";

const words = (count: number): { bytes: number } => ({ bytes: 4 * count });

export const SHADOW_PAGE_SHIFT = 12;
export const SHADOW_PAGE_BYTES = 2 ** SHADOW_PAGE_SHIFT;
/** Pages are found through a directory of this many directories of this many pages. */
export const DIRECTORY_ENTRIES = 1024;

// Each byte of memory has a mark: its undefined bits, or else the one pattern that means "in no variable".
export const MARK_DEFINED = 0;
export const MARK_UNDEFINED = 0xff;
export const MARK_OUTSIDE = 0x5a;

/** The marks of a context's memory, which outlast launches. */
export const Marks = defineLayout({
  /** A page of marks that all wholly undefined pages share. */
  undefinedPage: "u32",
  sparePages: "u32",
  /** For each page of memory, its marks; 0 where all are `MARK_DEFINED`. */
  pages: words(DIRECTORY_ENTRIES * DIRECTORY_ENTRIES),
});

/** How the undefined bits of a pure primitive's sources reach its result; see `Undefinedness`. */
export enum Spread {
  mixes,
  bytewise,
  moves,
  shifts,
  and,
  or,
  selects,
  // The rest are for integer arithmetic.
  adds,
  subtracts,
  multiplies,
  equates,
}

/** What made a value undefined. It fills the low bits of an origin, under the pc of the operation. */
export enum OriginKind {
  // The first three are the spaces.
  global,
  shared,
  local,
  register,
}

export const ORIGIN_KIND_MASK = 3;

/** What makes an undefined value matter. */
export enum Use {
  stored,
  address,
  guard,
  target,
}

/** What is undefined in one plane of registers. */
export const Slot = defineLayout({
  /** The lanes with any undefined bit. The other fields mean nothing for the rest. */
  lanes: "u32",
  /** Those of them that nothing has set. These share one origin, and do not use the planes. */
  unset: "u32",
  unsetOrigin: "u64",
  padding: words(12),
  bits: { bytes: PLANE_BYTES },
  /** A u64 for each lane: the operation and its `OriginKind`, and above them the address, operand or source lane. */
  origins: { bytes: 2 * PLANE_BYTES },
});

/** Accesses are remembered in a table for each kind, so that kinds which cannot conflict are never searched. */
export enum Table {
  reads,
  writes,
  strongReads,
  strongWrites,
  asyncReads,
  asyncWrites,
}

export const TABLE_COUNT = 6;

/** A thread's asynchronous work is ordered apart from the thread, as if by one of these. */
export enum Agent {
  thread,
  copy,
  bulkRead,
  bulkWrite,
  matrix,
  /** The rest stand for bulk copies that signal an mbarrier, by its address. */
  firstMbarrier,
}

export const AGENT_COUNT = 64;
/** In `Cell.what`: the same thread stored another value here since it last synchronised. */
export const CELL_CHANGED = AGENT_COUNT;
export const CELL_PC_SHIFT = 5;

/** A warp's number is its block's, shifted by this, plus its index. */
export const WARP_NUMBER_SHIFT = 5;
export const SECTOR_BYTES = 32;

/**
 * An access to a sector, a word or a byte. In a sector the lanes take equal shares, in order; in the others each lane
 * touches all of it. Without lanes, it is a Branch.
 */
export const Cell = defineLayout({
  warp: "u32",
  lanes: "u32",
  time: "u32",
  /** The operation's pc, `CELL_CHANGED` and the `Agent`. */
  what: "u32",
});

/** A list of accesses or, with no capacity, the cells of the parts. All zero, it is empty. */
export const Branch = defineLayout({ cells: "u32", lanes: "u32", latest: "u32", count: "u16", capacity: "u16" });

/** What one launch has done to a page of memory. */
export const ShadowPage = defineLayout({
  /** For each table, a cell for each sector, and the time of the latest access. */
  cells: words(TABLE_COUNT),
  latest: words(TABLE_COUNT),
  /** For each word, the origin of the undefined value that was stored there. */
  origins: "u32",
  /** 1 once a release has been published in it. */
  hasReleases: "u32",
});

/** Two writes that are a race unless they turn out to store the same value. */
export const Suspect = defineLayout({
  earlier: { bytes: Cell.SIZE },
  earlierLane: "u32",
  lane: "u32",
  flat: "u32",
  size: "u32",
  space: "u32",
  before: "u32",
});

export const MAX_SUSPECTS = 64;

/** The host's answer to what a warp knows of another's work. It holds until the asking warp synchronises again. */
export const Knowledge = defineLayout({
  asker: "u32",
  askedAt: "u32",
  /** The asker's lanes that know just this. */
  askingLanes: "u32",
  agent: "u32",
  warp: "u32",
  padding: words(3),
  /** For each lane of `warp`, the time before which its work is known. */
  times: { bytes: PLANE_BYTES },
});

export const KNOWLEDGE_ENTRIES = 128;

export const WarpChecks = defineLayout({
  number: "u32",
  /** The time of its accesses, unless its block has passed a barrier since. */
  time: "u32",
  /** What any of its lanes did before this time is ordered for all of them. */
  syncTime: "u32",
  /** Once only some lanes have synchronised: a plane for each lane, with such a time for each other lane. */
  laneTimes: "u32",
  /** In lockstep, the lanes that last ran together. */
  lastPath: "u32",
  /** In lockstep, the lanes that were elsewhere when the warp arrived at `skippedBarrier`. */
  skippedLanes: "u32",
  skippedBarrier: "u32",
  /** A Slot for each plane of its stack. */
  slots: "u32",
  slotCount: "u32",
});

export const BlockChecks = defineLayout({
  nextSpare: "u32",
  startTime: "u32",
  /** What any of its threads did before this time is ordered for all of them. */
  barrierTime: "u32",
  /** 1 once the host keeps clocks for it. */
  hasClocks: "u32",
  hasFenced: "u32",
  /** The origin of an undefined vote for the barrier that is filling, and for the one before. */
  nextVote: "u64",
  lastVote: "u64",
  warps: { bytes: WARP_SIZE * WarpChecks.SIZE },
});

/** What the checks need to know of a PTX instruction that its operations do not tell. */
export const SiteChecks = defineLayout({
  /** The bits that its destination registers have. */
  registerBits: "u32",
  /** 1 for `bar.warp.sync`. Matrix instructions meet in the same way, but order no access. */
  ordersLanes: "u32",
  /** 1 for `wgmma`. */
  readsLater: "u32",
});

/** The most operands of a pure operation. */
export const SCRATCH_OPERANDS = 12;

export const Checker = defineLayout({
  findsRaces: "u32",
  followsValues: "u32",
  /** The mark of memory from `malloc`. */
  heapMark: "u32",
  /** Counts synchronisations in the whole launch. */
  now: "u32",
  clusterStartTime: "u32",
  residentBlocks: "u32",
  /** Every access before this time is that of a block which has ended. */
  quietTime: "u32",
  /** 1 once any thread has published a release in global memory. */
  hasReleases: "u32",
  /** A bit for each space in which two strong accesses may race. */
  looseSpaces: "u32",

  /** The `Spread` of each opcode, a byte each. */
  spreads: "u32",
  /** A SiteChecks for each site. */
  sites: "u32",
  /** The offset and size of each variable in the window, ascending, and then two zeros. */
  sharedVariables: "u32",
  localVariables: "u32",
  poolSlots: "u32",

  /** Zeroed memory to carve up. */
  spareStart: "u32",
  spareEnd: "u32",
  spareBlocks: "u32",
  /** Unused lists, by the logarithm of their capacity. */
  spareLists: words(8),
  suspectCount: "u32",
  suspects: { bytes: MAX_SUSPECTS * Suspect.SIZE },
  knowledge: { bytes: KNOWLEDGE_ENTRIES * Knowledge.SIZE },
  scratchOperation: words(32),
  scratchPlanes: { bytes: SCRATCH_OPERANDS * PLANE_BYTES },
  scratchSlot: { bytes: Slot.SIZE },
  directories: words(DIRECTORY_ENTRIES),
});
