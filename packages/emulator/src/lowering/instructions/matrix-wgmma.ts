// PTX ISA, "wgmma.mma_async". Each warp computes its own sixteen rows, so the warps of a group need not meet.

import type { Operand, PtxType } from "@ptxkit/parser";
import { Space, TILE_LINES, TILES_PER_ACCESS } from "../../abi/index.ts";
import { constantOf, type Value, ZERO } from "../../ir/ir.ts";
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

export const wgmma: Lowering = (lower) => {
  const [d, a, b, ...rest] = lower.operands;
  const [sum, typeA, typeB] = lower.instruction.types;
  const isSparse = lower.has("sp");
  const sparsity = isSparse ? sparsityOf(lower, rest[0], rest[1]) : undefined;
  const [scaleD, ...options] = rest.slice(isSparse ? 2 : 0);
  const [scaleA, scaleB, ...transposes] = options.map((option) => constantOf(lower.read(option)));

  const ofA = {
    type: typeA,
    lines: ROWS_PER_WARP,
    depthTiles: DEPTH_TILES,
    transposed: transposes[0] === 1,
    perWarp: true,
  };
  const depthTiles = isSparse ? 2 * DEPTH_TILES : DEPTH_TILES;
  const ofB = { type: typeB, lines: shapeOf(lower).n, depthTiles, transposed: transposes.at(-1) === 1, perWarp: false };
  const product = {
    a: a.kind === "list" ? factorOf(lower.readBits(a), typeA, ROWS_PER_WARP) : loadFactor(lower, a, ofA),
    b: loadFactor(lower, b, ofB),
    sum,
    negated: scaleA !== scaleB,
    sparsity,
  };

  const old = lower.readBits(d);
  const zeros = old.map(() => ZERO);
  const adds = lower.read(scaleD);
  const known = constantOf(adds);
  const c = known === undefined ? lower.choose(adds, old, zeros) : known === 0 ? zeros : old;
  lower.write(d, narrowSums(lower, multiply(lower, product, widenSums(lower, c, sum)), sum));
};
