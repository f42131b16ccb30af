// Elements between their bytes and their text, for data files and case files.

import { CudaException, describeValue } from "@ptxkit/backend";
import { checkElement, dataViewOf, ELEMENT_TYPES, type ElementType, type NumberLike } from "../values/element-types.ts";
import { DataError, quote } from "./data-error.ts";
import { checkValueCount } from "./limits.ts";

export { ELEMENT_TYPE_NAMES, type ElementType } from "../values/element-types.ts";

/** Little-endian elements in row-major order. Without a shape they are one row. */
export interface DataArray {
  readonly type: ElementType;
  readonly bytes: Uint8Array;
  readonly shape?: readonly number[];
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const WHOLE = /^([+-]?\d{1,30})(\.0*)?$/;
const HEXADECIMAL = /^0x[\da-f]{1,16}$/i;
const NOT_FINITE = /^[+-]?(nan|inf|infinity)$/i;

export function elementSize(type: ElementType): number {
  return ELEMENT_TYPES[type].byteSize;
}

export function isFloatType(type: ElementType): boolean {
  return ELEMENT_TYPES[type].kind === "float";
}

export function elementCount({ type, bytes }: DataArray): number {
  return bytes.length / elementSize(type);
}

export function elementReader(type: ElementType, bytes: Uint8Array): (index: number) => NumberLike {
  const { read, byteSize } = ELEMENT_TYPES[type];
  const view = dataViewOf(bytes);
  return (index) => read(view, index * byteSize);
}

export function elementWriter(type: ElementType, bytes: Uint8Array): (index: number, value: NumberLike) => void {
  const { write, byteSize } = ELEMENT_TYPES[type];
  const view = dataViewOf(bytes);
  return (index, value) => write(view, index * byteSize, value);
}

/** A whole number that a double would round comes back as a bigint. */
export function parseNumber(text: string): NumberLike | undefined {
  const whole = HEXADECIMAL.test(text) ? text : WHOLE.exec(text)?.[1];
  if (whole !== undefined) return Number.isSafeInteger(Number(whole)) ? Number(whole) : BigInt(whole);
  if (DECIMAL.test(text)) return Number(text);
  if (!NOT_FINITE.test(text)) return undefined;
  if (/nan/i.test(text)) return Number.NaN;
  return text.startsWith("-") ? -Infinity : Infinity;
}

/** Takes a number or its text, and refuses what `type` cannot hold. */
export function toElement(type: ElementType, given: unknown): NumberLike {
  const value = typeof given === "string" ? parseNumber(given) : given;
  if (typeof value !== "number" && typeof value !== "bigint") {
    throw new DataError(`${typeof given === "string" ? quote(given) : describeValue(given)} is not a number`);
  }
  if (elementSize(type) === 8 && !isFloatType(type) && Number.isInteger(value) && !Number.isSafeInteger(value)) {
    throw new DataError(`${value} may have been rounded; write all its digits, and in a case file put them in quotes`);
  }
  try {
    return checkElement(type, value, type);
  } catch (error) {
    throw error instanceof CudaException ? new DataError(error.message) : error;
  }
}

export function encodeElements(type: ElementType, values: readonly unknown[]): Uint8Array {
  return encodeEach(type, values.length, (index) => values[index]);
}

export function convertElements(array: DataArray, type: ElementType): DataArray {
  if (array.type === type) return array;
  return { ...array, type, bytes: encodeEach(type, elementCount(array), elementReader(array.type, array.bytes)) };
}

function encodeEach(type: ElementType, count: number, valueAt: (index: number) => unknown): Uint8Array {
  const bytes = new Uint8Array(count * elementSize(type));
  const write = elementWriter(type, bytes);
  for (let index = 0; index < count; index++) {
    try {
      write(index, toElement(type, valueAt(index)));
    } catch (error) {
      throw error instanceof DataError && count > 1 ? new DataError(`element ${index}: ${error.message}`) : error;
    }
  }
  return bytes;
}

/** The shortest text that reads back as the same element. */
export function formatElement(type: ElementType, value: NumberLike): string {
  if (typeof value === "bigint") return String(value);
  if (Object.is(value, -0)) return "-0";
  if (Number.isNaN(value)) return "nan";
  if (!Number.isFinite(value)) return value < 0 ? "-inf" : "inf";
  if (type === "f64" || (Number.isInteger(value) && Math.abs(value) < 1e9)) return String(value);
  for (let digits = 1; ; digits++) {
    const short = Number(value.toPrecision(digits));
    if (roundTo(type, short) === value) return String(short);
  }
}

const scratch = new DataView(new ArrayBuffer(8));

function roundTo(type: ElementType, value: number): NumberLike {
  ELEMENT_TYPES[type].write(scratch, 0, value);
  return ELEMENT_TYPES[type].read(scratch, 0);
}

/** As JSON holds them: numbers, but strings for "nan", "inf", "-inf" and integers that a double would round. */
export function elementValues(array: DataArray): (number | string)[] {
  checkValueCount(elementCount(array));
  const valueAt = elementReader(array.type, array.bytes);
  return Array.from({ length: elementCount(array) }, (_, index) => {
    const value = valueAt(index);
    const text = formatElement(array.type, value);
    const fits = typeof value === "bigint" ? Number.isSafeInteger(Number(value)) : Number.isFinite(value);
    return fits ? Number(text) : text;
  });
}
