// Exported only so that Binaryen does not fold them into their callers.

export { locate } from "./addressing";
export {
  admitAccess,
  fetchAhead,
  findTag,
  lanesBelow,
  passTurn,
  spinTogether,
  startFrames,
  startNextBlock,
  storeLanes,
} from "./compiled";
export { blendResults, runPath } from "./interpreter";
export { numberThreads, startWorker } from "./launch";
export { completeGroups } from "./meeting";
export { lanesEqualTo } from "./planes";
export { updateWords } from "./primitives/atomic";
export { shuffleSource, shuffleSources, zeroAbsentLanes } from "./primitives/collective";
export { widen } from "./primitives/pointers";
export { runBlock, startBlock } from "./scheduler";
export { attach } from "./worker";

/** Everything below this address is the interpreter's constant data. */
export function staticBytes(): usize {
  return __heap_base;
}
