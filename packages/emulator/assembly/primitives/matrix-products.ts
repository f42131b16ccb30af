import {
  ALL_LANES,
  MatrixElement,
  MultiplyTilesImmediate,
  Operation,
  PLANE_BYTES,
  Status,
  TILE_LINES,
  TileSums,
} from "../../generated/abi";
import { isFloat, lowestExponentOf } from "../matrix/elements";
import { keptBitsOf } from "../matrix/float-rule";
import { sumFloats, sumFloatsInHalves } from "../matrix/float-sums";
import { sumBits, sumIntegers } from "../matrix/integer-sums";
import { findPartners } from "../matrix/sparsity";
import { scratch, tileAt } from "../matrix/tiles";
import { rowAt, termAt, termsPerTile, unpackA, unpackB } from "../matrix/unpack";
import { destination, immediate, source } from "../operands";
import { copyLanes } from "../planes";

/** Sums a tile whose rows and terms are unpacked. `even` is the index of its first plane in C and in D. */
function sumTile(operation: Operation, mask: u32, sums: TileSums, firstOfC: u32, even: u32): void {
  const element: MatrixElement = immediate(operation, MultiplyTilesImmediate.elementA);
  const results = <u32>scratch().results;
  sums.term = termAt(0);
  sums.termCount = immediate(operation, MultiplyTilesImmediate.depthTiles) * termsPerTile(element);
  sums.evenC = <u32>source(operation, firstOfC + even);
  sums.oddC = <u32>source(operation, firstOfC + even + 1);
  sums.evenD = mask === ALL_LANES ? <u32>destination(operation, even) : results;
  sums.oddD = mask === ALL_LANES ? <u32>destination(operation, even + 1) : results + PLANE_BYTES;

  if (immediate(operation, MultiplyTilesImmediate.asHalves)) sumFloatsInHalves(sums);
  else if (isFloat(element)) sumFloats(sums);
  else if (element === MatrixElement.b1) sumBits(sums);
  else sumIntegers(sums);

  if (mask === ALL_LANES) return;
  copyLanes(destination(operation, even), sums.evenD, mask);
  copyLanes(destination(operation, even + 1), sums.oddD, mask);
}

export function multiplyTiles(operation: Operation, mask: u32): Status {
  const rowTiles = immediate(operation, MultiplyTilesImmediate.rowTiles);
  const columnTiles = immediate(operation, MultiplyTilesImmediate.columnTiles);
  const depthTiles = immediate(operation, MultiplyTilesImmediate.depthTiles);
  const elementA: MatrixElement = immediate(operation, MultiplyTilesImmediate.elementA);
  const elementB: MatrixElement = immediate(operation, MultiplyTilesImmediate.elementB);
  const asHalves = immediate(operation, MultiplyTilesImmediate.asHalves) !== 0;
  const lowestOfA = lowestExponentOf(asHalves ? MatrixElement.f16 : elementA);
  const lowestOfB = lowestExponentOf(asHalves ? MatrixElement.f16 : elementB);
  const sums = TileSums.at(scratch().sums);
  sums.sparse = immediate(operation, MultiplyTilesImmediate.sparse);
  sums.accumulation = immediate(operation, MultiplyTilesImmediate.accumulation);
  sums.keptBits = keptBitsOf(asHalves ? MatrixElement.f16 : elementA);

  let next: u32 = 0;
  for (let rowTile: u32 = 0; rowTile < rowTiles; rowTile++) {
    for (let depthTile: u32 = 0; depthTile < depthTiles; depthTile++) {
      unpackA(elementA, tileAt(operation, next++, mask), rowTile, depthTile, depthTiles, lowestOfA);
    }
  }
  if (sums.sparse) {
    const metadata = tileAt(operation, <u32>operation.sourceCount - 1, mask);
    findPartners(metadata, elementA, depthTiles, immediate(operation, MultiplyTilesImmediate.selector));
  }

  const depthOfB = depthTiles << sums.sparse;
  const firstOfC = next + columnTiles * depthOfB;
  for (let columnTile: u32 = 0; columnTile < columnTiles; columnTile++) {
    for (let depthTile: u32 = 0; depthTile < depthOfB; depthTile++) {
      unpackB(elementB, tileAt(operation, next++, mask), depthTile, depthOfB, lowestOfB);
    }
    for (let rowTile: u32 = 0; rowTile < rowTiles; rowTile++) {
      sums.row = rowAt(rowTile * TILE_LINES);
      sumTile(operation, mask, sums, firstOfC, 2 * (columnTile * rowTiles + rowTile));
    }
  }
  return Status.running;
}
