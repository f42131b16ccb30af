import type { Dim3 } from "@ptxkit/parser";
import { describeValue, invalidValue } from "./errors.ts";

/** A size in one to three dimensions: `256`, `[16, 16]` or `{ x: 16, y: 16 }`. */
export type Dim3Like = number | readonly number[] | { readonly x: number; readonly y?: number; readonly z?: number };

export const AXES = ["x", "y", "z"] as const;

export function dim3(x: number, y = 1, z = 1): Dim3 {
  return toDim3({ x, y, z }, "dim3");
}

function isExtent(value: unknown): boolean {
  return Number.isSafeInteger(value) && (value as number) >= 1;
}

/** Reads a caller's size, which an error calls `what`. */
export function toDim3(value: Dim3Like, what: string): Dim3 {
  let size: Dim3;
  if (typeof value === "number") {
    size = { x: value, y: 1, z: 1 };
  } else if (Array.isArray(value) && value.length >= 1 && value.length <= 3) {
    size = { x: value[0], y: value.length > 1 ? value[1] : 1, z: value.length > 2 ? value[2] : 1 };
  } else if (typeof value === "object" && value !== null && "x" in value) {
    size = { x: value.x, y: value.y ?? 1, z: value.z ?? 1 };
  } else {
    throw invalidValue(`${what} must be a number, one to three numbers, or { x, y, z }; got ${describeValue(value)}`);
  }
  if (isExtent(size.x) && isExtent(size.y) && isExtent(size.z)) return size;
  const axis = AXES.find((name) => !isExtent(size[name])) ?? "x";
  throw invalidValue(`${what}.${axis} must be a whole number of at least 1; got ${describeValue(size[axis])}`);
}

export function volume(size: Dim3): number {
  return size.x * size.y * size.z;
}

export function sameDim3(a: Dim3, b: Dim3): boolean {
  return a.x === b.x && a.y === b.y && a.z === b.z;
}

export function formatDim3(size: Dim3): string {
  return `(${size.x}, ${size.y}, ${size.z})`;
}

/** The coordinates of item number `index`, x fastest. */
export function coordinatesOf(index: number, size: Dim3): Dim3 {
  const row = Math.floor(index / size.x);
  return { x: index % size.x, y: row % size.y, z: Math.floor(row / size.y) };
}
