// What the interpreter asks of the host. Each gives false if it fails, and may move what it grows.

/** Makes the running warp's stack at least this large. */
export declare function growStack(bytes: u32): bool;

/** Gives each thread of the running warp at least this much local memory. */
export declare function growLocalMemory(bytes: u32): bool;

/** Serves a `systemCall` operation for the lanes of `mask`. */
export declare function callSystem(operation: usize, mask: u32): bool;

/** Tells the profiler and the debugger of an access. Only the observed build calls it. */
export declare function tapAccess(operation: usize, mask: u32, space: u32, flats: usize, size: u32, access: u32): void;
