import { type DeviceModel, WARP_SIZE } from "./device-models.ts";
import { alignUp } from "./layout.ts";

export interface BlockDemands {
  readonly threadsPerBlock: number;
  readonly registersPerThread: number;
  /** Static and dynamic together. */
  readonly sharedBytes: number;
}

export type OccupancyLimit = "warps" | "blocks" | "registers" | "shared";

export interface Occupancy {
  /** 0 when not even one block fits. */
  readonly blocksPerMultiprocessor: number;
  readonly warpsPerMultiprocessor: number;
  /** Resident warps as a share of the most that a multiprocessor holds, from 0 to 1. */
  readonly occupancy: number;
  /** The scarcest resource; of several that allow the same number, the first in `blocksAllowedBy`. */
  readonly limitedBy: OccupancyLimit;
  /** The resident blocks that each resource would allow alone. Infinity for one that is not used. */
  readonly blocksAllowedBy: Readonly<Record<OccupancyLimit, number>>;
}

function blocksByRegisters(model: DeviceModel, warps: number, registersPerThread: number): number {
  if (registersPerThread > model.maxRegistersPerThread) return 0;
  const { registersPerMultiprocessor, registerUnit, warpGranularity } = model;
  const perWarp = registersPerThread * WARP_SIZE;
  if (model.registerAllocation === "block") {
    return Math.floor(registersPerMultiprocessor / alignUp(alignUp(warps, warpGranularity) * perWarp, registerUnit));
  }
  const warpGroups = Math.floor(registersPerMultiprocessor / alignUp(perWarp, registerUnit) / warpGranularity);
  return Math.floor((warpGroups * warpGranularity) / warps);
}

function blocksBySharedMemory(model: DeviceModel, sharedBytes: number): number {
  if (sharedBytes > model.maxSharedBytesPerBlock) return 0;
  const perBlock = alignUp(sharedBytes + model.reservedSharedBytesPerBlock, model.sharedUnit);
  return Math.floor(model.sharedBytesPerMultiprocessor / perBlock);
}

/** How many blocks of one kind a multiprocessor holds at once, and what stops it from holding more. */
export function computeOccupancy(model: DeviceModel, block: BlockDemands): Occupancy {
  const warps = Math.ceil(block.threadsPerBlock / WARP_SIZE);
  const isTooLarge = block.threadsPerBlock > model.maxThreadsPerBlock;
  const blocksAllowedBy = {
    warps: isTooLarge ? 0 : Math.floor(model.maxWarpsPerMultiprocessor / warps),
    blocks: model.maxBlocksPerMultiprocessor,
    registers: blocksByRegisters(model, warps, block.registersPerThread),
    shared: blocksBySharedMemory(model, block.sharedBytes),
  };
  const limits = Object.keys(blocksAllowedBy) as OccupancyLimit[];
  const limitedBy = limits.reduce((least, limit) => (blocksAllowedBy[limit] < blocksAllowedBy[least] ? limit : least));
  const blocks = blocksAllowedBy[limitedBy];
  return {
    blocksPerMultiprocessor: blocks,
    warpsPerMultiprocessor: blocks * warps,
    occupancy: (blocks * warps) / model.maxWarpsPerMultiprocessor,
    limitedBy,
    blocksAllowedBy,
  };
}
