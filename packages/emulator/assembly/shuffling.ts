// With a seed, warps take their turns in a random order, and a turn ends after a random number of instructions.
// Nothing here looks at the fuel, so a pause changes no choice.

import { Block } from "../generated/abi";
import { worker } from "./worker";

/** Turns are up to two to this power instructions long, and as often short as long. */
const TURN_BITS: u32 = 8;

function randomBelow(limit: u32): u32 {
  worker.random = worker.random * 1664525 + 1013904223;
  return <u32>((<u64>worker.random * limit) >> 32);
}

/** While warps spin and memory stays as it is, each round has to follow from the last, or no deadlock would be seen. */
function isShuffling(): bool {
  return worker.hasSeed !== 0 && worker.memoryChanges !== worker.changesAtSpin;
}

export function startTurns(block: Block): void {
  for (let index: u32 = 0; index < worker.launch.warpCount; index++) store<u8>(block.turnOrder + index, index);
  worker.changesAtSpin = worker.memoryChanges - 1;
  shuffleTurns(block);
}

export function shuffleTurns(block: Block): void {
  for (let count = isShuffling() ? worker.launch.warpCount : 0; count > 1; count--) {
    const other = block.turnOrder + randomBelow(count);
    const warp = load<u8>(other);
    store<u8>(other, load<u8>(block.turnOrder + count - 1));
    store<u8>(block.turnOrder + count - 1, warp);
  }
}

/** Asked before each instruction. */
export function endsTurn(): bool {
  if (worker.turnLeft > 0 || !isShuffling()) return false;
  worker.turnLeft = 1 + randomBelow(2 << randomBelow(TURN_BITS));
  return true;
}

export function countInTurn(steps: u32): void {
  worker.turnLeft -= min(steps, worker.turnLeft);
}
