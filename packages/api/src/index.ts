export {
  type BackendName,
  type CheckKind,
  type CudaErrorCode,
  CudaException,
  CudaModuleLoadException,
  type DeviceInfo,
  type DeviceModel,
  type Dim3Like,
  dim3,
  type Engine,
  HardwareIsa,
  type KernelAttributes,
  type LaunchProfile,
  type Occupancy,
  type ProfileCounter,
  type ProfileCounters,
  type Suppression,
} from "@ptxkit/backend";
export type { Diagnostic, Dim3, RelatedPlace } from "@ptxkit/parser";
export type { NestedArray } from "./arguments/host-array.ts";
export { type Argument, type ArrayArgument, In, InOut, KernelArgument, Out } from "./arguments/kernel-argument.ts";
export type { Arguments } from "./arguments/packer.ts";
export type { KernelParameter } from "./arguments/parameters.ts";
export { type Struct, type StructField, struct } from "./arguments/struct.ts";
export { CudaDriver, createContext } from "./backends/index.ts";
export { CudaContext } from "./context.ts";
export type { ContextOptions } from "./context-options.ts";
export { DeviceBuffer, type StreamOptions } from "./device-buffer.ts";
export {
  CudaSampler,
  CudaSurface,
  CudaTexture,
  type SamplerOptions,
  type SurfaceOptions,
  type TextureOptions,
} from "./images.ts";
export type { ModuleOptions } from "./jit/compile.ts";
export { JitCompiler, type JitCompilerOptions } from "./jit/jit-compiler.ts";
export { type JitKernelOptions, JittedKernel, jitKernel } from "./jit/jit-kernel.ts";
export { JitException, type JitResult } from "./jit/jit-result.ts";
export { JittedFunction } from "./jit/jitted-function.ts";
export { JittedModule } from "./jit/jitted-module.ts";
export type { PtxSource } from "./jit/source.ts";
export { JitTuning, type TuningOptions } from "./jit/tuning.ts";
export type { AsyncLaunchConfig, LaunchConfig } from "./launch/config.ts";
export { KernelInvocation } from "./launch/kernel-invocation.ts";
export { KernelResult } from "./launch/kernel-result.ts";
export { type NumbaArrayOptions, numbaArray } from "./producers/numba.ts";
export { TritonKernel, type TritonMetadata } from "./producers/triton.ts";
export { CudaEvent, CudaStream } from "./streams.ts";
export type { TraceCallback, TraceTopic } from "./trace.ts";
export type { ElementType } from "./values/element-types.ts";
export { bf16FromBits, bf16ToBits, f16FromBits, f16ToBits } from "./values/half.ts";
export { byValue, type PlainValue } from "./values/plain-value.ts";
export { bf16, f16, f32, f64, type Scalar, s8, s16, s32, s64, u8, u16, u32, u64 } from "./values/scalars.ts";
export { SoftwareIsa } from "./values/software-isa.ts";
export * from "./values/vectors.ts";
