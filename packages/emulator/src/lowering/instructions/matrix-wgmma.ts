// PTX ISA, "wgmma.mma_async". Each warp computes its own sixteen rows; the four meet at `wgmma.wait_group`.

import { type Operand, PTX_TYPES, type PtxType } from "@ptxkit/parser";
import { Space, TILE_LINES, TILES_PER_ACCESS } from "../../abi/index.ts";
import { constantOf, type Value, ZERO } from "../../ir/ir.ts";
import { bits } from "../../primitives/bits.ts";
import { matrixMoves } from "../../primitives/matrix.ts";
import type { Lowerer, Lowering } from "../lowerer.ts";
import {
  chunksOf,
  type Factor,
  factorOf,
  multiply,
  narrowSums,
  shapeOf,
  sparsityOf,
  tilesOf,
  widenSums,
} from "./matrix-product.ts";
import { loadTiles, transposeTiles } from "./matrix-tiles.ts";

const ROWS_PER_WARP = 16;
/** Whatever the type, A stores 32 bytes of each row. */
const DEPTH_TILES = 2;
/** By the width of an element. */
const SIGNS_OF_WORD: Readonly<Record<number, number>> = { 8: 0x80808080, 16: 0x80008000, 32: 0x80000000 };

interface SharedFactor {
  readonly type: PtxType;
  readonly lines: number;
  readonly depthTiles: number;
  readonly transposed: boolean;
  /** Whether each warp has lines of its own. */
  readonly perWarp: boolean;
}

function loadFactor(lower: Lowerer, descriptor: Operand, factor: SharedFactor): Factor {
  const { type, lines, depthTiles, transposed, perWarp } = factor;
  const count = (lines / TILE_LINES) * depthTiles;
  const sources = lower.read(descriptor);
  const words: Value[] = [];
  for (let first = 0; first < count; first += TILES_PER_ACCESS) {
    const immediates = [first, depthTiles, Number(transposed), perWarp ? count : 0];
    const [lineAddress] = lower.perform(matrixMoves.describedLines, { results: 1, sources, immediates });
    const address = { space: Space.shared, words: [lineAddress, ZERO], offset: 0 };
    const tiles = loadTiles(lower, address, Math.min(TILES_PER_ACCESS, count - first));
    words.push(transposed ? transposeTiles(lower, tiles) : tiles);
  }
  return { type, tiles: chunksOf(tilesOf(words.flat(), type), depthTiles) };
}

function readA(lower: Lowerer, a: Operand, type: PtxType, transposed: boolean): Factor {
  if (a.kind === "list") return factorOf(lower.readBits(a), type, ROWS_PER_WARP);
  return loadFactor(lower, a, { type, lines: ROWS_PER_WARP, depthTiles: DEPTH_TILES, transposed, perWarp: true });
}

function negate(lower: Lowerer, { type, tiles }: Factor): Factor {
  const signs = SIGNS_OF_WORD[PTX_TYPES[type].bits];
  return { type, tiles: tiles.map((line) => line.map((tile) => lower.emit(bits.xor32, tile, signs))) };
}

/** The old D where `scaleD` holds, else zeros. */
function readAddend(lower: Lowerer, d: Operand, scaleD: Operand): Value {
  const old = lower.readBits(d);
  const zeros = old.map(() => ZERO);
  const adds = lower.read(scaleD);
  if (constantOf(adds) === undefined) return lower.choose(adds, old, zeros);
  return constantOf(adds) === 0 ? zeros : old;
}

export const wgmma: Lowering = (lower) => {
  const [d, a, b, ...rest] = lower.operands;
  const [sum, typeA, typeB] = lower.instruction.types;
  const sparsity = lower.has("sp") ? sparsityOf(lower, rest[0], rest[1]) : undefined;
  const [scaleD, ...options] = rest.slice(sparsity ? 2 : 0);
  const [scaleA, scaleB, ...transposes] = options.map((option) => constantOf(lower.read(option)));

  const factorA = readA(lower, a, typeA, transposes[0] === 1);
  const factorB = loadFactor(lower, b, {
    type: typeB,
    lines: shapeOf(lower).n,
    depthTiles: sparsity ? 2 * DEPTH_TILES : DEPTH_TILES,
    transposed: transposes.at(-1) === 1,
    perWarp: false,
  });
  const product = { a: scaleA === scaleB ? factorA : negate(lower, factorA), b: factorB, sum, sparsity };
  const c = widenSums(lower, readAddend(lower, d, scaleD), sum);
  lower.write(d, narrowSums(lower, multiply(lower, product, c), sum));
};
