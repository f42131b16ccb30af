// Between segments each live word is in its home: one scalar in the warp's frame where that will do, else a plane.

import type { Pattern } from "./patterns.ts";
import { laneBitsOf, residueOf, trailingZeros, type Value } from "./values.ts";

/** What holds for a word's value wherever it is live between segments. */
export type Shape =
  | {
      readonly kind: "affine";
      readonly pattern: Pattern;
      /** The low `zeros` bits of the base are `residue`. The home holds the rest, so a constant needs none. */
      readonly zeros: number;
      readonly residue: number;
      readonly isPredicate: boolean;
    }
  | { readonly kind: "bits" }
  | { readonly kind: "plane" };

export interface Home {
  shape: Shape;
  /** Set once all shapes are settled. Only a plane that no other warp runs beside may lie in the scratch area. */
  area: "scratch" | "frame";
  offset: number;
}

const BITS: Shape = { kind: "bits" };
export const PLANE: Shape = { kind: "plane" };

/** With `blended`, other lanes keep what they had. */
export function shapeOf(value: Value, blended: boolean): Shape {
  if (value.kind === "bits" || (blended && laneBitsOf(value))) return BITS;
  if (value.kind !== "affine" || blended) return PLANE;
  const { base, pattern, isPredicate = false } = value;
  return { kind: "affine", pattern, zeros: base.zeros, residue: residueOf(base), isPredicate };
}

function isPredicate(shape: Shape): boolean {
  return shape.kind === "bits" || (shape.kind === "affine" && shape.isPredicate);
}

/** The most that holds for both. It is `known` itself if that already covers `other`. */
export function joinShapes(known: Shape, other: Shape): Shape {
  if (known.kind !== "affine" || other.kind !== "affine") {
    return isPredicate(known) && isPredicate(other) ? BITS : PLANE;
  }
  if (known.pattern.key !== other.pattern.key) return PLANE;
  const zeros = Math.min(known.zeros, other.zeros, trailingZeros(known.residue ^ other.residue));
  const bothPredicates = known.isPredicate && other.isPredicate;
  if (zeros === known.zeros && bothPredicates === known.isPredicate) return known;
  return { ...known, zeros, residue: known.residue % 2 ** zeros, isPredicate: bothPredicates };
}

export function isConstant(shape: Shape): boolean {
  return shape.kind === "affine" && shape.zeros === 32;
}
