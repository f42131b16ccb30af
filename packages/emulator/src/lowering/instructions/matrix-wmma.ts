// PTX ISA, "Matrix multiply-accumulate operation using wmma instructions". A fragment moves by ordinary accesses.

import { type Operand, PTX_TYPES, type PtxType } from "@ptxkit/parser";
import { Rounding, TILE_LINES } from "../../abi/index.ts";
import { constant, type Value, type Word, ZERO } from "../../ir/ir.ts";
import { integer } from "../../primitives/integer.ts";
import { special } from "../../primitives/special.ts";
import { load, store } from "../accesses.ts";
import { type Address, addressOf, isWindow } from "../addresses.ts";
import type { Lowerer, Lowering } from "../lowerer.ts";
import { Integers } from "../math/integers.ts";
import { elementsOf, extractField, insertField } from "../packing.ts";
import { fragmentOf, isTransposed, type Role } from "./matrix-fragments.ts";
import {
  chunksOf,
  type Factor,
  multiply,
  narrowSums,
  type Product,
  type Shape,
  shapeOf,
  tilesOf,
  widenSums,
} from "./matrix-product.ts";

/** The accesses that move a lane's share of a fragment, in the order of its registers. */
interface Accesses {
  readonly addresses: readonly Address[];
  readonly bits: number;
}

function accessesOf(lower: Lowerer, role: Role, pointer: Operand, strideOperand: Operand | undefined): Accesses {
  const { tiles, linesAreRows, lines, lineLength, runLength } = fragmentOf(role, shapeOf(lower), lower.type);
  const elementBits = PTX_TYPES[lower.type].bits;
  const linesAreContiguous = linesAreRows === lower.has("row");
  const words = new Integers(lower, "u32");
  const stride = strideOperand ? lower.read(strideOperand) : [constant(linesAreContiguous ? lineLength : lines)];
  const pitch =
    elementBits < 8 ? words.shiftRight(stride, Math.log2(8 / elementBits)) : words.multiply(stride, elementBits / 8);

  const base = addressOf(lower, pointer);
  const advance = (from: Value, count: Value | number, bytes: Value | number): Value => {
    if (count === 0) return from;
    if (isWindow(base.space)) return [...words.multiplyAdd(count, bytes, [from[0]]), ZERO];
    return lower.emit(integer.multiplyAddWideS32, count, bytes, from);
  };

  const lane = lower.perform(special.laneIndex, { results: 1 });
  const line = words.shiftRight(lane, 2);
  const position = words.multiply(words.and(lane, 3), runLength);
  const [major, minor] = linesAreContiguous ? [line, position] : [position, line];
  const minorBytes = words.shiftRight(words.multiply(minor, elementBits), 3);
  const first = advance(advance(base.words, major, pitch), minorBytes, 1);

  const starts = new Map<number, Value>();
  const at = (majorStep: number, minorStep: number): Address => {
    const start = starts.get(majorStep) ?? advance(first, majorStep, pitch);
    starts.set(majorStep, start);
    return { space: base.space, words: start, offset: base.offset + (minorStep * elementBits) / 8 };
  };

  const addresses = tiles.flatMap(({ across, along }) => {
    const [tileLine, tilePosition] = [TILE_LINES * across, 4 * runLength * along];
    if (linesAreContiguous) return at(tileLine, tilePosition);
    return Array.from({ length: runLength }, (_, index) => at(tilePosition + index, tileLine));
  });
  return { addresses, bits: linesAreContiguous ? runLength * elementBits : elementBits };
}

export const wmmaLoad: Lowering = (lower) => {
  const [d, a, stride] = lower.operands;
  const { addresses, bits } = accessesOf(lower, lower.pick({ a: "a", b: "b" } as const) ?? "c", a, stride);
  const pieces = addresses.flatMap((address) => load(lower, address, bits / 8));
  const pack = (fields: Word[]): Word =>
    fields.reduce((word, field, index) => insertField(lower, word, field, index * bits, bits));
  const words = chunksOf(pieces, Math.ceil(32 / bits)).map(pack);
  const length = Math.max(words.length, elementsOf(d).length);
  lower.write(
    d,
    Array.from({ length }, (_, index) => words[index % words.length]),
  );
};

export const wmmaStore: Lowering = (lower) => {
  const [a, c, stride] = lower.operands;
  const { addresses, bits } = accessesOf(lower, "c", a, stride);
  const words = lower.readBits(c);
  addresses.forEach((address, index) => {
    store(lower, address, bits / 8, extractField(lower, words, index * bits, bits));
  });
};

function readFactor(lower: Lowerer, operand: Operand, role: Role, shape: Shape, type: PtxType): Factor {
  const fragment = fragmentOf(role, shape, type);
  const held = tilesOf(lower.readBits(operand), type);
  const tiles = Array.from({ length: fragment.lines / TILE_LINES }, (): Value[] => []);
  fragment.tiles.forEach(({ across, along }, index) => {
    tiles[across][along] = held[index];
  });
  return { type, tiles };
}

/** The hardware takes tf32 one tile of k at a time, and rounds after each. */
function multiplyInSteps(lower: Lowerer, product: Product, c: Value): Value {
  const { a, b } = product;
  if (a.type !== "tf32") return multiply(lower, product, c);
  const stepOf = (factor: Factor, depth: number): Factor => ({
    ...factor,
    tiles: factor.tiles.map((line) => [line[depth]]),
  });
  return a.tiles[0].reduce(
    (sums, _, depth) => multiply(lower, { ...product, a: stepOf(a, depth), b: stepOf(b, depth) }, sums),
    c,
  );
}

export const wmmaMma: Lowering = (lower) => {
  const [d, a, b, c] = lower.operands;
  const { types } = lower.instruction;
  const [typeD, typeA, typeB, typeC] = types.length === 2 ? ([types[0], "f16", "f16", types[1]] as const) : types;
  const sum = typeC === "f32" ? typeC : typeD;
  const shape = shapeOf(lower);
  const factors = [readFactor(lower, a, "a", shape, typeA), readFactor(lower, b, "b", shape, typeB)];
  const [tall, wide] = isTransposed(shape) ? factors.reverse() : factors;

  const blocks = chunksOf(tall.tiles, 2);
  const addends = widenSums(lower, lower.readBits(c), typeC);
  const sums = chunksOf(addends, addends.length / blocks.length).flatMap((addend, index) =>
    multiplyInSteps(lower, { a: { ...tall, tiles: blocks[index] }, b: wide, sum }, addend),
  );
  // This is all that the retired `.satfinite` of floats does on the H100.
  const rounding = lower.has("satfinite") && sum !== typeD ? Rounding.zero : Rounding.nearest;
  lower.write(d, narrowSums(lower, sums, typeD, rounding));
};
