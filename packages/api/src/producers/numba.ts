import { describeValue, invalidValue } from "@ptxkit/backend";
import { toHostArray } from "../arguments/host-array.ts";
import { type ArrayArgument, isHostArray, KernelArgument } from "../arguments/kernel-argument.ts";
import { DeviceBuffer } from "../device-buffer.ts";
import { checkChoice, checkInteger, checkOptions } from "../validation.ts";
import { ELEMENT_TYPES, type ElementType, type ElementTypeLike, toElementType } from "../values/element-types.ts";
import { type Scalar, s64 } from "../values/scalars.ts";

export interface NumbaArrayOptions {
  /** By default that of nested arrays, or else one dimension. */
  readonly shape?: readonly number[];
  /** Needed for a DeviceBuffer. */
  readonly type?: ElementTypeLike;
  /** In bytes, for elements that have no `type` here, such as complex numbers and records. */
  readonly itemSize?: number;
  /** "C", the default, stores rows together, and "F" columns. */
  readonly order?: "C" | "F";
}

const NUMBA_OPTIONS = new Set(["shape", "type", "itemSize", "order"]);

interface Contents {
  readonly byteLength: number;
  readonly type?: ElementType;
  readonly nestedShape?: readonly number[];
}

function contentsOf(array: unknown): Contents {
  const { value, type } = array instanceof KernelArgument ? array : { value: array, type: undefined };
  if (value instanceof DeviceBuffer) return { byteLength: value.byteLength, type };
  if (!isHostArray(value))
    throw invalidValue(`numbaArray takes an array or a DeviceBuffer; got ${describeValue(value)}`);
  const host = toHostArray(value, type, false, "the array of numbaArray");
  return { byteLength: host.bytes.length, type: host.type, nestedShape: host.scatter && host.shape };
}

function itemSizeOf(contents: Contents, options: NumbaArrayOptions): number {
  if (options.itemSize !== undefined) return checkInteger(options.itemSize, "itemSize", 1);
  const type = options.type === undefined ? contents.type : toElementType(options.type, "type");
  if (!type) throw invalidValue('numbaArray needs the type of these elements, such as { type: "f32" }');
  return ELEMENT_TYPES[type].byteSize;
}

/** In bytes, with the first axis varying fastest. */
function columnMajorStrides(shape: readonly number[], itemSize: number): number[] {
  return shape.map((_, axis) => shape.slice(0, axis).reduce((stride, extent) => stride * extent, itemSize));
}

/**
 * The parameters that Numba makes of one array: meminfo, parent, item count, item size, data, shape and strides.
 * Spread it into the arguments: `kernel.run(grid, block, ...numbaArray(InOut(y)))`.
 */
export function numbaArray<Data extends ArrayArgument | KernelArgument>(
  array: Data,
  options: NumbaArrayOptions = {},
): (Data | Scalar | null)[] {
  checkOptions(options, NUMBA_OPTIONS, "the options of numbaArray");
  const contents = contentsOf(array);
  const itemSize = itemSizeOf(contents, options);
  const shape = options.shape ?? contents.nestedShape ?? [Math.floor(contents.byteLength / itemSize)];
  if (!Array.isArray(shape)) throw invalidValue(`shape must be an array of numbers; got ${describeValue(shape)}`);
  const count = shape.reduce((product, extent, axis) => product * checkInteger(extent, `shape[${axis}]`, 0), 1);
  if (count * itemSize !== contents.byteLength) {
    const need = `shape [${shape.join(", ")}] of ${itemSize}-byte items takes ${count * itemSize} bytes`;
    throw invalidValue(`${need}; the array has ${contents.byteLength}`);
  }
  const isRowMajor = checkChoice(options.order ?? "C", "order", ["C", "F"]) === "C";
  const strides = isRowMajor
    ? columnMajorStrides(shape.toReversed(), itemSize).reverse()
    : columnMajorStrides(shape, itemSize);
  return [null, null, s64(count), s64(itemSize), array, ...[...shape, ...strides].map(s64)];
}
