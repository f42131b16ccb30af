import { type Allocation, type BackendStream, invalidValue } from "@ptxkit/backend";
import type { ContextCore } from "../runtime/context-core.ts";
import type { ElementType } from "../values/element-types.ts";
import { type HostArray, type NestedArray, toHostArray } from "./host-array.ts";
import type { Direction } from "./kernel-argument.ts";
import type { Place } from "./packer.ts";

interface Transfer {
  readonly source: ArrayBufferView | NestedArray;
  array: HostArray;
  direction: Direction;
  readonly places: Place[];
  allocation?: Allocation;
}

function overlap(a: Uint8Array, b: Uint8Array): boolean {
  const start = Math.max(a.byteOffset, b.byteOffset);
  return a.buffer === b.buffer && start < Math.min(a.byteOffset + a.length, b.byteOffset + b.length);
}

/** The host arrays of one launch, and the temporary device memory that stands in for them. */
export class Transfers {
  readonly #core: ContextCore;
  readonly #transfers: Transfer[] = [];

  constructor(core: ContextCore) {
    this.#core = core;
  }

  add(source: ArrayBufferView | NestedArray, direction: Direction, type: ElementType | undefined, place: Place): void {
    const array = toHostArray(source, type, direction !== "out", place.label);
    if (array.repeatsRow && direction !== "in") {
      throw invalidValue(`${place.label} is copied back, but uses one array for several rows: give each row its own`);
    }
    const rival = direction === "in" ? undefined : this.#copiedBackOver(source, array);
    if (!rival) {
      this.#transfers.push({ source, array, direction, places: [place] });
      return;
    }
    // Two copies of the same memory would overwrite each other on the way back, so the kernel gets one.
    if (rival.array.bytes.byteOffset !== array.bytes.byteOffset || rival.array.bytes.length !== array.bytes.length) {
      const hint = "mark the one that is only read as In, or upload once and pass views";
      throw invalidValue(`${rival.places[0].label} and ${place.label} overlap, and both are copied back: ${hint}`);
    }
    rival.places.push(place);
    if (direction === "inout") Object.assign(rival, { array, direction });
  }

  /** Allocates, uploads, and reports each place's address. An empty array is a null pointer. */
  upload(stream: BackendStream | undefined, setAddress: (address: bigint, place: Place) => void): void {
    for (const transfer of this.#transfers) {
      const { bytes } = transfer.array;
      if (bytes.length > 0) transfer.allocation = this.#core.allocate(bytes.length);
      const address = transfer.allocation?.address ?? 0n;
      if (bytes.length > 0 && transfer.direction !== "out") this.#core.backend.write(address, bytes, stream);
      for (const place of transfer.places) setAddress(address, place);
    }
  }

  get hasDownloads(): boolean {
    return this.#transfers.some(({ direction }) => direction !== "in");
  }

  download(stream: BackendStream | undefined): void {
    for (const { allocation, array, direction } of this.#transfers) {
      if (allocation && direction !== "in") this.#core.backend.read(allocation.address, array.bytes, stream);
    }
  }

  /** Whether `scatter` has anything to do. */
  get hasNestedDownloads(): boolean {
    return this.#transfers.some(({ array, direction }) => array.scatter && direction !== "in");
  }

  /** Fills nested arrays, once the download has finished. */
  scatter(): void {
    for (const { array, direction } of this.#transfers) {
      if (direction !== "in") array.scatter?.();
    }
  }

  /** Safe as soon as the work is queued. */
  dispose(): void {
    if (this.#core.isDisposed) return;
    for (const { allocation } of this.#transfers) allocation?.dispose();
  }

  #copiedBackOver(source: Transfer["source"], array: HostArray): Transfer | undefined {
    return this.#transfers.find(
      (other) => other.direction !== "in" && (other.source === source || overlap(other.array.bytes, array.bytes)),
    );
  }
}
