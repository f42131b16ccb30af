// The driver's functions that are in use, with their parameter types as cuda.h spells them. Each returns a CUresult.

export const SIGNATURES = {
  cuInit: ["unsigned int"],
  cuDriverGetVersion: ["int *"],
  cuGetErrorName: ["CUresult", "const char **"],
  cuGetErrorString: ["CUresult", "const char **"],

  cuDeviceGetCount: ["int *"],
  cuDeviceGet: ["CUdevice *", "int"],
  cuDeviceGetName: ["char *", "int", "CUdevice"],
  cuDeviceGetAttribute: ["int *", "CUdevice_attribute", "CUdevice"],
  cuDeviceTotalMem_v2: ["size_t *", "CUdevice"],
  cuDevicePrimaryCtxRetain: ["CUcontext *", "CUdevice"],
  cuDevicePrimaryCtxRelease_v2: ["CUdevice"],
  cuCtxSetCurrent: ["CUcontext"],
  cuCtxSynchronize: [],

  cuMemAlloc_v2: ["CUdeviceptr *", "size_t"],
  cuMemFree_v2: ["CUdeviceptr"],
  cuMemHostAlloc: ["void **", "size_t", "unsigned int"],
  cuMemFreeHost: ["void *"],
  cuMemHostRegister_v2: ["void *", "size_t", "unsigned int"],
  cuMemHostUnregister: ["void *"],
  cuMemGetAllocationGranularity: ["size_t *", "const CUmemAllocationProp *", "CUmemAllocationGranularity_flags"],
  cuMemAddressReserve: ["CUdeviceptr *", "size_t", "size_t", "CUdeviceptr", "unsigned long long"],
  cuMemAddressFree: ["CUdeviceptr", "size_t"],
  cuMemCreate: ["CUmemGenericAllocationHandle *", "size_t", "const CUmemAllocationProp *", "unsigned long long"],
  cuMemRelease: ["CUmemGenericAllocationHandle"],
  cuMemMap: ["CUdeviceptr", "size_t", "size_t", "CUmemGenericAllocationHandle", "unsigned long long"],
  cuMemUnmap: ["CUdeviceptr", "size_t"],
  cuMemSetAccess: ["CUdeviceptr", "size_t", "const CUmemAccessDesc *", "size_t"],

  cuMemcpyHtoD_v2: ["CUdeviceptr", "const void *", "size_t"],
  cuMemcpyDtoH_v2: ["void *", "CUdeviceptr", "size_t"],
  cuMemcpyHtoDAsync_v2: ["CUdeviceptr", "const void *", "size_t", "CUstream"],
  cuMemcpyDtoHAsync_v2: ["void *", "CUdeviceptr", "size_t", "CUstream"],
  cuMemcpyDtoDAsync_v2: ["CUdeviceptr", "CUdeviceptr", "size_t", "CUstream"],
  cuMemcpy3D_v2: ["const CUDA_MEMCPY3D *"],
  cuMemsetD8Async: ["CUdeviceptr", "unsigned char", "size_t", "CUstream"],
  cuMemsetD32Async: ["CUdeviceptr", "unsigned int", "size_t", "CUstream"],

  cuModuleLoadDataEx: ["CUmodule *", "const void *", "unsigned int", "CUjit_option *", "void **"],
  cuModuleUnload: ["CUmodule"],
  cuModuleGetFunctionCount: ["unsigned int *", "CUmodule"],
  cuModuleEnumerateFunctions: ["CUfunction *", "unsigned int", "CUmodule"],
  cuModuleGetFunction: ["CUfunction *", "CUmodule", "const char *"],
  cuModuleGetGlobal_v2: ["CUdeviceptr *", "size_t *", "CUmodule", "const char *"],
  cuModuleGetTexRef: ["CUtexref *", "CUmodule", "const char *"],
  cuModuleGetSurfRef: ["CUsurfref *", "CUmodule", "const char *"],
  cuFuncGetName: ["const char **", "CUfunction"],
  cuFuncGetParamInfo: ["CUfunction", "size_t", "size_t *", "size_t *"],
  cuFuncGetAttribute: ["int *", "CUfunction_attribute", "CUfunction"],
  cuFuncSetAttribute: ["CUfunction", "CUfunction_attribute", "int"],
  // biome-ignore format: the grid, the block and the shared bytes read best on one line
  cuLaunchKernel: [
    "CUfunction",
    "unsigned int", "unsigned int", "unsigned int", "unsigned int", "unsigned int", "unsigned int", "unsigned int",
    "CUstream", "void **", "void **",
  ],
  cuLaunchKernelEx: ["const CUlaunchConfig *", "CUfunction", "void **", "void **"],

  cuStreamCreate: ["CUstream *", "unsigned int"],
  cuStreamDestroy_v2: ["CUstream"],
  cuStreamQuery: ["CUstream"],
  cuStreamSynchronize: ["CUstream"],
  cuStreamWaitEvent: ["CUstream", "CUevent", "unsigned int"],
  cuEventCreate: ["CUevent *", "unsigned int"],
  cuEventDestroy_v2: ["CUevent"],
  cuEventRecord: ["CUevent", "CUstream"],
  cuEventQuery: ["CUevent"],
  cuEventSynchronize: ["CUevent"],
  cuEventElapsedTime: ["float *", "CUevent", "CUevent"],

  cuArray3DCreate_v2: ["CUarray *", "const CUDA_ARRAY3D_DESCRIPTOR *"],
  cuArrayDestroy: ["CUarray"],
  cuTexObjectCreate: [
    "CUtexObject *",
    "const CUDA_RESOURCE_DESC *",
    "const CUDA_TEXTURE_DESC *",
    "const CUDA_RESOURCE_VIEW_DESC *",
  ],
  cuTexObjectDestroy: ["CUtexObject"],
  cuSurfObjectCreate: ["CUsurfObject *", "const CUDA_RESOURCE_DESC *"],
  cuSurfObjectDestroy: ["CUsurfObject"],
  cuTexRefSetArray: ["CUtexref", "CUarray", "unsigned int"],
  cuTexRefSetAddress_v2: ["size_t *", "CUtexref", "CUdeviceptr", "size_t"],
  cuTexRefSetFormat: ["CUtexref", "CUarray_format", "int"],
  cuTexRefSetAddressMode: ["CUtexref", "int", "CUaddress_mode"],
  cuTexRefSetFilterMode: ["CUtexref", "CUfilter_mode"],
  cuTexRefSetFlags: ["CUtexref", "unsigned int"],
  cuSurfRefSetArray: ["CUsurfref", "CUarray", "unsigned int"],
} as const satisfies Record<string, readonly CType[]>;

/** How koffi passes each type that is not spelt with a star. */
export const KOFFI_TYPES = {
  "unsigned char": "uint8_t",
  int: "int32_t",
  "unsigned int": "uint32_t",
  "unsigned long long": "uint64_t",
  size_t: "uint64_t",
  CUresult: "int32_t",
  CUdevice: "int32_t",
  CUdevice_attribute: "int32_t",
  CUfunction_attribute: "int32_t",
  CUmemAllocationGranularity_flags: "int32_t",
  CUarray_format: "int32_t",
  CUaddress_mode: "int32_t",
  CUfilter_mode: "int32_t",
  CUdeviceptr: "uint64_t",
  CUmemGenericAllocationHandle: "uint64_t",
  CUtexObject: "uint64_t",
  CUsurfObject: "uint64_t",
  CUcontext: "uint64_t",
  CUmodule: "uint64_t",
  CUfunction: "uint64_t",
  CUstream: "uint64_t",
  CUevent: "uint64_t",
  CUarray: "uint64_t",
  CUtexref: "uint64_t",
  CUsurfref: "uint64_t",
} as const;

export type CType = keyof typeof KOFFI_TYPES | `${string}*`;
export type FunctionName = keyof typeof SIGNATURES;

/** An array that the driver reads or writes in place, or a host address. */
type Pointer = ArrayBufferView | bigint | null;

type Argument<Type> = Type extends "const char *"
  ? string
  : Type extends keyof typeof KOFFI_TYPES
    ? (typeof KOFFI_TYPES)[Type] extends "uint64_t"
      ? number | bigint
      : number
    : Pointer;

type Arguments<Types> = { -readonly [Index in keyof Types]: Argument<Types[Index]> };

export type ArgumentsOf<Name extends FunctionName> = Extract<Arguments<(typeof SIGNATURES)[Name]>, unknown[]>;

/** Every function, returning `Result`. */
export type Functions<Result> = { readonly [Name in FunctionName]: (...args: ArgumentsOf<Name>) => Result };
