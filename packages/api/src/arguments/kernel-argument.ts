import { describeValue, invalidValue } from "@ptxkit/backend";
import { DeviceBuffer } from "../device-buffer.ts";
import type { CudaImage } from "../images.ts";
import {
  ELEMENT_TYPES,
  type ElementType,
  type ElementTypeLike,
  elementTypeOf,
  type NumberLike,
  toElementType,
} from "../values/element-types.ts";
import { PlainValue } from "../values/plain-value.ts";
import type { NestedArray } from "./host-array.ts";
import type { Struct } from "./struct.ts";

/** What a kernel can write to. */
export type ArrayArgument = ArrayBufferView | NestedArray | DeviceBuffer;

export type ArgumentValue = ArrayArgument | NumberLike | boolean | null | PlainValue | Struct | CudaImage;

/** One argument of a launch. A bare array is copied in and back. */
export type Argument = ArgumentValue | KernelArgument;

export type Direction = "in" | "out" | "inout";

/** An argument with a direction. It owns nothing and can be reused: the copying happens at every launch. */
export class KernelArgument<Value extends ArgumentValue = ArgumentValue, Flow extends Direction = Direction> {
  readonly value: Value;
  readonly direction: Flow;
  /** The element type of nested arrays, where it was stated. */
  readonly type: ElementType | undefined;

  /** @internal */
  constructor(value: Value, direction: Flow, type: ElementTypeLike | undefined) {
    const name = { in: "In", out: "Out", inout: "InOut" }[direction];
    if (value instanceof KernelArgument)
      throw invalidValue(`${name} was given an argument that has a direction already`);
    if (direction !== "in" && !isArrayArgument(value)) {
      const found = value instanceof PlainValue ? String(value) : describeValue(value);
      throw invalidValue(`${name} takes an array or a DeviceBuffer; got ${found}. Values and structs are In only`);
    }
    this.value = value;
    this.direction = direction;
    this.type = type === undefined ? undefined : toElementType(type, `the element type of ${name}`);
    if (this.type && ArrayBuffer.isView(value)) checkStoredType(value, this.type, name);
  }
}

export function isHostArray(value: unknown): value is ArrayBufferView | NestedArray {
  return ArrayBuffer.isView(value) || Array.isArray(value);
}

function isArrayArgument(value: unknown): value is ArrayArgument {
  return isHostArray(value) || value instanceof DeviceBuffer;
}

/** A typed array is copied as it is, so a stated type that suggests a conversion is a mistake. */
function checkStoredType(array: ArrayBufferView, type: ElementType, name: string): void {
  const stored = elementTypeOf(array);
  if (stored === undefined || stored === type || array instanceof ELEMENT_TYPES[type].array) return;
  throw invalidValue(`${name} does not convert ${describeValue(array)} to ${type}`);
}

/** Copied to the device before the launch. `type` is for arrays of plain numbers. */
export function In<Value extends ArgumentValue>(value: Value, type?: ElementTypeLike): KernelArgument<Value, "in"> {
  return new KernelArgument(value, "in", type);
}

/** Copied back after the launch, and not uploaded before it. */
export function Out<Value extends ArrayArgument>(array: Value, type?: ElementTypeLike): KernelArgument<Value, "out"> {
  return new KernelArgument(array, "out", type);
}

/** Copied both ways. */
export function InOut<Value extends ArrayArgument>(
  array: Value,
  type?: ElementTypeLike,
): KernelArgument<Value, "inout"> {
  return new KernelArgument(array, "inout", type);
}

type OutputAmong<Value> = Value extends KernelArgument<infer Output, "out" | "inout"> ? Output : never;

/** The type of the `Out` or `InOut` among the arguments, where it can be seen. */
export type ResultOf<Args extends readonly Argument[]> = [OutputAmong<Args[number]>] extends [never]
  ? ArrayArgument
  : OutputAmong<Args[number]>;
