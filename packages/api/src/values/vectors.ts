// CUDA's built-in vector types, with the sizes and alignments of vector_types.h.

import { invalidValue } from "@ptxkit/backend";
import { checkElement, ELEMENT_TYPES, type ElementType, type NumberLike } from "./element-types.ts";
import { PlainValue } from "./plain-value.ts";

const MAX_ALIGNMENT = 16;

/** A vector by value, such as `float4(0, 0, 0, 1)`. */
export class Vector extends PlainValue {
  readonly type: ElementType;
  readonly values: readonly NumberLike[];
  readonly byteSize: number;
  readonly alignment: number;

  /** @internal */
  constructor(type: ElementType, values: readonly NumberLike[]) {
    super();
    this.type = type;
    this.values = values.map((value) => checkElement(type, value, `each component of a vector of ${type}`));
    const elementSize = ELEMENT_TYPES[type].byteSize;
    this.byteSize = elementSize * values.length;
    this.alignment = values.length === 3 ? elementSize : Math.min(this.byteSize, MAX_ALIGNMENT);
  }

  /** @internal */
  writeTo(view: DataView, byteOffset: number): void {
    const { write, byteSize } = ELEMENT_TYPES[this.type];
    for (const [index, value] of this.values.entries()) write(view, byteOffset + index * byteSize, value);
  }

  override toString(): string {
    return `a vector of ${this.values.length} ${this.type}`;
  }
}

interface Components {
  1: [x: NumberLike];
  2: [x: NumberLike, y: NumberLike];
  3: [x: NumberLike, y: NumberLike, z: NumberLike];
  4: [x: NumberLike, y: NumberLike, z: NumberLike, w: NumberLike];
}

export type VectorType<Length extends keyof Components> = (...components: Components[Length]) => Vector;

function vectorType<Length extends keyof Components>(type: ElementType, length: Length): VectorType<Length> {
  return (...components) => {
    if (components.length === length) return new Vector(type, components);
    throw invalidValue(`a vector of ${length} ${type} takes ${length} numbers; got ${components.length}`);
  };
}

export const char1 = vectorType("s8", 1);
export const char2 = vectorType("s8", 2);
export const char3 = vectorType("s8", 3);
export const char4 = vectorType("s8", 4);
export const uchar1 = vectorType("u8", 1);
export const uchar2 = vectorType("u8", 2);
export const uchar3 = vectorType("u8", 3);
export const uchar4 = vectorType("u8", 4);
export const short1 = vectorType("s16", 1);
export const short2 = vectorType("s16", 2);
export const short3 = vectorType("s16", 3);
export const short4 = vectorType("s16", 4);
export const ushort1 = vectorType("u16", 1);
export const ushort2 = vectorType("u16", 2);
export const ushort3 = vectorType("u16", 3);
export const ushort4 = vectorType("u16", 4);
export const int1 = vectorType("s32", 1);
export const int2 = vectorType("s32", 2);
export const int3 = vectorType("s32", 3);
export const int4 = vectorType("s32", 4);
export const uint1 = vectorType("u32", 1);
export const uint2 = vectorType("u32", 2);
export const uint3 = vectorType("u32", 3);
export const uint4 = vectorType("u32", 4);
export const longlong1 = vectorType("s64", 1);
export const longlong2 = vectorType("s64", 2);
export const longlong3 = vectorType("s64", 3);
export const longlong4 = vectorType("s64", 4);
export const ulonglong1 = vectorType("u64", 1);
export const ulonglong2 = vectorType("u64", 2);
export const ulonglong3 = vectorType("u64", 3);
export const ulonglong4 = vectorType("u64", 4);
export const float1 = vectorType("f32", 1);
export const float2 = vectorType("f32", 2);
export const float3 = vectorType("f32", 3);
export const float4 = vectorType("f32", 4);
export const double1 = vectorType("f64", 1);
export const double2 = vectorType("f64", 2);
export const double3 = vectorType("f64", 3);
export const double4 = vectorType("f64", 4);
export const half2 = vectorType("f16", 2);
export const bfloat162 = vectorType("bf16", 2);
