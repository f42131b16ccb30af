import { describeValue, invalidValue } from "@ptxkit/backend";
import { bytesOf, type TypedArray } from "./element-types.ts";

/** Bytes that a kernel takes by value and that hold no pointer: a scalar, a vector or `byValue` data. */
export abstract class PlainValue {
  abstract readonly byteSize: number;
  abstract readonly alignment: number;

  /** @internal */
  abstract writeTo(view: DataView, byteOffset: number): void;

  /** Little-endian, as the device sees them. */
  toBytes(): Uint8Array {
    const bytes = new Uint8Array(this.byteSize);
    this.writeTo(new DataView(bytes.buffer), 0);
    return bytes;
  }
}

class RawValue extends PlainValue {
  readonly byteSize: number;
  readonly alignment: number;
  readonly #bytes: Uint8Array;

  constructor(data: ArrayBufferView) {
    super();
    this.#bytes = bytesOf(data).slice();
    this.byteSize = data.byteLength;
    this.alignment = (data as TypedArray).BYTES_PER_ELEMENT ?? 1;
  }

  writeTo(view: DataView, byteOffset: number): void {
    bytesOf(view).set(this.#bytes, byteOffset);
  }

  override toString(): string {
    return "byValue(…)";
  }
}

/** Passes a copy of the bytes themselves, not a pointer to them: a ready-made struct, or an array inside one. */
export function byValue(data: ArrayBufferView): PlainValue {
  if (ArrayBuffer.isView(data)) return new RawValue(data);
  throw invalidValue(`byValue takes a typed array or a DataView; got ${describeValue(data)}`);
}
