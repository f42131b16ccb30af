import {
  Accumulation,
  F32_SIGN,
  MatrixElement,
  MultiplyDoubleTilesImmediate,
  MultiplyTilesImmediate,
  Operation,
  PLANE_BYTES,
  Rounding,
  Status,
  TILE_LINES,
  WARP_SIZE,
} from "../../generated/abi";
import { isFloat, lowestExponentOf } from "../matrix/elements";
import { keptBitsOf, sumAsHalves, sumFloats } from "../matrix/float-sums";
import { sumBits, sumIntegers } from "../matrix/integer-sums";
import { findPartners } from "../matrix/sparsity";
import { scratch, tileAt } from "../matrix/tiles";
import { termsPerTile, unpackColumns, unpackRows } from "../matrix/unpack";
import { destination, immediate, source } from "../operands";
import { copyLanes, copyPlane, laneOf } from "../planes";
import { fmaF64, fmaRoundedF64 } from "./float64";

export function multiplyTiles(operation: Operation, mask: u32): Status {
  const rowTiles = immediate(operation, MultiplyTilesImmediate.rowTiles);
  const columnTiles = immediate(operation, MultiplyTilesImmediate.columnTiles);
  const depthTiles = immediate(operation, MultiplyTilesImmediate.depthTiles);
  const elementA: MatrixElement = immediate(operation, MultiplyTilesImmediate.elementA);
  const elementB: MatrixElement = immediate(operation, MultiplyTilesImmediate.elementB);
  const accumulation: Accumulation = immediate(operation, MultiplyTilesImmediate.accumulation);
  const sign = immediate(operation, MultiplyTilesImmediate.negated) ? F32_SIGN : 0;
  const sparse = immediate(operation, MultiplyTilesImmediate.sparse) !== 0;
  const asHalves = immediate(operation, MultiplyTilesImmediate.asHalves) !== 0;
  const lowestOfA = lowestExponentOf(asHalves ? MatrixElement.f16 : elementA);
  const lowestOfB = lowestExponentOf(asHalves ? MatrixElement.f16 : elementB);
  const depthOfB: u32 = sparse ? 2 * depthTiles : depthTiles;
  const count = depthTiles * termsPerTile(elementA);
  const results = scratch().results;

  let next: u32 = 0;
  for (let rowTile: u32 = 0; rowTile < rowTiles; rowTile++) {
    for (let depthTile: u32 = 0; depthTile < depthTiles; depthTile++) {
      unpackRows(tileAt(operation, next++, mask), rowTile, depthTile, depthTiles, elementA, lowestOfA, sign);
    }
  }
  if (sparse) {
    const metadata = tileAt(operation, <u32>operation.sourceCount - 1, mask);
    findPartners(metadata, elementA, depthTiles, immediate(operation, MultiplyTilesImmediate.selector));
  }

  const firstOfC = next + columnTiles * depthOfB;
  for (let columnTile: u32 = 0; columnTile < columnTiles; columnTile++) {
    for (let depthTile: u32 = 0; depthTile < depthOfB; depthTile++) {
      unpackColumns(tileAt(operation, next++, mask), depthTile, depthOfB, elementB, lowestOfB);
    }
    for (let rowTile: u32 = 0; rowTile < rowTiles; rowTile++) {
      const even = 2 * (columnTile * rowTiles + rowTile);
      copyPlane(results, source(operation, firstOfC + even));
      copyPlane(results + PLANE_BYTES, source(operation, firstOfC + even + 1));
      if (asHalves) sumAsHalves(rowTile, count, accumulation, sparse);
      else if (isFloat(elementA)) sumFloats(rowTile, 0, count, keptBitsOf(elementA), accumulation, sparse);
      else if (elementA === MatrixElement.b1) sumBits(rowTile, count, accumulation);
      else sumIntegers(rowTile, count, accumulation, sparse);
      copyLanes(destination(operation, even), results, mask);
      copyLanes(destination(operation, even + 1), results + PLANE_BYTES, mask);
    }
  }
  return Status.running;
}

/** Joins the low and high words of a tile of doubles, and stores lane 4g + t's at `into + g * gStep + t * tStep`. */
function unpackDoubles(operation: Operation, tile: u32, mask: u32, into: usize, gStep: u32, tStep: u32): void {
  for (let word: u32 = 0; word < 2; word++) {
    const plane = tileAt(operation, 2 * tile + word, mask);
    for (let lane: u32 = 0; lane < WARP_SIZE; lane++) {
      store<u32>(into + (lane >> 2) * gStep + (lane & 3) * tStep + 4 * word, laneOf(plane, lane));
    }
  }
}

function fusedDoubles(a: v128, b: v128, c: v128, rounding: Rounding): v128 {
  return rounding === Rounding.nearest ? inline.always(fmaF64(a, b, c)) : fmaRoundedF64(a, b, c, rounding);
}

/** Each sum is a chain of fused multiply-adds, in the order of k. */
export function multiplyDoubleTiles(operation: Operation, mask: u32): Status {
  const rowTiles = immediate(operation, MultiplyDoubleTilesImmediate.rowTiles);
  const depthTiles = immediate(operation, MultiplyDoubleTilesImmediate.depthTiles);
  const rounding: Rounding = immediate(operation, MultiplyDoubleTilesImmediate.rounding);
  const depth: u32 = 4 * depthTiles;
  const rows = scratch().rows;
  const columns = scratch().terms;
  const firstOfB = rowTiles * depthTiles;
  for (let tile: u32 = 0; tile < depthTiles; tile++) {
    unpackDoubles(operation, firstOfB + tile, mask, columns + 4 * tile * 8 * TILE_LINES, 8, 8 * TILE_LINES);
  }

  for (let rowTile: u32 = 0; rowTile < rowTiles; rowTile++) {
    for (let tile: u32 = 0; tile < depthTiles; tile++) {
      unpackDoubles(operation, rowTile * depthTiles + tile, mask, rows + 32 * tile, 8 * depth, 8);
    }
    const firstOfC = 2 * (firstOfB + depthTiles) + 4 * rowTile;
    for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
      const lane = ctz(lanes);
      let sums = v128.load32_zero(source(operation, firstOfC) + 4 * lane);
      sums = v128.load32_lane(source(operation, firstOfC + 1) + 4 * lane, sums, 1);
      sums = v128.load32_lane(source(operation, firstOfC + 2) + 4 * lane, sums, 2);
      sums = v128.load32_lane(source(operation, firstOfC + 3) + 4 * lane, sums, 3);
      for (let k: u32 = 0; k < depth; k++) {
        const a = v128.load64_splat(rows + 8 * ((lane >> 2) * depth + k));
        sums = inline.always(
          fusedDoubles(a, v128.load(columns + 8 * (k * TILE_LINES + 2 * (lane & 3))), sums, rounding),
        );
      }
      v128.store32_lane(destination(operation, 4 * rowTile) + 4 * lane, sums, 0);
      v128.store32_lane(destination(operation, 4 * rowTile + 1) + 4 * lane, sums, 1);
      v128.store32_lane(destination(operation, 4 * rowTile + 2) + 4 * lane, sums, 2);
      v128.store32_lane(destination(operation, 4 * rowTile + 3) + 4 * lane, sums, 3);
    }
  }
  return Status.running;
}
