// PTX ISA, "Sparse matrix storage". Whatever the type, the metadata has two bits for each stored unit of 8 or 16 bits,
// and they say which of four units of the dense row it stands for.

import { LINE_BYTES, MatrixElement, ROW_PARTNERS, TERM_BYTES, TILE_LINES } from "../../generated/abi";
import { laneOf } from "../planes";
import { valuesPerWordLog } from "./elements";
import { LINE_WORDS, rowAt, termAt } from "./unpack";

/** The indices for a row's line in the tile that `holder` stands for. Those of 16-bit units take half a word. */
function indicesOf(metadata: usize, row: u32, holder: u32, unitLog: u32): u32 {
  const quad = 4 * (row % TILE_LINES);
  const rowTile = row / TILE_LINES;
  if (unitLog === 4) return laneOf(metadata, quad + holder) >> (16 * rowTile);
  return laneOf(metadata, quad + 2 * holder + rowTile);
}

/** Fills in the partners of A's sixteen rows. Each word of a line of A stands for two words of B. */
export function findPartners(metadata: usize, element: MatrixElement, depthTiles: u32, selector: u32): void {
  const positionsLog = valuesPerWordLog(element);
  const valueLog = 5 - positionsLog;
  const unitLog: u32 = valueLog >= 4 ? 4 : 3;
  const indexBitsPerWord: u32 = 64 >> unitLog;
  // Multiplying by these lifts the indices of each word of a line to the same place.
  const lifts = unitLog === 4 ? i32x4(1 << 12, 1 << 8, 1 << 4, 1) : i32x4(1 << 24, 1 << 16, 1 << 8, 1);
  const positionStep = i32x4.splat(2 * depthTiles * LINE_WORDS);

  for (let depthTile: u32 = 0; depthTile < depthTiles; depthTile++) {
    const firstWords = i32x4.add(i32x4.splat(2 * depthTile * LINE_WORDS), i32x4(0, 2, 4, 6));
    for (let position: u32 = 0; position < (<u32>1) << positionsLog; position++) {
      const bit = position << valueLog;
      const unit = bit >> unitLog;
      const firstBit = i32x4.splat(((4 * (unit >> 1)) << unitLog) + bit - (unit << unitLog));
      for (let row: u32 = 0; row < 2 * TILE_LINES; row++) {
        const indices = i32x4.splat(
          inline.always(indicesOf(metadata, row, selector * depthTiles + depthTile, unitLog)),
        );
        const index = v128.and(i32x4.shr_u(i32x4.mul(indices, lifts), 3 * indexBitsPerWord + 2 * unit), i32x4.splat(3));
        const denseBit = i32x4.add(firstBit, i32x4.shl(index, unitLog));
        const densePosition = i32x4.shr_u(v128.and(denseBit, i32x4.splat(31)), valueLog);
        const term = i32x4.add(i32x4.mul(densePosition, positionStep), i32x4.add(firstWords, i32x4.shr_u(denseBit, 5)));
        const partners = i32x4.add(i32x4.mul(term, i32x4.splat(TERM_BYTES)), i32x4.splat(termAt(0)));
        v128.store(rowAt(row) + (position * depthTiles + depthTile) * LINE_BYTES, partners, ROW_PARTNERS);
      }
    }
  }
}
