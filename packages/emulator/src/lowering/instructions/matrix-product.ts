// What `mma`, `wmma.mma` and `wgmma` share: D = A * B + C on tiles.

import { type Operand, PTX_TYPES, type PtxType } from "@ptxkit/parser";
import { Accumulation, MatrixElement, Rounding, TILE_LINES } from "../../abi/index.ts";
import { constantOf, type Value } from "../../ir/ir.ts";
import { matrixDoubles, matrixProducts } from "../../primitives/matrix.ts";
import type { Lowerer } from "../lowerer.ts";
import { packHalves } from "../math/integers.ts";
import { decodeNarrow, encodeNarrow, F16 } from "../math/narrow-floats.ts";
import { extractField } from "../packing.ts";

export interface Shape {
  readonly m: number;
  readonly n: number;
  readonly k: number;
}

/** A or B. Its tiles are indexed by eights of rows or of columns, then along k. */
export interface Factor {
  readonly type: PtxType;
  readonly tiles: readonly (readonly Value[])[];
}

export interface Product {
  readonly a: Factor;
  readonly b: Factor;
  /** The type of D. */
  readonly sum: PtxType;
  /** Sums fp8 as two products of f16: the low halves of the words, then the high ones. */
  readonly asHalves?: boolean;
  readonly sparsity?: { readonly metadata: Value; readonly selector: number };
}

const ROUNDINGS = { rz: Rounding.zero, rm: Rounding.down, rp: Rounding.up };

export function shapeOf(lower: Lowerer): Shape {
  const name = lower.instruction.modifiers.find((modifier) => /^m\d+n\d+k\d+$/.test(modifier)) ?? lower.unsupported();
  const [m, n, k] = name.split(/[mnk]/).slice(1).map(Number);
  return { m, n, k };
}

export function sparsityOf(lower: Lowerer, metadata: Operand, selector: Operand): Product["sparsity"] {
  return { metadata: lower.read(metadata), selector: constantOf(lower.read(selector)) ?? lower.unsupported() };
}

export function chunksOf<Item>(items: readonly Item[], length: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / length) }, (_, at) =>
    items.slice(at * length, (at + 1) * length),
  );
}

/** How many elements of a line each lane holds: a word of them, or one double. */
export function elementsPerLane(type: PtxType): number {
  return Math.ceil(32 / PTX_TYPES[type].bits);
}

export function tilesOf(words: Value, type: PtxType): Value[] {
  return chunksOf(words, type === "f64" ? 2 : 1);
}

/** The registers of A go down its `lines` first, and then along k. So do those of B, which has eight. */
export function factorOf(words: Value, type: PtxType, lines: number): Factor {
  const groups = lines / TILE_LINES;
  const all = tilesOf(words, type);
  const tiles = Array.from({ length: groups }, (_, group) => all.filter((_tile, index) => index % groups === group));
  return { type, tiles };
}

export function splitHalves(lower: Lowerer, words: Value): Value {
  const halves = words.flatMap((word) => [0, 16].map((start) => extractField(lower, [word], start, 16)));
  return halves.flatMap((half) => decodeNarrow(lower, half, F16));
}

/** An accumulator's elements as the primitives take them, with f16 ones as f32. */
export function widenSums(lower: Lowerer, words: Value, type: PtxType): Value {
  return type === "f16" ? splitHalves(lower, words) : words;
}

export function narrowSums(lower: Lowerer, sums: Value, type: PtxType, rounding = Rounding.nearest): Value {
  if (type !== "f16") return sums;
  const halves = sums.map((sum) => encodeNarrow(lower, [sum], F16, rounding));
  return chunksOf(halves, 2).flatMap(([low, high]) => packHalves(lower, low, high));
}

function accumulationOf(lower: Lowerer, sum: PtxType): Accumulation {
  if (sum !== "s32") return sum === "f16" ? Accumulation.f16 : Accumulation.f32;
  const choices = { satfinite: Accumulation.saturating, and: Accumulation.countAnd, xor: Accumulation.countXor };
  return lower.pick(choices) ?? Accumulation.wrapping;
}

function elementOf(lower: Lowerer, type: PtxType): MatrixElement {
  return MatrixElement[type as keyof typeof MatrixElement] ?? lower.unsupported();
}

/** `c` and the result are as `widenSums` gives them. */
export function multiply(lower: Lowerer, product: Product, c: Value): Value {
  const { a, b, sum, asHalves = false, sparsity } = product;
  const sources = [...a.tiles.flat(2), ...b.tiles.flat(2), ...c, ...(sparsity?.metadata ?? [])];
  const [rowTiles, columnTiles, depthTiles] = [a.tiles.length, b.tiles.length, a.tiles[0].length];
  if (sum === "f64") {
    const immediates = [rowTiles, depthTiles, lower.pick(ROUNDINGS) ?? Rounding.nearest];
    return lower.perform(matrixDoubles.multiplyDoubleTiles, { results: c.length, sources, immediates });
  }
  const types = [elementOf(lower, a.type), elementOf(lower, b.type), accumulationOf(lower, sum)];
  const options = [Number(asHalves), Number(sparsity !== undefined), sparsity?.selector ?? 0];
  const immediates = [rowTiles, columnTiles, depthTiles, ...types, ...options];
  return lower.perform(matrixProducts.multiplyTiles, { results: c.length, sources, immediates });
}
