import { type ElementType, elementReader, elementSize, formatElement, isFloatType } from "../data/elements.ts";

/** Without a bound every bit must match. With one, an element within any bound passes, and any NaN matches any NaN. */
export interface Tolerance {
  readonly ulps?: number;
  readonly abs?: number;
  /** Times the expected magnitude. */
  readonly rel?: number;
  /** Indices that are not compared. */
  readonly skip?: readonly number[];
  /** Compares the elements as a multiset. */
  readonly sorted?: boolean;
}

export interface ShownElement {
  readonly value: number | bigint;
  readonly bits: bigint;
}

export interface Mismatch {
  readonly type: ElementType;
  readonly count: number;
  readonly differing: number;
  /** Of the first element that differs; after sorting, if the comparison was sorted. */
  readonly index: number;
  readonly actual: ShownElement;
  readonly expected: ShownElement;
  /** How many representable values apart they are. Absent when either is NaN. */
  readonly ulps?: bigint;
  /** The largest such distance among the elements that differ. */
  readonly worst?: { readonly index: number; readonly ulps: bigint };
  readonly tolerance: Tolerance;
}

/** Compares little-endian elements. Both arrays must have the same length. */
export function compareElements(
  type: ElementType,
  actualBytes: Uint8Array,
  expectedBytes: Uint8Array,
  tolerance: Tolerance = {},
): Mismatch | undefined {
  if (sameBytes(actualBytes, expectedBytes)) return undefined;
  const size = elementSize(type);
  const count = actualBytes.length / size;
  const [left, right] = [actualBytes, expectedBytes].map((bytes) => (tolerance.sorted ? sort(type, bytes) : bytes));
  const [actualAt, expectedAt] = [left, right].map((bytes) => shownReader(type, bytes));
  const skipped = new Set(tolerance.skip);

  let first: Pick<Mismatch, "index" | "actual" | "expected" | "ulps"> | undefined;
  let worst: Mismatch["worst"];
  let differing = 0;
  for (let index = 0; index < count; index++) {
    if (sameBytes(left, right, index * size, (index + 1) * size) || skipped.has(index)) continue;
    const actual = actualAt(index);
    const expected = expectedAt(index);
    const ulps = ulpsBetween(type, actual, expected);
    if (isWithin(tolerance, actual.value, expected.value, ulps)) continue;
    differing++;
    first ??= { index, actual, expected, ulps };
    if (ulps !== undefined && (!worst || ulps > worst.ulps)) worst = { index, ulps };
  }
  return first && { type, count, differing, ...first, worst, tolerance };
}

/** Such as "2 of 8 elements differ; first at index 3: got 1.5 (0x3fc00000), expected …, 1 ulp apart". */
export function describeMismatch(mismatch: Mismatch, sides: readonly [string, string] = ["got", "expected"]): string {
  const { type, count, differing, index, actual, expected, ulps, worst, tolerance } = mismatch;
  const show = ({ value, bits }: ShownElement) =>
    `${formatElement(type, value)} (0x${bits.toString(16).padStart(elementSize(type) * 2, "0")})`;
  const distance = (steps: bigint) => `${steps} ${steps === 1n ? "ulp" : "ulps"} apart`;
  const bounds = (["ulps", "abs", "rel"] as const).filter((bound) => tolerance[bound] !== undefined);

  let text = `${differing} of ${count} elements ${differing === 1 ? "differs" : "differ"}`;
  if (bounds.length > 0) text += ` beyond ${bounds.map((bound) => `${bound} ${tolerance[bound]}`).join(" or ")}`;
  text += `; first at index ${index}${tolerance.sorted ? " after sorting" : ""}: `;
  text += `${sides[0]} ${show(actual)}, ${sides[1]} ${show(expected)}`;
  if (ulps !== undefined) text += `, ${distance(ulps)}`;
  if (worst && worst.index !== index) text += `; worst at index ${worst.index}, ${distance(worst.ulps)}`;
  return text;
}

export function sameBytes(left: Uint8Array, right: Uint8Array, start = 0, end: number = left.length): boolean {
  for (let index = start; index < end; index++) if (left[index] !== right[index]) return false;
  return left.length === right.length;
}

function isWithin(tolerance: Tolerance, actual: number | bigint, expected: number | bigint, ulps?: bigint): boolean {
  if (tolerance.ulps === undefined && tolerance.abs === undefined && tolerance.rel === undefined) return false;
  if (ulps === undefined) return Number.isNaN(actual) && Number.isNaN(expected);
  if (tolerance.ulps !== undefined && ulps <= tolerance.ulps) return true;
  const distance = typeof actual === "bigint" ? Number(ulps) : Math.abs(actual - Number(expected));
  if (!Number.isFinite(distance)) return false;
  if (tolerance.abs !== undefined && distance <= tolerance.abs) return true;
  return tolerance.rel !== undefined && distance <= tolerance.rel * Math.abs(Number(expected));
}

function ulpsBetween(type: ElementType, left: ShownElement, right: ShownElement): bigint | undefined {
  if (Number.isNaN(left.value) || Number.isNaN(right.value)) return undefined;
  const distance = rank(type, left) - rank(type, right);
  return distance < 0n ? -distance : distance;
}

/** The element's place among its type's values, counted from zero. */
function rank(type: ElementType, { value, bits }: ShownElement): bigint {
  if (!isFloatType(type)) return BigInt(value);
  const sign = signBit(type);
  return bits & sign ? sign - bits : bits;
}

function signBit(type: ElementType): bigint {
  return 1n << BigInt(elementSize(type) * 8 - 1);
}

function bitsType(type: ElementType): ElementType {
  return `u${elementSize(type) * 8}` as ElementType;
}

function shownReader(type: ElementType, bytes: Uint8Array): (index: number) => ShownElement {
  const valueAt = elementReader(type, bytes);
  const bitsAt = elementReader(bitsType(type), bytes);
  return (index) => ({ value: valueAt(index), bits: BigInt(bitsAt(index)) });
}

/** Sorts by value, with -0 before +0 and NaNs last, and keeps every element's bits. */
function sort(type: ElementType, bytes: Uint8Array): Uint8Array {
  const size = elementSize(type);
  const valueAt = elementReader(type, bytes);
  const bitsAt = elementReader(bitsType(type), bytes);
  const order = (left: number | bigint, right: number | bigint) => Number(left > right) - Number(left < right);
  const indices = Uint32Array.from({ length: bytes.length / size }, (_, index) => index).sort((left, right) => {
    const [leftValue, rightValue] = [valueAt(left), valueAt(right)];
    const byNaN = Number(Number.isNaN(leftValue)) - Number(Number.isNaN(rightValue));
    return byNaN || order(leftValue, rightValue) || order(bitsAt(right), bitsAt(left));
  });
  return bytes.map((_, byte) => bytes[indices[Math.floor(byte / size)] * size + (byte % size)]);
}
