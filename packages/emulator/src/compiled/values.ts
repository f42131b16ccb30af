// What the compiler knows of a word at one point of a segment. Most words of a kernel are the same for all lanes, or
// differ by a fixed pattern, and one scalar then stands for all 32.

import type { Primitive } from "../primitives/define.ts";
import type { Chunk } from "./chunk.ts";
import { Pattern } from "./patterns.ts";
import type { Code, Local } from "./wasm/code.ts";
import { get, i32 } from "./wasm/instructions.ts";

/** A local plus a constant, wrapping at 32 bits. */
export interface Scalar {
  readonly local: Local | undefined;
  readonly constant: number;
  /** How many low bits of the local are known to be zero; 32 without one. */
  readonly zeros: number;
}

export interface Affine {
  readonly kind: "affine";
  readonly base: Scalar;
  readonly pattern: Pattern;
  /** Known to be all ones or all zeros, and so to be its own mask of lanes. */
  readonly isPredicate?: boolean;
  /**
   * On a high word: it is one more in the lanes where `low` has wrapped. A 64-bit sum takes that in its stride, and
   * anything else must first see that there are none, or run `failure`.
   */
  readonly carry?: { readonly low: Affine; readonly failure: Code };
}

/** A predicate as one bit for each lane. */
export interface LaneBits {
  readonly kind: "bits";
  readonly bits: Scalar;
}

/** A word for each lane, in memory. */
export interface Plane {
  readonly kind: "plane";
  /** What the offset counts from. The interpreter can be handed only the first two. */
  readonly area: "scratch" | "frame" | "threadIndices";
  offset: number;
}

/** A result of a node. */
export interface Computed {
  readonly kind: "computed";
  readonly node: Node;
  readonly index: number;
}

export type Value = Affine | LaneBits | Plane | Computed;

/** Two vectors of two 64-bit lanes each. */
export type Pair = readonly [front: Code, back: Code];

/** Four lanes of a node's results: a vector for each word, or its one wide value. */
export type Results = { readonly words: readonly Code[] } | { readonly pair: Pair };

/** Vector code that runs once for every chunk of four lanes. */
export interface Node {
  /** The strip of its segment that it belongs to. */
  readonly strip: number;
  readonly inputs: readonly Value[];
  /** About how many vector instructions it takes. */
  readonly cost: number;
  readonly produce: (chunk: Chunk) => Results;
  /** The pure primitive that it applies to its inputs. */
  readonly origin?: { readonly primitive: Primitive; readonly immediates: readonly number[] };
  /** By result: where it is kept for whatever comes after its strip. */
  readonly planes: (Plane | undefined)[];
}

export function trailingZeros(bits: number): number {
  return bits === 0 ? 32 : 31 - Math.clz32(bits & -bits);
}

export function constantScalar(constant: number): Scalar {
  return { local: undefined, constant: constant | 0, zeros: 32 };
}

export function offsetBy({ local, constant, zeros }: Scalar, addend: number): Scalar {
  return { local, constant: (constant + addend) | 0, zeros };
}

export function codeOf({ local, constant }: Scalar): Code {
  if (!local) return i32.const(constant);
  return constant === 0 ? get(local) : i32.add(get(local), i32.const(constant));
}

/** The low bits of a scalar that are known. */
export function residueOf({ constant, zeros }: Scalar): number {
  return zeros >= 32 ? constant >>> 0 : (constant >>> 0) % 2 ** zeros;
}

export function uniform(base: Scalar, isPredicate = false): Affine {
  return { kind: "affine", base, pattern: Pattern.UNIFORM, isPredicate };
}

export function constantValue(bits: number): Affine {
  return uniform(constantScalar(bits), (bits | 0) === 0 || (bits | 0) === -1);
}

export function isAffine(value: Value): value is Affine {
  return value.kind === "affine";
}

export function isUniform(value: Value): value is Affine {
  return value.kind === "affine" && value.pattern.isUniform;
}

export function constantOf(value: Value): number | undefined {
  return isUniform(value) && !value.base.local ? value.base.constant : undefined;
}

/** `base` plus an addend for each lane, unless the lanes lie too far apart. */
export function affine(base: Scalar, addend: (lane: number) => number): Affine | undefined {
  const split = Pattern.of(addend);
  return split && { kind: "affine", base: offsetBy(base, split.least), pattern: split.pattern };
}

/** Whether the lanes differ only in the low bits that are known, so that nothing carries out of those. */
export function staysInKnownBits({ base, pattern }: Affine): boolean {
  return residueOf(base) + pattern.span < 2 ** base.zeros;
}

/** Code that tells whether some lanes have wrapped past 2^32, and others not. */
export function wraps({ base, pattern }: Affine): Code {
  return i32.ltU(i32.const(-1 - pattern.span), codeOf(base));
}

/** Orders signed numbers as unsigned ones. */
export function biased(word: Affine): Affine {
  return { ...word, base: offsetBy(word.base, 2 ** 31) };
}

/** The lanes in which a predicate is true, if a scalar says so. */
export function laneBitsOf(value: Value): Scalar | undefined {
  if (value.kind === "bits") return value.bits;
  return value.kind === "affine" && value.isPredicate ? value.base : undefined;
}
