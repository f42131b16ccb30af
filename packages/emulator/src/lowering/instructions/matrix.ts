// PTX ISA, "Warp Level Matrix Multiply-Accumulate Instructions" and their warpgroup kin.

import { AsyncGroup, BarrierMode, LINE_BYTES } from "../../abi/index.ts";
import { ALL_ONES, ZERO } from "../../ir/ir.ts";
import { barriers } from "../../primitives/barriers.ts";
import { collective } from "../../primitives/collective.ts";
import { matrixMoves } from "../../primitives/matrix.ts";
import { accessImmediates, WEAK } from "../accesses.ts";
import { addressOf } from "../addresses.ts";
import type { Lowering, Lowerings } from "../lowerer.ts";
import { elementsOf } from "../packing.ts";
import { commitGroup, waitGroup } from "./asynchrony.ts";
import { mma } from "./matrix-mma.ts";
import { loadTiles, transposeTiles } from "./matrix-tiles.ts";
import { wgmma } from "./matrix-wgmma.ts";
import { wmmaLoad, wmmaMma, wmmaStore } from "./matrix-wmma.ts";

const ldmatrix: Lowering = (lower) => {
  if (!lower.has("m8n8")) lower.unsupported();
  const [d, a] = lower.operands;
  const tiles = loadTiles(lower, addressOf(lower, a), elementsOf(d).length);
  lower.write(d, lower.has("trans") ? transposeTiles(lower, tiles) : tiles);
};

const stmatrix: Lowering = (lower) => {
  if (!lower.has("m8n8")) lower.unsupported();
  const [a, b] = lower.operands;
  const address = addressOf(lower, a);
  const tiles = lower.has("trans") ? transposeTiles(lower, lower.readBits(b)) : lower.readBits(b);
  lower.perform(matrixMoves.storeTiles, {
    sources: [...address.words, ...tiles],
    immediates: accessImmediates(address, LINE_BYTES, WEAK),
  });
};

const movmatrix: Lowering = (lower) => {
  const [d, a] = lower.operands;
  lower.write(d, transposeTiles(lower, lower.readBits(a)));
};

/** A product belongs to the whole warpgroup: once one warp has waited, kernels let its operands be overwritten. */
const waitForProducts: Lowering = (lower) => {
  waitGroup(AsyncGroup.matrix)(lower);
  lower.perform(barriers.barrier, { sources: [ALL_ONES, ZERO, ZERO, ZERO], immediates: [BarrierMode.warpgroup] });
};

/** Every matrix instruction first waits for the whole warp. */
function synchronized(lowering: Lowering): Lowering {
  return (lower) => {
    lower.perform(collective.syncWarp, { sources: [ALL_ONES] });
    lowering(lower);
  };
}

export const matrix: Lowerings = {
  ldmatrix: synchronized(ldmatrix),
  stmatrix: synchronized(stmatrix),
  movmatrix: synchronized(movmatrix),
  mma: synchronized(mma),
  "wmma.load": synchronized(wmmaLoad),
  "wmma.store": synchronized(wmmaStore),
  "wmma.mma": synchronized(wmmaMma),
  // A product is done as soon as it is issued, so there is nothing to fence.
  "wgmma.fence": synchronized(() => {}),
  "wgmma.mma_async": synchronized(wgmma),
  "wgmma.mma_async.sp": synchronized(wgmma),
  "wgmma.commit_group": synchronized(commitGroup(AsyncGroup.matrix)),
  "wgmma.wait_group": synchronized(waitForProducts),
};
