// Products of f64. Each sum is a chain of fused multiply-adds from C, in the order of k.

import {
  LINE_BYTES,
  MultiplyDoubleTilesImmediate,
  Operation,
  PLANE_BYTES,
  Rounding,
  Status,
  TILE_LINES,
} from "../../generated/abi";
import { highWords, lowWords } from "../math/lanes";
import { scratch, tileAt } from "../matrix/tiles";
import { destination, immediate, source } from "../operands";
import { blendChunk, copyPlane, planeOf } from "../planes";
import { fmaF64, fmaRoundedF64 } from "./float64";

const LINE_VALUES: u32 = 4;
/** Eight doubles: the even columns of B at one k, then the odd ones. */
const DOUBLE_TERM_BYTES: u32 = 64;

function frontPair(low: v128, high: v128): v128 {
  return i32x4.shuffle(low, high, 0, 4, 1, 5);
}

function backPair(low: v128, high: v128): v128 {
  return i32x4.shuffle(low, high, 2, 6, 3, 7);
}

/** Joins the two words of each value of a tile, and stores its lines `step` bytes apart. */
function unpackLines(operation: Operation, tile: u32, mask: u32, first: usize, step: u32): void {
  const lows = scratch().results;
  inline.always(copyPlane(lows, tileAt(operation, 2 * tile, mask)));
  const highs = tileAt(operation, 2 * tile + 1, mask);
  for (let at: u32 = 0, line = first; at < PLANE_BYTES; at += LINE_BYTES, line += step) {
    v128.store(line, inline.always(frontPair(v128.load(lows + at), v128.load(highs + at))));
    v128.store(line, inline.always(backPair(v128.load(lows + at), v128.load(highs + at))), 16);
  }
}

function unpackTerms(operation: Operation, tile: u32, mask: u32, first: usize): void {
  const lines = scratch().rows;
  unpackLines(operation, tile, mask, lines, 8 * LINE_VALUES);
  for (let column: u32 = 0; column < TILE_LINES; column++) {
    const place = first + 32 * (column & 1) + 8 * (column >> 1);
    for (let k: u32 = 0; k < LINE_VALUES; k++) {
      store<u64>(place + k * DOUBLE_TERM_BYTES, load<u64>(lines + 8 * (column * LINE_VALUES + k)));
    }
  }
}

function fused(a: v128, b: v128, c: v128, rounding: Rounding): v128 {
  return rounding === Rounding.nearest ? inline.always(fmaF64(a, b, c)) : fmaRoundedF64(a, b, c, rounding);
}

/** The even or the odd columns of a tile. `low` is the index of their first plane in C and in D. */
function sumColumns(operation: Operation, mask: u32, low: u32, terms: usize, depth: u32, rounding: Rounding): void {
  const firstOfC = <u32>operation.sourceCount - operation.destinationCount;
  const lowC = source(operation, firstOfC + low);
  const highC = source(operation, firstOfC + low + 1);
  const lowD = destination(operation, low);
  const highD = destination(operation, low + 1);
  const lanes = planeOf(mask);
  for (let at: u32 = 0, value = scratch().rows; at < PLANE_BYTES; at += LINE_BYTES) {
    let front = inline.always(frontPair(v128.load(lowC + at), v128.load(highC + at)));
    let back = inline.always(backPair(v128.load(lowC + at), v128.load(highC + at)));
    for (let term = terms; term < terms + depth * DOUBLE_TERM_BYTES; term += DOUBLE_TERM_BYTES, value += 8) {
      const a = v128.load64_splat(value);
      front = inline.always(fused(a, v128.load(term), front, rounding));
      back = inline.always(fused(a, v128.load(term, 16), back, rounding));
    }
    inline.always(blendChunk(lowD, at, lowWords(front, back), lanes));
    inline.always(blendChunk(highD, at, highWords(front, back), lanes));
  }
}

export function multiplyDoubleTiles(operation: Operation, mask: u32): Status {
  const rowTiles = immediate(operation, MultiplyDoubleTilesImmediate.rowTiles);
  const depthTiles = immediate(operation, MultiplyDoubleTilesImmediate.depthTiles);
  const rounding: Rounding = immediate(operation, MultiplyDoubleTilesImmediate.rounding);
  const depth = depthTiles * LINE_VALUES;
  const terms = scratch().terms;
  for (let tile: u32 = 0; tile < depthTiles; tile++) {
    unpackTerms(operation, rowTiles * depthTiles + tile, mask, terms + tile * LINE_VALUES * DOUBLE_TERM_BYTES);
  }
  for (let rowTile: u32 = 0; rowTile < rowTiles; rowTile++) {
    for (let tile: u32 = 0; tile < depthTiles; tile++) {
      unpackLines(operation, rowTile * depthTiles + tile, mask, scratch().rows + 8 * tile * LINE_VALUES, 8 * depth);
    }
    sumColumns(operation, mask, 4 * rowTile, terms, depth, rounding);
    sumColumns(operation, mask, 4 * rowTile + 2, terms + DOUBLE_TERM_BYTES / 2, depth, rounding);
  }
  return Status.running;
}
