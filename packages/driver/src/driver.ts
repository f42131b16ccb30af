// Starting the driver, and what it says of its devices.

import { CudaException, type DeviceInfo, nearestDeviceModel, WARP_SIZE } from "@ptxkit/backend";
import { cu, getHandle, getInteger } from "./calls.ts";
import * as C from "./raw/constants.ts";
import { libraryPath, loadLibrary } from "./raw/library.ts";

const WAY_OUT = 'Use backend "emulator" or "auto" to run without a GPU.';

function describeDevice(ordinal: number): DeviceInfo {
  const device = getInteger("cuDeviceGet", ordinal);
  const attribute = (id: number) => getInteger("cuDeviceGetAttribute", id, device);
  const name = Buffer.alloc(256);
  cu.cuDeviceGetName(name, name.length - 1, device);
  const major = attribute(C.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  const minor = attribute(C.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  const staticShared = attribute(C.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  return Object.freeze({
    ...nearestDeviceModel(major * 10 + minor),
    name: name.toString("utf8", 0, name.indexOf(0)),
    ordinal,
    totalMemoryBytes: Number(getHandle("cuDeviceTotalMem_v2", device)),
    multiprocessorCount: attribute(C.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
    maxThreadsPerBlock: attribute(C.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
    maxBlock: {
      x: attribute(C.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
      y: attribute(C.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
      z: attribute(C.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z),
    },
    maxGrid: {
      x: attribute(C.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
      y: attribute(C.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
      z: attribute(C.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z),
    },
    maxStaticSharedBytes: staticShared,
    maxSharedBytesPerBlock: Math.max(staticShared, attribute(C.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)),
    maxConstBytes: attribute(C.CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY),
    supportsCooperativeLaunch: attribute(C.CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) !== 0,
    maxWarpsPerMultiprocessor: attribute(C.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / WARP_SIZE,
    maxBlocksPerMultiprocessor: attribute(C.CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
    registersPerMultiprocessor: attribute(C.CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
    sharedBytesPerMultiprocessor: attribute(C.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
    reservedSharedBytesPerBlock: attribute(C.CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK),
  });
}

function findDevices(): readonly DeviceInfo[] {
  try {
    loadLibrary();
  } catch (cause) {
    const message =
      `the CUDA driver (${libraryPath()}) could not be loaded: ${(cause as Error).message}. ` +
      `Install NVIDIA's driver, or set PTXKIT_CUDA_LIBRARY to its path. ${WAY_OUT}`;
    throw new CudaException("CUDA_ERROR_NO_DRIVER", message, { cause });
  }
  const advice = `Check that nvidia-smi lists a GPU and that CUDA_VISIBLE_DEVICES does not hide it. ${WAY_OUT}`;
  try {
    cu.cuInit(0);
  } catch (cause) {
    const { code, errorCode, message } = cause as CudaException;
    throw new CudaException(code, `${message}. ${advice}`, { errorCode, cause });
  }
  const count = getInteger("cuDeviceGetCount");
  if (count === 0) throw new CudaException("CUDA_ERROR_NO_DEVICE", `the CUDA driver found no device. ${advice}`);
  return Object.freeze(Array.from({ length: count }, (_, ordinal) => describeDevice(ordinal)));
}

let found: readonly DeviceInfo[] | undefined;

/** The CUDA driver of this machine. It is loaded at first use. */
export const CudaDriver = Object.freeze({
  /** Throws a CudaException that says what to do, unless there is a driver and a device. */
  ensure(): void {
    found ??= findDevices();
  },

  get isAvailable(): boolean {
    try {
      CudaDriver.ensure();
      return true;
    } catch {
      return false;
    }
  },

  /** The latest CUDA version that the driver supports, such as "13.0". Throws as `ensure` does. */
  get version(): string {
    CudaDriver.ensure();
    const version = getInteger("cuDriverGetVersion");
    return `${Math.floor(version / 1000)}.${Math.floor((version % 1000) / 10)}`;
  },

  /** Throws as `ensure` does. */
  get devices(): readonly DeviceInfo[] {
    found ??= findDevices();
    return found;
  },
});
