import { checkElement, ELEMENT_TYPES, type ElementType, type NumberLike } from "./element-types.ts";
import { PlainValue } from "./plain-value.ts";

/** A number with a stated type, such as `f32(2)`. */
export class Scalar extends PlainValue {
  readonly type: ElementType;
  readonly value: NumberLike;
  readonly byteSize: number;
  readonly alignment: number;

  /** @internal */
  constructor(type: ElementType, value: NumberLike) {
    super();
    this.type = type;
    this.value = checkElement(type, value, type);
    this.byteSize = ELEMENT_TYPES[type].byteSize;
    this.alignment = this.byteSize;
  }

  /** @internal */
  writeTo(view: DataView, byteOffset: number): void {
    ELEMENT_TYPES[this.type].write(view, byteOffset, this.value);
  }

  override toString(): string {
    return `${this.type}(${this.value})`;
  }
}

export function scalar(type: ElementType, value: NumberLike): Scalar {
  return new Scalar(type, value);
}

/** Makes scalars of one type, and stands for that type where one is asked for. */
export interface ScalarType {
  (value: NumberLike): Scalar;
  readonly type: ElementType;
}

function scalarType(type: ElementType): ScalarType {
  return Object.assign((value: NumberLike) => scalar(type, value), { type });
}

export const u8 = scalarType("u8");
export const s8 = scalarType("s8");
export const u16 = scalarType("u16");
export const s16 = scalarType("s16");
export const u32 = scalarType("u32");
export const s32 = scalarType("s32");
export const u64 = scalarType("u64");
export const s64 = scalarType("s64");
export const f16 = scalarType("f16");
export const bf16 = scalarType("bf16");
export const f32 = scalarType("f32");
export const f64 = scalarType("f64");
