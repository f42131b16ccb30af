// PTX ISA, "Sparse matrix storage". Whatever the type, the metadata has two bits for each stored unit of 8 or 16 bits,
// and they say which of four units of the dense row it stands for.

import { MatrixElement, MatrixTerm, TILE_LINES } from "../../generated/abi";
import { laneOf } from "../planes";
import { valuesPerWordLog } from "./elements";
import { scratch } from "./tiles";
import { rowAt, termOfValue, termsPerTile } from "./unpack";

/** The indices for one line of one tile of A. */
function indicesOf(metadata: usize, row: u32, depthTile: u32, depthTiles: u32, selector: u32, unitLog: u32): u32 {
  const group = 4 * (row % TILE_LINES);
  const rowTile = row / TILE_LINES;
  const holder = selector * depthTiles + depthTile;
  if (unitLog === 4) return laneOf(metadata, group + holder) >> (16 * rowTile);
  return laneOf(metadata, group + 2 * holder + rowTile);
}

/** Fills in the `partners` of A's sixteen rows. */
export function findPartners(metadata: usize, element: MatrixElement, depthTiles: u32, selector: u32): void {
  const valueLog = 5 - valuesPerWordLog(element);
  const unitLog: u32 = valueLog >= 4 ? 4 : 3;
  const perTile = termsPerTile(element);
  const terms = scratch().terms;
  for (let row: u32 = 0; row < 2 * TILE_LINES; row++) {
    const partners = rowAt(row).partners;
    for (let depthTile: u32 = 0; depthTile < depthTiles; depthTile++) {
      const indices = indicesOf(metadata, row, depthTile, depthTiles, selector, unitLog);
      for (let stored: u32 = 0; stored < perTile; stored++) {
        const bit = stored << valueLog;
        const unit = bit >> unitLog;
        const denseUnit = 4 * (unit >> 1) + ((indices >> (2 * unit)) & 3);
        const dense = ((denseUnit << unitLog) + bit - (unit << unitLog)) >> valueLog;
        const own = inline.always(termOfValue(depthTile * perTile + stored, depthTiles, element));
        const partner = inline.always(termOfValue(2 * depthTile * perTile + dense, 2 * depthTiles, element));
        store<u32>(partners + 4 * own, terms + partner * MatrixTerm.SIZE);
      }
    }
  }
}
