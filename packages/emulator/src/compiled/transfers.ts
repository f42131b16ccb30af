// Moves a chunk's lanes between vectors and checked addresses, in as few instructions as their pattern allows.

import type { Address, Chunk } from "./chunk.ts";
import { LANES_OF_CHUNK, type Pattern } from "./patterns.ts";
import type { Results, Value } from "./values.ts";
import type { Code } from "./wasm/code.ts";
import { i16x8, i32, i32x4, v128 } from "./wasm/instructions.ts";

type LaneSize = keyof typeof v128.loadLane;

/** By size in bytes. */
export const SCALAR_LOADS: Record<number, typeof i32.load> = { 1: i32.load8, 2: i32.load16, 4: i32.load };
export const SCALAR_STORES: Record<number, typeof i32.store> = { 1: i32.store8, 2: i32.store16, 4: i32.store };

/** About how many instructions it takes to fill a vector from four places. */
export const GATHER_COST = 4;

const VECTOR_BYTES = 16;
const ZERO_VECTOR = v128.const([0, 0, 0, 0]);

function shifted([base, offset]: Address, bytes: number): Address {
  return [base, offset + bytes];
}

function transpose(chunk: Chunk, [a, b, c, d]: readonly Code[]): Code[] {
  return [0, 2].flatMap((first) => {
    const interleaving = [first, first + 4, first + 1, first + 5];
    const [ab, cd] = [chunk.keep(i32x4.shuffle(a, b, interleaving)), chunk.keep(i32x4.shuffle(c, d, interleaving))];
    return [chunk.keep(i32x4.shuffle(ab, cd, [0, 1, 4, 5])), chunk.keep(i32x4.shuffle(ab, cd, [2, 3, 6, 7]))];
  });
}

/** The offset of each 16 bytes of an access. */
function quadsOf(size: number): number[] {
  return Array.from({ length: size / VECTOR_BYTES }, (_, quad) => quad * VECTOR_BYTES);
}

/** Loads `size` bytes from an address for each lane. */
function gatherChunk(chunk: Chunk, lanes: readonly Address[], size: number): Results {
  if (size >= VECTOR_BYTES) {
    const rows = (offset: number): Code[] => lanes.map((lane) => chunk.keep(v128.load(...shifted(lane, offset))));
    return { words: quadsOf(size).flatMap((offset) => transpose(chunk, rows(offset))) };
  }
  if (size === 8) {
    const half = (first: number): Code =>
      chunk.keep(v128.loadLane[8](...lanes[first + 1], v128.load64Zero(...lanes[first]), 1));
    return { pair: [half(0), half(2)] };
  }
  let vector = ZERO_VECTOR;
  lanes.forEach((address, lane) => {
    if (size === 4 && lane === 0) vector = v128.load32Zero(...address);
    else vector = v128.loadLane[size as LaneSize](...address, vector, (4 * lane) / size);
  });
  return { words: [chunk.keep(vector)] };
}

/** Loads `size` bytes for each lane, at its distance from `start`. */
export function gatherAt(chunk: Chunk, [base, offset]: Address, distances: Code, size: number): Results {
  const lanes = LANES_OF_CHUNK.map((lane): Address => [i32.add(base, i32x4.extractLane(distances, lane)), offset]);
  return gatherChunk(chunk, lanes, size);
}

export function loadChunk(chunk: Chunk, address: Address, pattern: Pattern, size: number): Results {
  const lanes = chunk.laneAddresses(address, pattern);
  const [first] = lanes;
  if (size >= 4 && pattern.hasStrideInChunks(0)) {
    if (size === 8) {
      const both = chunk.keep(v128.load64Splat(...first));
      return { pair: [both, both] };
    }
    const splat = (word: number): Code => chunk.keep(v128.load32Splat(...shifted(first, 4 * word)));
    return { words: Array.from({ length: size / 4 }, (_, word) => splat(word)) };
  }
  if (size >= VECTOR_BYTES || !pattern.hasStrideInChunks(size)) return gatherChunk(chunk, lanes, size);

  if (size === 8) return { pair: [chunk.keep(v128.load(...first)), chunk.keep(v128.load(...lanes[2]))] };
  if (size === 1) return { words: [chunk.keep(i32x4.extendLowU(i16x8.extendLowU(v128.load32Zero(...first))))] };
  return { words: [chunk.keep((size === 4 ? v128.load : v128.load16x4)(...first))] };
}

/** Stores all four lanes, lowest first. With `adjoins`, each lies right after the one before. */
export function storeChunk(
  chunk: Chunk,
  lanes: readonly Address[],
  size: number,
  words: readonly Value[],
  adjoins: boolean,
): Code {
  if (size >= VECTOR_BYTES) {
    return quadsOf(size).map((offset) => {
      const columns = words.slice(offset / 4, offset / 4 + 4).map((word) => chunk.word(word));
      return transpose(chunk, columns).map((row, lane) => v128.store(...shifted(lanes[lane], offset), row));
    });
  }
  if (size === 8) {
    const pair = chunk.pair(words[0], words[1]);
    if (adjoins) return pair.map((half, index) => v128.store(...lanes[2 * index], half));
    return lanes.map((lane, index) => v128.storeLane[8](...lane, pair[index >> 1], index & 1));
  }

  const vector = chunk.word(words[0]);
  if (!adjoins)
    return lanes.map((lane, index) => v128.storeLane[size as LaneSize](...lane, vector, (4 * index) / size));
  if (size === 4) return v128.store(...lanes[0], vector);
  const packing = Array.from({ length: VECTOR_BYTES }, (_, byte) => (4 * Math.floor(byte / size) + (byte % size)) % 16);
  return v128.storeLane[(4 * size) as LaneSize](...lanes[0], v128.shuffle(vector, vector, packing), 0);
}
