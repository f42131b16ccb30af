import {
  type Allocation,
  type Backend,
  type BackendImage,
  type BackendStream,
  CudaModuleLoadException,
  DEFAULT_DEVICE_MODEL,
  type DeviceInfo,
  deviceModel,
  type EmulatorOptions,
  type ImageDescriptor,
  type ModuleRequest,
} from "@ptxkit/backend";
import { AllocationKind, FRESH_BYTE } from "./abi/index.ts";
import type { Transfer } from "./checks/stream-races.ts";
import { EmulatedImage } from "./image.ts";
import { EmulatedModule } from "./module.ts";
import { HEAP_END, HEAP_START } from "./runtime/heap.ts";
import { Machine } from "./runtime/machine.ts";
import { Event, Queue, Stream } from "./runtime/streams.ts";
import { MALLOC_LABEL } from "./system/device-heap.ts";
import { workers } from "./threads/pool.ts";

export class EmulatorBackend implements Backend {
  readonly name = "emulator";
  /** A fault ends only the launch. */
  readonly lost = false;
  readonly device: DeviceInfo;
  private readonly queue: Queue;
  private handles = 0n;

  constructor(readonly machine: Machine) {
    this.queue = new Queue(machine.checks?.streams);
    const { arch } = machine.options;
    const model = arch === undefined ? DEFAULT_DEVICE_MODEL : deviceModel(arch);
    this.device = {
      ...model,
      name: `ptxkit emulator (${model.arch})`,
      ordinal: 0,
      totalMemoryBytes: HEAP_END - HEAP_START,
    };
  }

  allocate(byteLength: number): Allocation {
    const { allocations, heap } = this.machine;
    const allocation = allocations.allocate(byteLength, AllocationKind.global);
    heap.bytes.fill(FRESH_BYTE, allocation.start, allocation.start + byteLength);
    this.machine.checks?.markUnwritten(allocation.start, byteLength);
    const dispose = (): void => this.queue.afterPendingWork(() => allocations.free(allocation));
    return { address: allocation.address, byteLength, dispose };
  }

  write(address: bigint, bytes: Uint8Array, stream?: BackendStream): void {
    const start = this.machine.allocations.locate(address, bytes.length);
    const captured = stream ? new Uint8Array(bytes) : bytes;
    this.submit(stream, { to: start, byteLength: bytes.length }, (memory) => memory.set(captured, start));
  }

  read(address: bigint, into: Uint8Array, stream?: BackendStream): void {
    const start = this.machine.allocations.locate(address, into.length);
    this.submit(stream, { from: start, byteLength: into.length }, (memory) =>
      into.set(memory.subarray(start, start + into.length)),
    );
  }

  copy(destination: bigint, source: bigint, byteLength: number, stream?: BackendStream): void {
    const to = this.machine.allocations.locate(destination, byteLength);
    const from = this.machine.allocations.locate(source, byteLength);
    this.submit(stream, { to, from, byteLength }, (memory) => memory.copyWithin(to, from, from + byteLength));
  }

  fill(address: bigint, pattern: Uint8Array, byteLength: number, stream?: BackendStream): void {
    const start = this.machine.allocations.locate(address, byteLength);
    const captured = new Uint8Array(pattern.subarray(0, byteLength));
    this.submit(stream, { to: start, byteLength }, (memory) => {
      memory.set(captured, start);
      for (let done = captured.length; done > 0 && done < byteLength; done *= 2) {
        memory.copyWithin(start + done, start, start + Math.min(done, byteLength - done));
      }
    });
  }

  loadModule({ checked, target, maxRegisters, file }: ModuleRequest): EmulatedModule {
    if (!checked) {
      const message = `${file}: the emulator runs PTX; a cubin or fatbin needs backend "cuda"`;
      throw new CudaModuleLoadException("CUDA_ERROR_INVALID_IMAGE", message, { errorLog: message });
    }
    const { machine, queue } = this;
    const nextHandle = (): bigint => ++this.handles;
    return new EmulatedModule(checked, { machine, queue, model: target ?? this.device, maxRegisters, nextHandle });
  }

  createImage(descriptor: ImageDescriptor): BackendImage {
    return new EmulatedImage(this, this.machine, this.queue, descriptor);
  }

  createStream(): Stream {
    return new Stream(this.queue);
  }

  createEvent(): Event {
    return new Event(this.queue);
  }

  synchronize(): void {
    this.queue.drain();
  }

  synchronizeAsync(): Promise<void> {
    return this.queue.drainAsync();
  }

  mallocBlocks(): number[] {
    return this.machine.allocations
      .live()
      .flatMap(({ label, byteLength }) => (label === MALLOC_LABEL ? byteLength : []));
  }

  dispose(): void {
    this.queue.clear();
    for (const worker of workers) worker.release(this.machine.heap.memory);
  }

  private submit(stream: BackendStream | undefined, transfer: Transfer, move: (memory: Uint8Array) => void): void {
    const advance = (): boolean => {
      move(this.machine.heap.bytes);
      this.machine.checks?.noteTransfer(transfer);
      return true;
    };
    if (stream) {
      this.queue.add(stream as Stream, { work: { advance } });
    } else {
      this.queue.drain();
      advance();
    }
  }
}

export function createEmulatorBackend(options: EmulatorOptions = {}): Backend {
  return new EmulatorBackend(new Machine(options));
}
