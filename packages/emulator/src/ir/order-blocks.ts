// Lays blocks out so that lowest-pc-first scheduling rejoins divergent lanes, whatever their order in the text:
// a topological order in which each loop is one run of blocks, closed by one backward branch.

import { control } from "../primitives/control.ts";
import { stronglyConnectedComponents } from "./components.ts";
import { type BasicBlock, jump, type Loop, newBlock, terminatorOf } from "./ir.ts";

/** Ordering takes time in proportion to the depth of loops. */
export const MAX_LOOP_DEPTH = 256;

export interface OrderedBlocks {
  readonly blocks: BasicBlock[];
  readonly loops: Loop[];
}

/** Orders the blocks that the first one reaches. Undefined if loops nest deeper than the limit. */
export function orderBlocks(inTextOrder: readonly BasicBlock[]): OrderedBlocks | undefined {
  renumber(inTextOrder);
  const byText = (a: BasicBlock, b: BasicBlock): number => a.index - b.index;
  /** For each block, the head of the innermost region found so far that has the block in its body. */
  const heads: (BasicBlock | undefined)[] = new Array(inTextOrder.length);
  const ordered: OrderedBlocks = { blocks: [], loops: [] };

  // With the edges into its head cut, a loop falls apart into straight code and inner loops.
  const arrange = (region: readonly BasicBlock[], depth: number): boolean => {
    for (const { index } of region.slice(1)) heads[index] = region[0];
    const isInBody = ({ index }: BasicBlock): boolean => heads[index] === region[0];
    const successorsOf = (block: BasicBlock): BasicBlock[] => block.successors.filter(isInBody).sort(byText);

    for (const component of stronglyConnectedComponents(region[0], successorsOf)) {
      const [head] = component;
      if (component.length === 1 && !(isInBody(head) && head.successors.includes(head))) {
        ordered.blocks.push(head);
        continue;
      }
      const first = ordered.blocks.length;
      if (depth === MAX_LOOP_DEPTH || !arrange(component, depth + 1)) return false;
      closeLoop(ordered, first);
    }
    return true;
  };
  if (!arrange(inTextOrder, 0)) return undefined;
  renumber(ordered.blocks);
  return ordered;
}

function renumber(blocks: readonly BasicBlock[]): void {
  blocks.forEach((block, index) => {
    block.index = index;
  });
}

/** Lanes that branched back from the middle of a loop would run ahead of the rest, so all go by way of its end. */
function closeLoop({ blocks, loops }: OrderedBlocks, first: number): void {
  const head = blocks[first];
  const last = blocks[blocks.length - 1];
  const repeaters = blocks.slice(first).filter(({ successors }) => successors.includes(head));
  const endsInnerLoop = loops.at(-1)?.last === blocks.length - 1;
  const endsInBranch = terminatorOf(last).primitive === control.branch;

  if (repeaters.length > 1 || repeaters[0] !== last || endsInnerLoop || !endsInBranch) {
    const latch = newBlock([jump(terminatorOf(last).instruction)], [head]);
    for (const block of repeaters) block.successors = block.successors.map((to) => (to === head ? latch : to));
    blocks.push(latch);
  }
  loops.push({ first, last: blocks.length - 1 });
}
