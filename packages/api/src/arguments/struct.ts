import { alignUp, describeValue, invalidValue } from "@ptxkit/backend";
import { DeviceBuffer } from "../device-buffer.ts";
import { CudaImage } from "../images.ts";
import { PlainValue } from "../values/plain-value.ts";
import { isHostArray, KernelArgument } from "./kernel-argument.ts";

type Leaf = PlainValue | CudaImage | DeviceBuffer | ArrayBufferView | KernelArgument | null;

/** A buffer, a typed array, `In`, `Out`, `InOut` and null are pointers. A plain array of fields is stored in place. */
export type StructField = Leaf | Struct | readonly StructField[];

export interface PlacedField {
  /** Such as ".size.width" or "[2]". */
  readonly path: string;
  readonly value: Leaf;
  readonly byteOffset: number;
  readonly byteSize: number;
}

export interface StructLayout {
  readonly byteSize: number;
  readonly alignment: number;
  /** Those of nested structs too. */
  readonly fields: readonly PlacedField[];
}

const IMAGE_HANDLE_SIZE = 8;
const MAX_NESTING = 64;

function isPointer(value: unknown): boolean {
  const isWrappedArray = value instanceof KernelArgument && isHostArray(value.value);
  const target = value instanceof KernelArgument ? value.value : value;
  return isWrappedArray || target === null || target instanceof DeviceBuffer || ArrayBuffer.isView(target);
}

function toMember(field: unknown, path: string, depth: number): Leaf | Struct {
  if (isPointer(field)) return field as Leaf;
  const value = field instanceof KernelArgument ? field.value : field;
  if (value instanceof PlainValue || value instanceof Struct || value instanceof CudaImage) return value;
  if (Array.isArray(value)) return new Struct(value, path, depth + 1);
  const isNumber = typeof value === "number" || typeof value === "bigint";
  const hint = isNumber
    ? `write s32(${value}), f32(${value}) or the like`
    : "it takes typed values, structs and arrays";
  throw invalidValue(`struct field ${path} is ${describeValue(value)}, whose size is unknown: ${hint}`);
}

function layoutOfLeaf(value: Leaf, pointerSize: number): StructLayout {
  const handleSize = value instanceof CudaImage ? IMAGE_HANDLE_SIZE : pointerSize;
  const { byteSize, alignment } = value instanceof PlainValue ? value : { byteSize: handleSize, alignment: handleSize };
  return { byteSize, alignment, fields: [{ path: "", value, byteOffset: 0, byteSize }] };
}

/** A struct by value, padded as C does it. */
export class Struct {
  readonly #members: readonly { readonly path: string; readonly value: Leaf | Struct }[];
  /** By the size of a pointer, which is the module's to decide. */
  readonly #layouts = new Map<number, StructLayout>();

  /** @internal */
  constructor(fields: object, outerPath = "", depth = 0) {
    if (depth > MAX_NESTING) throw invalidValue(`a struct's arrays nest more than ${MAX_NESTING} deep`);
    const named = Array.isArray(fields)
      ? Array.from(fields, (field, index) => [`[${index}]`, field])
      : Object.entries(fields).map(([name, field]) => [`.${name}`, field]);
    if (named.length === 0) throw invalidValue(`struct ${outerPath && `field ${outerPath} `}is empty`);
    this.#members = named.map(([path, field]) => ({ path, value: toMember(field, outerPath + path, depth) }));
  }

  /** @internal */
  layout(pointerSize: number): StructLayout {
    const layout = this.#layouts.get(pointerSize) ?? this.#place(pointerSize);
    this.#layouts.set(pointerSize, layout);
    return layout;
  }

  #place(pointerSize: number): StructLayout {
    const fields: PlacedField[] = [];
    let end = 0;
    let alignment = 1;
    for (const { path, value } of this.#members) {
      const inner = value instanceof Struct ? value.layout(pointerSize) : layoutOfLeaf(value, pointerSize);
      const start = alignUp(end, inner.alignment);
      for (const field of inner.fields) {
        fields.push({ ...field, path: path + field.path, byteOffset: start + field.byteOffset });
      }
      end = start + inner.byteSize;
      alignment = Math.max(alignment, inner.alignment);
    }
    return { byteSize: alignUp(end, alignment), alignment, fields };
  }
}

/** `struct({ width: s32(4), elements: In(data) })`, with the fields in the order of the C declaration. */
export function struct(fields: Readonly<Record<string, StructField>> | readonly StructField[]): Struct {
  const isRecord = describeValue(fields) === "an object";
  if (!isRecord && !Array.isArray(fields)) {
    throw invalidValue(`struct takes its fields as one object or array; got ${describeValue(fields)}`);
  }
  const reordered = isRecord ? Object.keys(fields).find((name) => /^\d+$/.test(name)) : undefined;
  if (reordered)
    throw invalidValue(`struct field "${reordered}" would lose its place: JavaScript sorts such keys first`);
  return new Struct(fields);
}
