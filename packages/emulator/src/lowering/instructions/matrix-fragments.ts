// Which tiles the registers of a `wmma` fragment hold. PTX leaves that open; these are the H100's layouts.

import type { PtxType } from "@ptxkit/parser";
import { TILE_LINES } from "../../abi/index.ts";
import { elementsPerLane, type Shape } from "./matrix-product.ts";

export type Role = "a" | "b" | "c";

/** Lane 4g + t holds run `4 * along + t` of line `8 * across + g`. */
export interface TilePlace {
  readonly across: number;
  readonly along: number;
}

export interface Fragment {
  /** The tiles in the order of their registers. Any further registers repeat them. */
  readonly tiles: readonly TilePlace[];
  readonly linesAreRows: boolean;
  readonly lines: number;
  readonly lineLength: number;
  /** How many neighbouring elements of a line each lane holds. */
  readonly runLength: number;
}

/** The hardware multiplies sixteen rows by eight columns, so it computes a wide product as its transpose. */
export function isTransposed({ m, n }: Shape): boolean {
  return m < n;
}

/** Blocks of `height` tiles, each of which goes across its lines first, as in `mma`. */
function placesOf(lines: number, depth: number, height: number): TilePlace[] {
  return Array.from({ length: (lines / TILE_LINES) * depth }, (_, index) => ({
    across: Math.floor(index / (height * depth)) * height + (index % height),
    along: Math.floor(index / height) % depth,
  }));
}

export function fragmentOf(role: Role, shape: Shape, type: PtxType): Fragment {
  const { m, n, k } = shape;
  const transposed = isTransposed(shape);
  const linesAreRows = role === "c" ? !transposed : role === "a";
  const lines = linesAreRows ? m : n;
  const lineLength = role === "c" ? Math.min(m, n) : k;
  const runLength = role === "c" ? 2 : elementsPerLane(type);
  const height = linesAreRows === transposed ? 1 : Math.min(2, lines / TILE_LINES);
  return { tiles: placesOf(lines, lineLength / (4 * runLength), height), linesAreRows, lines, lineLength, runLength };
}
