import { LINE_BYTES } from "../../abi/index.ts";
import type { Value } from "../../ir/ir.ts";
import { matrixMoves } from "../../primitives/matrix.ts";
import { accessImmediates, WEAK } from "../accesses.ts";
import type { Address } from "../addresses.ts";
import type { Lowerer } from "../lowerer.ts";

export function loadTiles(lower: Lowerer, address: Address, count: number): Value {
  const immediates = accessImmediates(address, LINE_BYTES, WEAK);
  return lower.perform(matrixMoves.loadTiles, { results: count, sources: address.words, immediates });
}

export function transposeTiles(lower: Lowerer, tiles: Value): Value {
  return tiles.flatMap((tile) => lower.perform(matrixMoves.transposeTile, { results: 1, sources: [tile] }));
}
