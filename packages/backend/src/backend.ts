// What the public API asks of a device. Arguments, options and launch shapes are validated before they get here.

import type { CheckedModule, Diagnostic, Dim3 } from "@ptxkit/parser";
import type { DeviceModel } from "./device-models.ts";
import type { LaunchProfile } from "./profile.ts";
import type { SteppedLaunch } from "./stepping.ts";

export type BackendName = "emulator" | "cuda";

/** Owns something. Disposing twice is harmless. */
export interface Resource {
  dispose(): void;
}

/**
 * One context on one device. Every failure is a CudaException.
 * A call without a stream waits for all earlier work and has finished when it returns. With a stream it is queued:
 * the backend keeps what the work uses alive, and a fault is thrown by whatever next waits for the stream.
 */
export interface Backend extends Resource {
  readonly name: BackendName;
  readonly device: DeviceInfo;
  /** True once a fault has ended every context on the device. */
  readonly lost: boolean;

  allocate(byteLength: number): Allocation;
  /** `bytes` is captured before the call returns, also on a stream. */
  write(address: bigint, bytes: Uint8Array, stream?: BackendStream): void;
  /** On a stream, `into` is filled by the time that a wait for the stream, or a query that says "finished", returns. */
  read(address: bigint, into: Uint8Array, stream?: BackendStream): void;
  copy(destination: bigint, source: bigint, byteLength: number, stream?: BackendStream): void;
  /** Repeats `pattern`, whose length divides `byteLength`. */
  fill(address: bigint, pattern: Uint8Array, byteLength: number, stream?: BackendStream): void;

  /** Throws CudaModuleLoadException. */
  loadModule(request: ModuleRequest): BackendModule;
  createImage(descriptor: ImageDescriptor): BackendImage;
  createStream(): BackendStream;
  createEvent(): BackendEvent;
  synchronize(): void;
  synchronizeAsync(): Promise<void>;
  /** The sizes of the blocks that kernels have taken from `malloc` and not freed, where the backend can tell. */
  mallocBlocks?(): number[];
}

export interface DeviceInfo extends DeviceModel {
  /** Such as "NVIDIA H100 80GB HBM3". */
  readonly name: string;
  readonly ordinal: number;
  readonly totalMemoryBytes: number;
}

/** Disposal takes effect once queued work no longer needs the memory. */
export interface Allocation extends Resource {
  readonly address: bigint;
  readonly byteLength: number;
}

export interface ModuleRequest {
  /** Decoded and tuned PTX text, or the bytes of a cubin or fatbin. */
  readonly image: string | Uint8Array;
  readonly file: string;
  /** The checker's verdict on the text. Absent for a binary, and for text that it refuses but a driver may take. */
  readonly checked?: CheckedModule;
  /** The explicit JIT target, which the PTX is known to fit. */
  readonly target?: DeviceModel;
  /** Present only when the caller set it. */
  readonly optimizationLevel?: number;
  readonly maxRegisters?: number;
}

export interface BackendModule extends Resource {
  readonly handle: bigint;
  readonly infoLog: string;
  readonly kernels: readonly BackendKernel[];
  /** A `.global` or `.const` variable. */
  findGlobal(name: string): { readonly address: bigint; readonly byteLength: number } | undefined;
  /** Binds a `.tex`, `.texref`, `.samplerref` or `.surfref` by name. */
  bindImage(name: string, image: BackendImage): void;
}

export interface KernelAttributes {
  readonly maxThreadsPerBlock: number;
  readonly sharedSizeBytes: number;
  readonly constSizeBytes: number;
  readonly localSizeBytes: number;
  readonly numRegs: number;
  readonly ptxVersion: number;
  readonly binaryVersion: number;
}

export interface BackendKernel {
  readonly name: string;
  readonly handle: bigint;
  /** May be computed on first use. */
  readonly attributes: KernelAttributes;
  /** Where each parameter lies in the parameter bytes. */
  readonly parameterLayout: readonly { readonly byteOffset: number; readonly byteSize: number }[];
  launch(request: LaunchRequest, stream?: BackendStream): BackendLaunch;
  /** Stops before the first instruction. Absent where a backend cannot step. */
  startStepped?(request: LaunchRequest): SteppedLaunch;
}

export interface LaunchRequest {
  readonly grid: Dim3;
  readonly block: Dim3;
  /** Blocks per cluster, from the launch or from `.reqnctapercluster`. */
  readonly cluster?: Dim3;
  readonly sharedBytes: number;
  readonly cooperative: boolean;
  /** Captured before `launch` returns. A 32-bit module's pointers hold the low word of their address. */
  readonly parameters: Uint8Array;
  /** The pointers among the parameters, so that a report can name them and a 32-bit module can reach them. */
  readonly pointers: readonly PointerArgument[];
  /** Measure `wallTimeMs` even where that slows a burst of launches on a stream. Otherwise it may be NaN there. */
  readonly timed?: boolean;
  /** Count, under the rules of these models or else of the module's own. */
  readonly profile?: boolean | readonly DeviceModel[];
  readonly onProgress?: (blocksDone: number, blocks: number) => void;
}

export interface PointerArgument {
  readonly byteOffset: number;
  readonly address: bigint;
  /** What a report calls the buffer, such as "argument 2 (y)". */
  readonly label: string;
}

/** The fields are final once the launch has finished. */
export interface BackendLaunch {
  readonly wallTimeMs: number;
  readonly diagnostics: readonly Diagnostic[];
  readonly engine: "interpreter" | "compiled" | "cuda";
  /** Why the compiled engine did not run it, where that was possible. */
  readonly engineReason?: string;
  /** One for each model that the request asked for. */
  readonly profiles?: readonly LaunchProfile[];
  /** Drops a queued launch, or stops a running one where the backend can. */
  cancel(): void;
}

export interface BackendStream extends Resource {
  /** True when all queued work has finished. */
  query(): boolean;
  synchronize(): void;
  /** Leaves the event loop free while it waits. */
  synchronizeAsync(): Promise<void>;
  /** Later work on this stream waits for the event's latest record. */
  wait(event: BackendEvent): void;
}

/** The API keeps track of an event that was never recorded, and asks nothing of it. */
export interface BackendEvent extends Resource {
  record(stream?: BackendStream): void;
  query(): boolean;
  synchronize(): void;
  synchronizeAsync(): Promise<void>;
  millisecondsSince(start: BackendEvent): number;
}

export type TexelType = "u8" | "s8" | "u16" | "s16" | "u32" | "s32" | "f16" | "f32";

export interface ImageDescriptor {
  readonly kind: "texture" | "surface";
  readonly type: TexelType;
  readonly channels: 1 | 2 | 4;
  /** Device memory with the texels, rows packed. An image with a `size` copies them; linear memory is read in place. */
  readonly address: bigint;
  readonly byteLength: number;
  /** One to three dimensions. Absent for linear memory. */
  readonly size?: readonly number[];
  readonly filter: "point" | "linear";
  readonly addressMode: "clamp" | "wrap" | "mirror" | "border";
  readonly normalizedCoords: boolean;
  readonly normalizedRead: boolean;
}

export interface BackendImage extends Resource {
  /** The texture or surface object, as a kernel takes it. */
  readonly handle: bigint;
  /** Copies the texels, rows packed, to device memory. */
  copyTo(address: bigint): void;
}
