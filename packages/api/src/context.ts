import type { Backend, BackendName, DeviceInfo } from "@ptxkit/backend";
import { DeviceBuffer, type HostData, type StreamOptions, toBytes } from "./device-buffer.ts";
import {
  CudaSampler,
  CudaSurface,
  CudaTexture,
  type SamplerOptions,
  type SurfaceOptions,
  type TextureOptions,
} from "./images.ts";
import { compile, type ModuleOptions } from "./jit/compile.ts";
import type { JittedModule } from "./jit/jitted-module.ts";
import type { PtxSource } from "./jit/source.ts";
import { ContextCore, type ContextSettings } from "./runtime/context-core.ts";
import { Owner } from "./runtime/owner.ts";
import { CudaEvent, CudaStream } from "./streams.ts";

/** One device, real or emulated. Disposing it frees everything that was made from it. */
export class CudaContext extends Owner {
  readonly backend: BackendName;
  readonly device: DeviceInfo;
  /** @internal */
  readonly core: ContextCore;

  /** @internal */
  constructor(backend: Backend, settings: ContextSettings = {}) {
    super();
    this.backend = backend.name;
    this.device = backend.device;
    this.core = new ContextCore(backend, settings);
  }

  /** True once a fault has ended every context on a real GPU. The emulator is never lost. */
  get lost(): boolean {
    return this.core.backend.lost;
  }

  /** Throws a JitException if the module does not load. */
  loadModule(ptx: PtxSource, options: ModuleOptions = {}): JittedModule {
    return compile(this.core, ptx, options).module;
  }

  /** The memory is not cleared. */
  alloc(byteLength: number): DeviceBuffer {
    return this.#allocate(byteLength, this.alloc);
  }

  /** A new buffer with a copy of `data`. */
  upload(data: HostData, options?: StreamOptions): DeviceBuffer {
    const bytes = toBytes(data, "upload");
    const buffer = this.#allocate(bytes.length, this.upload);
    try {
      return buffer.write(bytes, options);
    } catch (error) {
      buffer.dispose();
      throw error;
    }
  }

  createStream(): CudaStream {
    this.core.checkOpen();
    return new CudaStream(this.core);
  }

  createEvent(): CudaEvent {
    return new CudaEvent(this.core);
  }

  createTexture(options: TextureOptions): CudaTexture {
    return new CudaTexture(this.core, options);
  }

  createSurface(options: SurfaceOptions): CudaSurface {
    return new CudaSurface(this.core, options);
  }

  /** For a `.samplerref`, under `texmode_independent`. */
  createSampler(options: SamplerOptions = {}): CudaSampler {
    return new CudaSampler(this.core, options);
  }

  /** Waits for the work on every stream. */
  synchronize(): void {
    this.core.synchronize();
  }

  synchronizeAsync(): Promise<void> {
    return this.core.synchronizeAsync();
  }

  dispose(): void {
    this.core.dispose();
  }

  #allocate(byteLength: number, callee: (...args: never[]) => unknown): DeviceBuffer {
    const buffer = DeviceBuffer.allocate(this.core, byteLength);
    if (byteLength > 0) this.core.settings.leaks?.add(buffer, byteLength, callee);
    return buffer;
  }
}
