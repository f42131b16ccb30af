import { describeValue, invalidValue } from "@ptxkit/backend";
import type { ContextCore } from "./runtime/context-core.ts";
import { type AddressRange, disposedError, Lease } from "./runtime/lease.ts";
import { Owner } from "./runtime/owner.ts";
import { submit, submitAsync, type Work } from "./runtime/submit.ts";
import type { WorkQueue } from "./runtime/work-queue.ts";
import { CudaStream } from "./streams.ts";
import { checkInstance, checkInteger, checkOptions } from "./validation.ts";
import { type ArrayType, bytesOf } from "./values/element-types.ts";
import { PlainValue } from "./values/plain-value.ts";

export interface StreamOptions {
  /** Queues the work there and returns at once. */
  readonly stream?: CudaStream;
}

export type HostData = ArrayBufferView | ArrayBuffer;

const STREAM_OPTIONS = new Set(["stream"]);

/** A driver refuses to allocate nothing, so an empty buffer is a null pointer. */
const NO_MEMORY = { address: 0n, byteLength: 0 };

export function toBytes(data: HostData, what: string): Uint8Array {
  if (ArrayBuffer.isView(data)) return bytesOf(data);
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  throw invalidValue(`${what} takes a typed array, such as a Float32Array; got ${describeValue(data)}`);
}

export function checkBuffer(value: unknown, what: string): DeviceBuffer {
  return checkInstance(value, DeviceBuffer, what, "a DeviceBuffer");
}

/** Device memory: an allocation, a part of one, or a module's variable. */
export class DeviceBuffer extends Owner {
  readonly byteLength: number;
  /** @internal The address, without the pinning that `address` does. */
  readonly location: bigint;
  /** @internal The halves of the address, which a launch writes without any bigint arithmetic. */
  readonly lowWord: number;
  /** @internal */
  readonly highWord: number;
  readonly #lease: Lease;
  readonly #ownsLease: boolean;
  #isDisposed = false;

  /** @internal */
  constructor(lease: Lease, range: AddressRange, ownsLease: boolean) {
    super();
    this.#lease = lease;
    this.#ownsLease = ownsLease;
    this.byteLength = range.byteLength;
    this.location = range.address;
    this.lowWord = Number(range.address & 0xffff_ffffn);
    this.highWord = Number(range.address >> 32n);
  }

  /** @internal */
  static allocate(core: ContextCore, byteLength: number): DeviceBuffer {
    core.checkOpen();
    checkInteger(byteLength, "byteLength", 0);
    const allocation = byteLength === 0 ? { ...NO_MEMORY, dispose() {} } : core.allocate(byteLength);
    const lease = new Lease(core, allocation, byteLength);
    lease.ranges.push(allocation);
    return new DeviceBuffer(lease, { address: allocation.address, byteLength }, true);
  }

  /** Valid as an argument or inside other data. Once it has been read, garbage collection spares the memory. */
  get address(): bigint {
    this.checkUsable("the buffer");
    this.#lease.core.pinned.add(this.#lease);
    return this.location;
  }

  /** Reads everything into a new array of the given type, or as much as fills the given array. */
  read<Data extends ArrayBufferView = Uint8Array>(into?: ArrayType<Data> | Data, options?: StreamOptions): Data {
    const queue = this.#queueOf(options, "read");
    const array = this.#destination(into);
    submit(this.#lease.core, queue, this.#reading(array));
    return array;
  }

  async readAsync<Data extends ArrayBufferView = Uint8Array>(
    into?: ArrayType<Data> | Data,
    options?: StreamOptions,
  ): Promise<Data> {
    const queue = this.#queueOf(options, "readAsync");
    const array = this.#destination(into);
    await submitAsync(this.#lease.core, queue, this.#reading(array));
    return array;
  }

  /** Writes at the start of the buffer. `data` may be changed as soon as this returns, also on a stream. */
  write(data: HostData, options?: StreamOptions): this {
    submit(this.#lease.core, this.#queueOf(options, "write"), this.#writing(data));
    return this;
  }

  async writeAsync(data: HostData, options?: StreamOptions): Promise<this> {
    await submitAsync(this.#lease.core, this.#queueOf(options, "writeAsync"), this.#writing(data));
    return this;
  }

  /** Repeats a typed value, such as `f32(1)`, or 0. */
  fill(value: PlainValue | 0, options?: StreamOptions): this {
    const queue = this.#queueOf(options, "fill");
    if (value !== 0 && !(value instanceof PlainValue)) {
      throw invalidValue(`fill takes 0 or a value with a type, such as f32(1) or u8(255); got ${describeValue(value)}`);
    }
    const pattern = value === 0 ? new Uint8Array(1) : value.toBytes();
    if (this.byteLength % pattern.length !== 0) {
      throw invalidValue(`cannot fill ${this.byteLength} bytes with ${value}, which has ${pattern.length}`);
    }
    const { core } = this.#lease;
    if (this.byteLength === 0) return this;
    submit(core, queue, (stream) => core.backend.fill(this.location, pattern, this.byteLength, stream));
    return this;
  }

  /** Copies the whole buffer to the start of `destination`, and returns that. */
  copyTo(destination: DeviceBuffer, options?: StreamOptions): DeviceBuffer {
    const queue = this.#queueOf(options, "copyTo");
    const { core } = this.#lease;
    checkBuffer(destination, "the destination").checkUsable("the destination", core);
    destination.checkHolds(this.byteLength, "copy");
    if (Math.abs(Number(destination.location - this.location)) < this.byteLength) {
      throw invalidValue("cannot copy between overlapping parts of one buffer");
    }
    if (this.byteLength === 0) return destination;
    submit(core, queue, (stream) => core.backend.copy(destination.location, this.location, this.byteLength, stream));
    return destination;
  }

  /** A part of this buffer, by default up to its end. It owns nothing, and ends when the buffer does. */
  view(byteOffset: number, byteLength?: number): DeviceBuffer {
    this.checkUsable("the buffer");
    const rest = this.byteLength - checkInteger(byteOffset, "the view's byteOffset", 0, this.byteLength);
    const range = {
      address: this.location + BigInt(byteOffset),
      byteLength: checkInteger(byteLength ?? rest, "the view's byteLength", 0, rest),
    };
    return new DeviceBuffer(this.#lease, range, false);
  }

  /** Frees the memory once queued work no longer needs it. A view, or a module's variable, only ends itself. */
  dispose(): void {
    this.#isDisposed = true;
    this.#lease.core.settings.leaks?.delete(this);
    if (this.#ownsLease) this.#lease.release();
  }

  /** @internal */
  checkUsable(what: string, core?: ContextCore): void {
    this.#lease.use(what, core);
    if (this.#isDisposed) throw disposedError(what);
  }

  /** @internal */
  checkHolds(byteLength: number, verb: string): void {
    if (byteLength <= this.byteLength) return;
    throw invalidValue(`cannot ${verb} ${byteLength} bytes: the buffer has only ${this.byteLength}`);
  }

  #queueOf(options: StreamOptions | undefined, method: string): WorkQueue | undefined {
    this.checkUsable("the buffer");
    if (options === undefined) return undefined;
    if (options instanceof CudaStream) throw invalidValue(`${method} takes its stream as an option: { stream }`);
    checkOptions(options, STREAM_OPTIONS, `the options of ${method}`);
    return CudaStream.queueOf(options.stream, this.#lease.core);
  }

  #destination<Data extends ArrayBufferView>(into: ArrayType<Data> | Data | undefined): Data {
    if (into === undefined) return new Uint8Array(this.byteLength) as ArrayBufferView as Data;
    if (ArrayBuffer.isView(into)) {
      this.checkHolds(into.byteLength, "read");
      return into;
    }
    if (typeof into !== "function" || !into.BYTES_PER_ELEMENT) {
      throw invalidValue(`read takes an array type, such as Float32Array, or an array; got ${describeValue(into)}`);
    }
    if (this.byteLength % into.BYTES_PER_ELEMENT !== 0) {
      throw invalidValue(`${this.byteLength} bytes are not a whole number of ${into.name} elements`);
    }
    return new into(this.byteLength / into.BYTES_PER_ELEMENT);
  }

  #reading(array: ArrayBufferView): Work | undefined {
    if (array.byteLength === 0) return undefined;
    return (stream) => this.#lease.core.backend.read(this.location, bytesOf(array), stream);
  }

  #writing(data: HostData): Work | undefined {
    const bytes = toBytes(data, "write");
    this.checkHolds(bytes.length, "write");
    if (bytes.length === 0) return undefined;
    return (stream) => this.#lease.core.backend.write(this.location, bytes, stream);
  }
}
