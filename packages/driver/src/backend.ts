import {
  type Allocation,
  type Backend,
  type BackendEvent,
  type BackendImage,
  type BackendModule,
  type BackendStream,
  CudaException,
  type DeviceInfo,
  type ImageDescriptor,
  type ModuleRequest,
} from "@ptxkit/backend";
import { checkPtx } from "@ptxkit/parser";
import { type OutputSink, processOutput } from "./device-output.ts";
import { CudaDriver } from "./driver.ts";
import { DriverImage } from "./image.ts";
import * as transfers from "./memory/transfers.ts";
import { DriverModule, type PreparedRequest } from "./module.ts";
import { NarrowModule } from "./narrow/narrow-module.ts";
import { Owned, Owner } from "./ownership.ts";
import { PrimaryContext } from "./primary-context.ts";
import { needsPairing, pairReferences } from "./references/rewrite.ts";
import { DriverEvent, DriverStream, queueOf } from "./stream.ts";

export interface CudaBackendOptions {
  /** The ordinal of the GPU; 0 when absent. */
  readonly device?: number;
  /** Receives what kernels print. */
  readonly stdout?: OutputSink;
}

class DriverAllocation extends Owned implements Allocation {
  readonly address: bigint;

  constructor(
    owner: Owner,
    readonly byteLength: number,
  ) {
    const { address, release } = owner.enter().allocate(byteLength);
    super(owner, "buffer", release);
    this.address = address;
  }
}

function withPairedReferences(request: ModuleRequest): PreparedRequest {
  const { checked, file } = request;
  if (!checked || !needsPairing(checked)) return request;
  const { text, pairings } = pairReferences(checked);
  return { ...request, image: text, checked: checkPtx(text, { file }).module, pairings };
}

class CudaBackend implements Backend {
  readonly name = "cuda";
  private readonly owner: Owner;

  constructor(
    readonly device: DeviceInfo,
    private readonly stdout: OutputSink,
  ) {
    this.owner = new Owner(PrimaryContext.acquire(device));
  }

  get lost(): boolean {
    return this.owner.primary.isLost;
  }

  allocate(byteLength: number): Allocation {
    return new DriverAllocation(this.owner, byteLength);
  }

  write(address: bigint, bytes: Uint8Array, stream?: BackendStream): void {
    transfers.write(this.owner.enter(), address, bytes, queueOf(stream));
  }

  read(address: bigint, into: Uint8Array, stream?: BackendStream): void {
    transfers.read(this.owner.enter(), address, into, queueOf(stream));
  }

  copy(destination: bigint, source: bigint, byteLength: number, stream?: BackendStream): void {
    transfers.copy(this.owner.enter(), destination, source, byteLength, queueOf(stream));
  }

  fill(address: bigint, pattern: Uint8Array, byteLength: number, stream?: BackendStream): void {
    transfers.fill(this.owner.enter(), address, pattern, byteLength, queueOf(stream));
  }

  loadModule(request: ModuleRequest): BackendModule {
    const prepared = withPairedReferences(request);
    const { checked } = prepared;
    if (checked?.addressSize === 32) return NarrowModule.load(this.owner, prepared, checked, this.stdout);
    return new DriverModule(this.owner, prepared, this.stdout);
  }

  createImage(descriptor: ImageDescriptor): BackendImage {
    return DriverImage.create(this.owner, descriptor);
  }

  createStream(): BackendStream {
    return new DriverStream(this.owner);
  }

  createEvent(): BackendEvent {
    return new DriverEvent(this.owner);
  }

  synchronize(): void {
    this.owner.enter().synchronize();
  }

  async synchronizeAsync(): Promise<void> {
    await this.owner.enter().finished();
  }

  dispose(): void {
    this.owner.dispose();
  }
}

export function createCudaBackend({ device = 0, stdout = processOutput }: CudaBackendOptions = {}): Backend {
  const { devices } = CudaDriver;
  if (devices[device]) return new CudaBackend(devices[device], stdout);
  const known = devices.map(({ ordinal, name }) => `${ordinal} (${name})`).join(", ");
  throw new CudaException("CUDA_ERROR_INVALID_DEVICE", `there is no device ${device}; this machine has ${known}`);
}
