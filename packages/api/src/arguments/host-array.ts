// Host data that a launch copies to the device and back: a typed array, or rectangular nested arrays.

import { describeValue, invalidValue } from "@ptxkit/backend";
import {
  bytesOf,
  checkElement,
  dataViewOf,
  ELEMENT_TYPES,
  type ElementType,
  elementTypeOf,
  type NumberLike,
  type TypedArray,
} from "../values/element-types.ts";

/** Rectangular, and stored row after row. The innermost arrays hold numbers, or are typed arrays. */
export type NestedArray = readonly (NumberLike | TypedArray | NestedArray)[];

export interface HostArray {
  /** Undefined for a DataView. */
  readonly type: ElementType | undefined;
  readonly shape: readonly number[];
  /** The caller's own memory, or a flat copy of nested arrays. */
  readonly bytes: Uint8Array;
  /** Moves `bytes` back into nested arrays. */
  readonly scatter?: () => void;
  /** One array stands for several rows, as after `Array(n).fill(row)`. */
  readonly repeatsRow?: boolean;
}

type Row = NumberLike[] | TypedArray;

const MAX_DIMENSIONS = 32;

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

/** Read along the first elements; `collectRows` holds the others to it. */
function shapeOf(array: NestedArray, what: string): number[] {
  const shape: number[] = [];
  for (let level: unknown = array; isList(level); level = level[0]) {
    if (shape.push(level.length) > MAX_DIMENSIONS) {
      throw invalidValue(`${what} has more than ${MAX_DIMENSIONS} dimensions`);
    }
  }
  return shape;
}

function collectRows(
  level: unknown,
  shape: readonly number[],
  path: string,
  what: string,
  rows: Map<string, Row>,
): void {
  if (!isList(level) || level.length !== shape[0]) {
    const found = isList(level) ? `has length ${level.length}` : `is ${describeValue(level)}`;
    throw invalidValue(`${what} is ragged: ${path} ${found}, where an array of length ${shape[0]} is expected`);
  }
  if (shape.length === 1) {
    rows.set(path, level as Row);
    return;
  }
  const inner = shape.slice(1);
  for (let index = 0; index < level.length; index++) collectRows(level[index], inner, `${path}[${index}]`, what, rows);
}

function inferType(rows: Iterable<Row>, what: string): ElementType {
  const types = new Set(Array.from(rows, (row) => (ArrayBuffer.isView(row) ? elementTypeOf(row) : undefined)));
  const [type] = types;
  if (type && types.size === 1) return type;
  throw invalidValue(`${what} has no one element type: use a typed array, or state it, as in In(array, "f32")`);
}

/** Whether the row's own bytes are the device's. */
function isStoredAs(row: Row, type: ElementType): row is TypedArray {
  return (
    ArrayBuffer.isView(row) &&
    [elementTypeOf(row), row.constructor].some((own) => own === type || own === ELEMENT_TYPES[type].array)
  );
}

function gatherRow(row: Row, type: ElementType, into: Uint8Array, what: string): void {
  if (isStoredAs(row, type)) {
    into.set(bytesOf(row));
    return;
  }
  const { write, byteSize } = ELEMENT_TYPES[type];
  const view = dataViewOf(into);
  for (let index = 0; index < row.length; index++) {
    if (isList(row[index])) throw invalidValue(`${what} is ragged: it holds an array where a number is expected`);
    write(view, index * byteSize, checkElement(type, row[index], what));
  }
}

/** A 64-bit integer comes back as a number where it replaces one and fits one. */
function scatterRow(row: Row, type: ElementType, from: Uint8Array): void {
  if (isStoredAs(row, type)) {
    bytesOf(row).set(from);
    return;
  }
  const { read, byteSize } = ELEMENT_TYPES[type];
  const view = dataViewOf(from);
  for (let index = 0; index < row.length; index++) {
    const value = read(view, index * byteSize);
    const staysNumber = typeof row[index] !== "bigint" && Number.isSafeInteger(Number(value));
    (row as NumberLike[])[index] = staysNumber ? Number(value) : value;
  }
}

function flatten(array: NestedArray, statedType: ElementType | undefined, isRead: boolean, what: string): HostArray {
  const shape = shapeOf(array, what);
  const rows = new Map<string, Row>();
  collectRows(array, shape, "", what, rows);
  const type = statedType ?? inferType(rows.values(), what);
  const rowSize = shape[shape.length - 1] * ELEMENT_TYPES[type].byteSize;
  const bytes = new Uint8Array(rows.size * rowSize);
  const parts = Array.from(rows, ([path, row], index) => {
    if (ArrayBuffer.isView(row) && !isStoredAs(row, type)) {
      throw invalidValue(`${what} is an array of ${type}, but ${path} is ${describeValue(row)}`);
    }
    return { path, row, bytes: bytes.subarray(index * rowSize, (index + 1) * rowSize) };
  });
  if (isRead)
    for (const part of parts) gatherRow(part.row, type, part.bytes, `${what}${part.path && ` at ${part.path}`}`);
  const scatter = () => {
    for (const part of parts) scatterRow(part.row, type, part.bytes);
  };
  return { type, shape, bytes, scatter, repeatsRow: rowSize > 0 && new Set(rows.values()).size < rows.size };
}

/** With `isRead` false only the shape of nested arrays matters, and not what they hold. */
export function toHostArray(
  array: ArrayBufferView | NestedArray,
  statedType: ElementType | undefined,
  isRead: boolean,
  what: string,
): HostArray {
  if (!ArrayBuffer.isView(array)) return flatten(array, statedType, isRead, what);
  const type = statedType ?? elementTypeOf(array);
  return { type, shape: [array.byteLength / ELEMENT_TYPES[type ?? "u8"].byteSize], bytes: bytesOf(array) };
}
