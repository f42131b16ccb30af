// The generic address space of a 32-bit module: global memory, and above it 16 MiB for each other state space.

/** Nothing is mapped below, so a null pointer faults. */
export const GLOBAL_START = 0x1000_0000;
export const GLOBAL_END = 0xf000_0000;

export const SPACE_BYTES = 0x100_0000;

export const SPACE_BASES = {
  param: 0xf800_0000,
  const: 0xfa00_0000,
  shared: 0xfc00_0000,
  local: 0xfe00_0000,
} as const;

export type WindowedSpace = keyof typeof SPACE_BASES;
