import { describeValue, invalidValue } from "@ptxkit/backend";
import { type NestedArray, toHostArray } from "../arguments/host-array.ts";
import { isHostArray } from "../arguments/kernel-argument.ts";
import { compareElements, describeMismatch, type Tolerance } from "../cases/compare.ts";
import { DeviceBuffer } from "../device-buffer.ts";
import { checkOptions } from "../validation.ts";
import {
  ELEMENT_TYPES,
  type ElementType,
  type ElementTypeLike,
  elementTypeOf,
  type NumberLike,
  toElementType,
} from "../values/element-types.ts";

export interface CloseOptions extends Tolerance {
  /** What both sides are compared as. By default the type of a typed array among them, else f64. */
  readonly type?: ElementTypeLike;
  /** Goes in front of the difference. */
  readonly message?: string;
}

export type Comparable = ArrayBufferView | NestedArray | DeviceBuffer | NumberLike;

const BOUNDS = ["ulps", "abs", "rel"] as const;
const CLOSE_OPTIONS = new Set([...BOUNDS, "skip", "sorted", "type", "message"]);

/** Test runners know an assertion's failure by this name. */
class AssertionError extends Error {
  override readonly name = "AssertionError";
}

function storedType(side: unknown): ElementType | undefined {
  if (ArrayBuffer.isView(side)) return elementTypeOf(side);
  return Array.isArray(side) ? storedType(side[0]) : undefined;
}

function chooseType(actual: Comparable, expected: Comparable, stated: ElementTypeLike | undefined): ElementType {
  if (stated !== undefined) return toElementType(stated, "type");
  const stored = storedType(actual) ?? storedType(expected);
  if (stored) return stored;
  if (!(actual instanceof DeviceBuffer || expected instanceof DeviceBuffer)) return "f64";
  throw invalidValue('assertClose needs the type of what the DeviceBuffer holds, such as { type: "f32" }');
}

/** Numbers of another type are rounded to `type`, so that a reference can be computed in doubles. */
function bytesAs(type: ElementType, side: Comparable, what: string): Uint8Array {
  if (side instanceof DeviceBuffer) return side.read();
  if (typeof side === "number" || typeof side === "bigint") return bytesAs(type, [side], what);
  if (!isHostArray(side))
    throw invalidValue(`${what} must be a number, an array or a DeviceBuffer; got ${describeValue(side)}`);
  const own = ArrayBuffer.isView(side) ? elementTypeOf(side) : undefined;
  const needsRounding = own !== undefined && own !== type && !(side instanceof ELEMENT_TYPES[type].array);
  return toHostArray(needsRounding ? Array.from(side as Iterable<NumberLike>) : side, type, true, what).bytes;
}

function findDifference(actual: Comparable, expected: Comparable, options: CloseOptions): string | undefined {
  const type = chooseType(actual, expected, options.type);
  const actualBytes = bytesAs(type, actual, "actual");
  const expectedBytes = bytesAs(type, expected, "expected");
  if (actualBytes.length !== expectedBytes.length) {
    const { byteSize } = ELEMENT_TYPES[type];
    return `got ${actualBytes.length / byteSize} elements of ${type}, expected ${expectedBytes.length / byteSize}`;
  }
  const mismatch = compareElements(type, actualBytes, expectedBytes, options);
  return mismatch && describeMismatch(mismatch);
}

/**
 * Throws unless every element is within any of the bounds `ulps`, `abs` and `rel`; then any NaN matches any NaN.
 * Without a bound, every bit must match.
 */
export function assertClose(actual: Comparable, expected: Comparable, options: CloseOptions = {}): void {
  checkOptions(options, CLOSE_OPTIONS, "the options of assertClose");
  for (const name of BOUNDS) {
    const bound = options[name];
    if (bound === undefined || (typeof bound === "number" && bound >= 0)) continue;
    throw invalidValue(`${name} must be a number of at least 0; got ${describeValue(bound)}`);
  }
  const difference = findDifference(actual, expected, options);
  if (difference) throw new AssertionError(options.message ? `${options.message}: ${difference}` : difference);
}
