import { defineFamily, warp } from "./define.ts";
import { ACCESS_IMMEDIATES } from "./memory.ts";

/** These read other lanes' words, so a `syncWarp` goes before them. An absent lane gives zeros. */
export const matrixMoves = defineFamily("matrix-moves", {
  /** Lane 8i + g gives the address of line g of tile i. One destination for each tile. */
  loadTiles: warp("effect", ...ACCESS_IMMEDIATES),
  /** One more source for each tile. */
  storeTiles: warp("effect", ...ACCESS_IMMEDIATES),
  /** Transposes a tile of 16-bit elements. */
  transposeTile: warp("effect"),
  /**
   * Sources: the two words of a matrix descriptor. Destination: the addresses with which `loadTiles` loads the tiles
   * from `firstTile` on. With `tilesPerWarp`, each warp of a warpgroup starts that much further.
   */
  describedLines: warp("query", "firstTile", "depthTiles", "transposed", "tilesPerWarp"),
});

/**
 * D = A * B + C. The sources are the tiles of A, those of B, and those of C; the destinations are those of D.
 * A and B go along k first, then to the next eight rows or columns. C and D go down the rows first, and each of their
 * tiles is two values, for the even and the odd columns.
 */
export const matrixProducts = defineFamily("matrix-products", {
  /** `depthTiles` counts A's. A sparse A has one more source, the metadata, and B is twice as deep. */
  multiplyTiles: warp(
    "effect",
    "rowTiles",
    "columnTiles",
    "depthTiles",
    "elementA",
    "elementB",
    "accumulation",
    "asHalves",
    "sparse",
    "selector",
  ),
});

export const matrixDoubles = defineFamily("matrix-doubles", {
  /** As `multiplyTiles`. A value is two words, and a line is four values. There is one tile of columns. */
  multiplyDoubleTiles: warp("effect", "rowTiles", "depthTiles", "rounding"),
});

export const matrixQuadPairs = defineFamily("matrix-quad-pairs", {
  /** `mma.m8n8k4` on f16. Sources: a lane's four elements of A, four of B and eight of C, all as f32. */
  multiplyQuadPairs: warp("effect", "transposedA", "transposedB", "halfC", "halfD"),
});
