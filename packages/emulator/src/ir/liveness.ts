import { control } from "../primitives/control.ts";
import { isPure, maySwitch } from "../primitives/define.ts";
import { forEachUse, type IrFunction, overwrites, type VariableWord } from "./ir.ts";

/** Where each word holds a value. Operation n reads at position 2n and writes at 2n + 1. Arrays are by word id. */
export interface Liveness {
  readonly starts: Int32Array;
  /** -1 for a word that does not occur. */
  readonly ends: Int32Array;
  /** 1 for a word that must survive a branch, or a switch to another path or warp. */
  readonly lasting: Uint8Array;
  /** The words that some path reads before it writes them. */
  readonly unset: readonly VariableWord[];
}

interface Occurrences extends Omit<Liveness, "unset"> {
  /** For each word, the blocks that read the value it has on entry to them, and those that overwrite it. */
  readonly readers: Map<VariableWord, number[]>;
  readonly writers: (number[] | undefined)[];
  /** The first position of each block, and the one after the last. */
  readonly blockStarts: number[];
}

function findOccurrences({ blocks, words }: IrFunction): Occurrences {
  const starts = new Int32Array(words.length).fill(-1);
  const ends = new Int32Array(words.length).fill(-1);
  const lasting = new Uint8Array(words.length);
  const readers = new Map<VariableWord, number[]>();
  const writers: (number[] | undefined)[] = new Array(words.length);
  const blockStarts: number[] = [];
  let position = 0;
  let lastSwitch = 0;

  const touch = ({ id }: VariableWord, at: number): void => {
    if (starts[id] < 0) starts[id] = at;
    ends[id] = Math.max(ends[id], at);
    if (starts[id] < lastSwitch) lasting[id] = 1;
  };

  blocks.forEach(({ operations }, block) => {
    blockStarts.push(position);
    lastSwitch = position;
    for (const operation of operations) {
      const { primitive } = operation;
      if (maySwitch(primitive) && primitive !== control.branch) lastSwitch = position + 2;
      // Only a pure primitive may write over its own sources.
      const readAt = isPure(primitive) ? position : position + 1;
      forEachUse(operation, (word) => {
        touch(word, readAt);
        if (writers[word.id]?.at(-1) === block) return;
        const found = readers.get(word);
        if (!found) readers.set(word, [block]);
        else if (found.at(-1) !== block) found.push(block);
      });
      for (const word of operation.destinations) {
        touch(word, position + 1);
        if (!overwrites(operation, word)) continue;
        const found = writers[word.id];
        if (found) found.push(block);
        else writers[word.id] = [block];
      }
      position += 2;
    }
  });
  blockStarts.push(position);
  return { starts, ends, lasting, readers, writers, blockStarts };
}

function predecessorsOf({ blocks }: IrFunction): number[][] {
  const predecessors = blocks.map((): number[] => []);
  for (const { successors, index } of blocks) {
    for (const successor of successors) predecessors[successor.index].push(index);
  }
  return predecessors;
}

/**
 * The exact walk takes words times blocks. Once it has visited this many blocks for each operation, the words that
 * are left count as live throughout, which costs planes and changes no result.
 */
const VISITS_PER_OPERATION = 256;

export function analyzeLiveness(ir: IrFunction): Liveness {
  const { starts, ends, lasting, readers, writers, blockStarts } = findOccurrences(ir);
  const predecessors = predecessorsOf(ir);
  const unset: VariableWord[] = [];
  // Marks hold the id of the word in hand, so they need no clearing.
  const liveOnEntry = new Int32Array(ir.blocks.length).fill(-1);
  const overwritten = new Int32Array(ir.blocks.length).fill(-1);

  const lastPosition = blockStarts[ir.blocks.length] - 1;
  let visitsLeft = VISITS_PER_OPERATION * Math.ceil(lastPosition / 2);

  // Walks back from each read until every path has met a write.
  for (const [word, pending] of readers) {
    const { id } = word;
    lasting[id] = 1;
    for (const block of writers[id] ?? []) overwritten[block] = id;
    if (visitsLeft <= 0) {
      starts[id] = 0;
      ends[id] = lastPosition;
      if (pending[0] === 0 || overwritten[0] !== id) unset.push(word);
      continue;
    }
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      if (liveOnEntry[block] === id) continue;
      liveOnEntry[block] = id;
      starts[id] = Math.min(starts[id], blockStarts[block]);
      visitsLeft -= predecessors[block].length;
      for (const predecessor of predecessors[block]) {
        ends[id] = Math.max(ends[id], blockStarts[predecessor + 1] - 1);
        if (overwritten[predecessor] !== id) pending.push(predecessor);
      }
    }
    if (liveOnEntry[0] === id) unset.push(word);
  }
  return { starts, ends, lasting, unset };
}
