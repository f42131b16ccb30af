import { describeValue, invalidValue } from "@ptxkit/backend";
import { bf16FromBits, bf16ToBits, f16FromBits, f16ToBits } from "./half.ts";

export type ElementType = "u8" | "s8" | "u16" | "s16" | "u32" | "s32" | "u64" | "s64" | "f16" | "bf16" | "f32" | "f64";

export type NumberLike = number | bigint;

export type TypedArray =
  | Uint8Array
  | Uint8ClampedArray
  | Int8Array
  | Uint16Array
  | Int16Array
  | Uint32Array
  | Int32Array
  | BigUint64Array
  | BigInt64Array
  | Float32Array
  | Float64Array;

/** `Float32Array` and its like. */
export interface ArrayType<Instance extends ArrayBufferView = TypedArray> {
  new (length: number): Instance;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

export interface ElementTypeInfo {
  readonly byteSize: number;
  readonly kind: "unsigned" | "signed" | "float";
  /** The typed array that holds it; for f16 and bf16, its bits. */
  readonly array: ArrayType;
  /** Little-endian. A 64-bit integer reads as a bigint. */
  read(view: DataView, byteOffset: number): NumberLike;
  /** Floats round and integers wrap: see `checkElement`. */
  write(view: DataView, byteOffset: number, value: NumberLike): void;
}

type Writer = ElementTypeInfo["write"];

const write8: Writer = (view, at, value) => view.setUint8(at, Number(value));
const write16: Writer = (view, at, value) => view.setUint16(at, Number(value), true);
const write32: Writer = (view, at, value) => view.setUint32(at, Number(value), true);
const write64: Writer = (view, at, value) => {
  if (typeof value === "bigint") {
    view.setBigUint64(at, value, true);
  } else {
    view.setUint32(at, value, true);
    view.setUint32(at + 4, Math.floor(value / 2 ** 32), true);
  }
};

function element(
  kind: ElementTypeInfo["kind"],
  array: ArrayType,
  read: ElementTypeInfo["read"],
  write: Writer,
): ElementTypeInfo {
  return { byteSize: array.BYTES_PER_ELEMENT, kind, array, read, write };
}

function halfElement(fromBits: (bits: number) => number, toBits: (value: number) => number): ElementTypeInfo {
  return element(
    "float",
    Uint16Array,
    (view, at) => fromBits(view.getUint16(at, true)),
    (view, at, value) => write16(view, at, toBits(Number(value))),
  );
}

export const ELEMENT_TYPES: Readonly<Record<ElementType, ElementTypeInfo>> = {
  u8: element("unsigned", Uint8Array, (view, at) => view.getUint8(at), write8),
  s8: element("signed", Int8Array, (view, at) => view.getInt8(at), write8),
  u16: element("unsigned", Uint16Array, (view, at) => view.getUint16(at, true), write16),
  s16: element("signed", Int16Array, (view, at) => view.getInt16(at, true), write16),
  u32: element("unsigned", Uint32Array, (view, at) => view.getUint32(at, true), write32),
  s32: element("signed", Int32Array, (view, at) => view.getInt32(at, true), write32),
  u64: element("unsigned", BigUint64Array, (view, at) => view.getBigUint64(at, true), write64),
  s64: element("signed", BigInt64Array, (view, at) => view.getBigInt64(at, true), write64),
  f16: halfElement(f16FromBits, f16ToBits),
  bf16: halfElement(bf16FromBits, bf16ToBits),
  f32: element(
    "float",
    Float32Array,
    (view, at) => view.getFloat32(at, true),
    (view, at, value) => view.setFloat32(at, Number(value), true),
  ),
  f64: element(
    "float",
    Float64Array,
    (view, at) => view.getFloat64(at, true),
    (view, at, value) => view.setFloat64(at, Number(value), true),
  ),
};

export const ELEMENT_TYPE_NAMES = Object.keys(ELEMENT_TYPES) as readonly ElementType[];

export function isElementType(name: unknown): name is ElementType {
  return typeof name === "string" && Object.hasOwn(ELEMENT_TYPES, name);
}

/** By the class's name, which also knows arrays from another realm. */
function elementTypeOfClass(name: string): ElementType | undefined {
  if (name === "Float16Array") return "f16";
  if (name === "Uint8ClampedArray") return "u8";
  return ELEMENT_TYPE_NAMES.find((type) => ELEMENT_TYPES[type].array.name === name);
}

/** Undefined for a DataView. */
export function elementTypeOf(array: ArrayBufferView): ElementType | undefined {
  return elementTypeOfClass((array as TypedArray)[Symbol.toStringTag]);
}

/** An element type as callers name one: `"f32"`, `f32` or `Float32Array`. */
export type ElementTypeLike = ElementType | ArrayType | { readonly type: ElementType };

export function toElementType(type: ElementTypeLike, what: string): ElementType {
  const name = typeof type === "function" && "type" in type ? type.type : type;
  const found = typeof name === "function" ? elementTypeOfClass(name.name) : name;
  if (isElementType(found)) return found;
  throw invalidValue(`${what} must be one of ${ELEMENT_TYPE_NAMES.join(", ")}; got ${describeValue(type)}`);
}

/** The integers from `least` up to, but not including, `end`. Both are powers of two, and so exact. */
export interface IntegerRange {
  readonly least: number;
  readonly end: number;
}

export function integerRange(byteSize: number, kind: "unsigned" | "signed" | "either"): IntegerRange {
  const half = 2 ** (8 * byteSize - 1);
  return { least: kind === "unsigned" ? 0 : -half, end: kind === "signed" ? half : 2 * half };
}

export function checkInRange(value: NumberLike, { least, end }: IntegerRange, what: string): void {
  if (typeof value === "number" && !Number.isInteger(value)) {
    throw invalidValue(`${what} takes an integer; got ${value}`);
  }
  if (value < least || value >= end) {
    throw invalidValue(`${what} takes an integer from ${BigInt(least)} to ${BigInt(end) - 1n}; got ${value}`);
  }
  if (typeof value === "number" && !Number.isSafeInteger(value)) {
    throw invalidValue(`${what} got ${value}, which is too large for a number to hold exactly; write it as a bigint`);
  }
}

/** Refuses what `type` cannot hold. A float type takes any number, and rounds it. */
export function checkElement(type: ElementType, value: unknown, what: string): NumberLike {
  if (typeof value !== "number" && typeof value !== "bigint") {
    throw invalidValue(`${what} takes a number; got ${describeValue(value)}`);
  }
  const { kind, byteSize } = ELEMENT_TYPES[type];
  if (kind !== "float") checkInRange(value, integerRange(byteSize, kind), what);
  return value;
}

export function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

export function dataViewOf(view: ArrayBufferView): DataView {
  return new DataView(view.buffer, view.byteOffset, view.byteLength);
}
