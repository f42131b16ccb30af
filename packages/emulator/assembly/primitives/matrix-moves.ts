import {
  Access,
  ALL_LANES,
  DescribedLinesImmediate,
  LINE_BYTES,
  Operation,
  Status,
  TILE_LINES,
  TILES_PER_ACCESS,
  WARP_SIZE,
  WARPGROUP_WARPS,
} from "../../generated/abi";
import { lineAddresses, tileStart } from "../matrix/descriptor";
import { scratch, tileAt } from "../matrix/tiles";
import { destination, immediate, source } from "../operands";
import { blendChunk, CHUNK_BYTES, copyLanes, hasLane, laneOf, planeOf, wideLaneOf } from "../planes";
import { FIRST_DATA_SOURCE } from "../transfer";
import { worker } from "../worker";
import { regionOf, resolveAccess } from "./memory";

/** The lanes that give the address of a line. */
function addressingLanes(tiles: u32, mask: u32): u32 {
  return mask & (ALL_LANES >> (WARP_SIZE - tiles * TILE_LINES));
}

function resolveLines(operation: Operation, lanes: u32, access: Access): bool {
  return lanes === 0 || resolveAccess(operation, lanes, regionOf(operation, lanes, access), access);
}

export function loadTiles(operation: Operation, mask: u32): Status {
  const tiles: u32 = operation.destinationCount;
  const addressing = addressingLanes(tiles, mask);
  if (!resolveLines(operation, addressing, Access.read)) return Status.faulted;

  const addresses = worker.addresses;
  for (let tile: u32 = 0; tile < tiles; tile++) {
    const plane = mask === ALL_LANES ? destination(operation, tile) : scratch().results;
    for (let line: u32 = 0; line < TILE_LINES; line++) {
      const lane = tile * TILE_LINES + line;
      if (hasLane(addressing, lane)) v128.store(plane + line * LINE_BYTES, v128.load(laneOf(addresses, lane)));
      else v128.store(plane + line * LINE_BYTES, i32x4.splat(0));
    }
    if (mask !== ALL_LANES) copyLanes(destination(operation, tile), plane, mask);
  }
  return Status.running;
}

export function storeTiles(operation: Operation, mask: u32): Status {
  const tiles = <u32>operation.sourceCount - FIRST_DATA_SOURCE;
  const addressing = addressingLanes(tiles, mask);
  if (!resolveLines(operation, addressing, Access.write)) return Status.faulted;

  worker.memoryChanges += 1;
  for (let tile: u32 = 0; tile < tiles; tile++) {
    const plane = tileAt(operation, FIRST_DATA_SOURCE + tile, mask);
    for (let line: u32 = 0; line < TILE_LINES; line++) {
      const lane = tile * TILE_LINES + line;
      if (hasLane(addressing, lane)) v128.store(laneOf(worker.addresses, lane), v128.load(plane + line * LINE_BYTES));
    }
  }
  return Status.running;
}

/** Interleaves each line of the first half with its twin in the second. Doing so three times transposes a tile. */
function interleaveLines(to: usize, from: usize): void {
  for (let line: u32 = 0; line < TILE_LINES / 2; line++) {
    const first = v128.load(from + line * LINE_BYTES);
    const second = v128.load(from + line * LINE_BYTES, (TILE_LINES / 2) * LINE_BYTES);
    v128.store(to + 2 * line * LINE_BYTES, i16x8.shuffle(first, second, 0, 8, 1, 9, 2, 10, 3, 11));
    v128.store(to + 2 * line * LINE_BYTES, i16x8.shuffle(first, second, 4, 12, 5, 13, 6, 14, 7, 15), LINE_BYTES);
  }
}

export function transposeTile(operation: Operation, mask: u32): Status {
  const results = scratch().results;
  const between = scratch().cleared;
  inline.always(interleaveLines(results, tileAt(operation, 0, mask)));
  inline.always(interleaveLines(between, results));
  inline.always(interleaveLines(results, between));
  copyLanes(destination(operation, 0), results, mask);
  return Status.running;
}

export function describedLines(operation: Operation, mask: u32): Status {
  const descriptor = wideLaneOf(source(operation, 0), source(operation, 1), ctz(mask));
  const depthTiles = immediate(operation, DescribedLinesImmediate.depthTiles);
  const transposed = immediate(operation, DescribedLinesImmediate.transposed) !== 0;
  const ofWarp = (worker.warp.index % WARPGROUP_WARPS) * immediate(operation, DescribedLinesImmediate.tilesPerWarp);
  const firstTile = immediate(operation, DescribedLinesImmediate.firstTile) + ofWarp;
  const addresses = destination(operation, 0);
  const lanes = planeOf(mask);
  for (let index: u32 = 0; index < TILES_PER_ACCESS; index++) {
    const tile = firstTile + index;
    const start = tileStart(descriptor, tile / depthTiles, tile % depthTiles, transposed);
    const at = 2 * index * CHUNK_BYTES;
    inline.always(blendChunk(addresses, at, inline.always(lineAddresses(descriptor, start, i32x4(0, 1, 2, 3))), lanes));
    const back = inline.always(lineAddresses(descriptor, start, i32x4(4, 5, 6, 7)));
    inline.always(blendChunk(addresses, at + CHUNK_BYTES, back, lanes));
  }
  return Status.running;
}
