// The interpreter allocates nothing: it asks. Each of these may move what it grows, and gives false past the limit.

/** Makes the running warp's stack at least this large. */
export declare function growStack(bytes: u32): bool;

/** Gives each thread of the running warp at least this much local memory. */
export declare function growLocalMemory(bytes: u32): bool;
