// Device memory is mapped into one aligned 4 GiB window for as long as it has room. Every address there has the same
// high word, so a 32-bit module reaches any such buffer by its low word alone, also through a pointer in other data.

import { alignUp } from "@ptxkit/backend";
import { cu, getHandle, getInteger, hasCode } from "../calls.ts";
import { GLOBAL_END, GLOBAL_START } from "../narrow/address-map.ts";
import * as C from "../raw/constants.ts";
import { encodeStruct } from "../raw/structs.ts";
import { FreeList } from "./free-list.ts";
import type { Extent } from "./heap.ts";

const WINDOW_BYTES = 2 ** 32;
/** A rewritten module holds the high word, so the same place in every process lets the driver's JIT cache work. */
const PREFERRED_ADDRESS = 0x20_0000_0000n;

export class AddressWindow {
  readonly highWord: number;
  private readonly free = new FreeList(GLOBAL_START, GLOBAL_END);
  private readonly properties: Uint8Array;
  private readonly access: Uint8Array;
  private readonly granularity: number;
  private readonly reserved: bigint;

  /** Undefined where the device, or a limit on the process's address space, does not allow one. */
  static reserve(device: number): AddressWindow | undefined {
    const supported = getInteger(
      "cuDeviceGetAttribute",
      C.CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
      device,
    );
    try {
      return supported ? new AddressWindow(device) : undefined;
    } catch (error) {
      if (hasCode(error, "CUDA_ERROR_OUT_OF_MEMORY") || hasCode(error, "CUDA_ERROR_NOT_SUPPORTED")) return undefined;
      throw error;
    }
  }

  private constructor(device: number) {
    const location = { "location.type": C.CU_MEM_LOCATION_TYPE_DEVICE, "location.id": device };
    this.properties = encodeStruct("CUmemAllocationProp", { ...location, type: C.CU_MEM_ALLOCATION_TYPE_PINNED });
    this.access = encodeStruct("CUmemAccessDesc", { ...location, flags: C.CU_MEM_ACCESS_FLAGS_PROT_READWRITE });
    this.granularity = Number(
      getHandle("cuMemGetAllocationGranularity", this.properties, C.CU_MEM_ALLOC_GRANULARITY_MINIMUM),
    );
    // Twice the size holds an aligned window wherever the driver puts it.
    this.reserved = getHandle("cuMemAddressReserve", 2 * WINDOW_BYTES, 0, PREFERRED_ADDRESS, 0);
    this.highWord = Math.ceil(Number(this.reserved) / WINDOW_BYTES);
  }

  contains(address: bigint): boolean {
    return Number(address >> 32n) === this.highWord;
  }

  /** Undefined when the window has no room. */
  map(byteLength: number): Extent | undefined {
    const size = alignUp(byteLength, this.granularity);
    const lowWord = this.free.take(size);
    if (lowWord === undefined) return undefined;
    const address = (BigInt(this.highWord) << 32n) + BigInt(lowWord);
    try {
      this.commit(address, size);
    } catch (error) {
      this.free.give(lowWord, size);
      throw error;
    }
    const release = () => {
      cu.cuMemUnmap(address, size);
      this.free.give(lowWord, size);
    };
    return { address, byteLength: size, release };
  }

  release(): void {
    cu.cuMemAddressFree(this.reserved, 2 * WINDOW_BYTES);
  }

  private commit(address: bigint, size: number): void {
    const memory = getHandle("cuMemCreate", size, this.properties, 0);
    try {
      cu.cuMemMap(address, size, 0, memory, 0);
    } finally {
      // The mapping keeps the memory alive.
      cu.cuMemRelease(memory);
    }
    try {
      cu.cuMemSetAccess(address, size, this.access, 1);
    } catch (error) {
      cu.cuMemUnmap(address, size);
      throw error;
    }
  }
}
