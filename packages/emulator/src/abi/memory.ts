/** Where an address points. Constants and addressed kernel parameters are read-only global allocations. */
export enum Space {
  global,
  shared,
  local,
  generic,
}

export enum Access {
  read,
  write,
  atomic,
}

export enum Ordering {
  weak,
  volatile,
  relaxed,
  acquire,
  release,
  acquireRelease,
  sequential,
}

export enum Scope {
  block,
  cluster,
  device,
  system,
}

export enum AllocationKind {
  global,
  constant,
  parameters,
  image,
}

/** What `atom`, `red` and `redux` do to two values. Integer operations take their width from the access. */
export enum Reduction {
  add,
  and,
  or,
  xor,
  minUnsigned,
  maxUnsigned,
  minSigned,
  maxSigned,
  increment,
  decrement,
  exchange,
  compareAndSwap,
  addF32,
  addF64,
  // These work on each half of a word.
  addF16,
  minF16,
  maxF16,
  addBf16,
  minBf16,
  maxBf16,
}

// A global pointer's high word is its tag: the allocation's index in the table, and above that its generation.
export const ALLOCATION_INDEX_BITS = 20;
export const ALLOCATION_INDEX_MASK = 2 ** ALLOCATION_INDEX_BITS - 1;

// The tags of generic addresses in the two windows. No allocation gets these indices.
export const SHARED_TAG = 0x10;
export const LOCAL_TAG = 0x20;
export const FIRST_ALLOCATION_INDEX = 0x40;

/** The lowest shared or local address, so that null and small negative indices fault. */
export const WINDOW_START = 1024;

/** The least distance between two local variables, so that an overrun can be told from an access to the next. */
export const LOCAL_GAP = 64;

/** The top byte of a shared address is 0 for the block's own memory, else 1 + the rank of a block of its cluster. */
export const CLUSTER_RANK_SHIFT = 24;

// A 32-bit module has no tags, so its generic windows lie above all allocations.
export const NARROW_WINDOW_BYTES = 0x0100_0000;
export const NARROW_SHARED_WINDOW = 0xfc00_0000;
export const NARROW_LOCAL_WINDOW = 0xfe00_0000;

/** Every byte of memory that nothing has written, and of a register read before it is set. */
export const FRESH_BYTE = 0xcd;

/** Function addresses are small numbers: this times one more than the function's index in its module. */
export const FUNCTION_ADDRESS_STEP = 16;
