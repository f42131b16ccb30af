import type { Block, RandomKernel, Statement } from "./program.ts";

/** Every block that is one step simpler: a statement dropped, replaced by one of its arms, or simplified inside. */
function* simplerBlocks(block: Block): Generator<Block> {
  for (const index of block.keys()) yield block.toSpliced(index, 1);
  for (const [index, statement] of block.entries()) {
    if (statement.kind === "lines") continue;
    for (const arm of statement.arms) yield block.toSpliced(index, 1, ...arm);
    for (const [side, arm] of statement.arms.entries()) {
      for (const simpler of simplerBlocks(arm)) {
        yield block.with(index, { ...statement, arms: statement.arms.with(side, simpler) } as unknown as Statement);
      }
    }
  }
}

function* simplerKernels(kernel: RandomKernel): Generator<RandomKernel> {
  const { body } = kernel;
  if (body.length > 3) {
    yield { ...kernel, body: body.slice(0, body.length >> 1) };
    yield { ...kernel, body: body.slice(body.length >> 1) };
  }
  for (const simpler of simplerBlocks(body)) yield { ...kernel, body: simpler };
  if (kernel.grid > 1) yield { ...kernel, grid: 1 };
}

/** A kernel that still fails, and from which no single step leads to another that does. */
export function shrink(kernel: RandomKernel, fails: (kernel: RandomKernel) => boolean): RandomKernel {
  for (const simpler of simplerKernels(kernel)) {
    if (fails(simpler)) return shrink(simpler, fails);
  }
  return kernel;
}
