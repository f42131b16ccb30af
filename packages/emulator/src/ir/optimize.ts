// Removes what lowering and the compiler left over. Nothing here changes a result, a fault or the count of steps.

import { bits } from "../primitives/bits.ts";
import { control } from "../primitives/control.ts";
import { isPure } from "../primitives/define.ts";
import { integer } from "../primitives/integer.ts";
import { atomic } from "../primitives/memory.ts";
import { type BasicBlock, forEachUse, type IrFunction, type Operation, type VariableWord, type Word } from "./ir.ts";

const MAX_STEPS_PER_OPERATION = 0xffff;

export function optimize(ir: IrFunction): void {
  propagateFixedCopies(ir);
  for (const block of ir.blocks) propagateCopiesWithin(block);
  removeDeadCode(ir);
}

function isCopy(operation: Operation): boolean {
  return operation.primitive === bits.move && operation.guard === undefined;
}

function replaceUses(operation: Operation, replacementOf: (word: VariableWord) => Word | undefined): void {
  const replace = (word: Word): Word => (word.kind === "variable" && replacementOf(word)) || word;
  const { sources, guard } = operation;
  for (let index = 0; index < sources.length; index++) sources[index] = replace(sources[index]);
  if (guard) operation.guard = { word: replace(guard.word), negated: guard.negated };
}

/** A word whose one assignment copies something that never changes can be replaced by it everywhere. */
function propagateFixedCopies({ blocks, loops, words }: IrFunction): void {
  const inLoop = new Uint8Array(blocks.length);
  for (const { first, last } of loops) inLoop.fill(1, first, last + 1);
  const assignments = new Uint32Array(words.length);
  const mayRepeat = new Uint8Array(words.length);
  blocks.forEach(({ operations }, index) => {
    for (const { destinations } of operations) {
      for (const { id } of destinations) mayRepeat[id] = assignments[id]++ > 0 ? 1 : inLoop[index];
    }
  });

  const originals: (Word | undefined)[] = new Array(words.length);
  for (const { operations } of blocks) {
    for (const operation of operations) {
      replaceUses(operation, ({ id }) => originals[id]);
      if (!isCopy(operation)) continue;
      const [{ id }] = operation.destinations;
      const [source] = operation.sources;
      if (assignments[id] === 1 && (source.kind !== "variable" || !mayRepeat[source.id])) originals[id] = source;
    }
  }
}

function propagateCopiesWithin({ operations }: BasicBlock): void {
  const copies = new Map<Word, { readonly source: Word; readonly position: number }>();
  const lastWrites = new Map<Word, number>();
  const originalOf = (word: Word): Word | undefined => {
    const copy = copies.get(word);
    return copy && (lastWrites.get(copy.source) ?? -1) < copy.position ? copy.source : undefined;
  };

  operations.forEach((operation, position) => {
    if (copies.size > 0) {
      // A primitive that works on the whole warp must not be given one word as both source and destination.
      const clashes = (word?: Word): boolean =>
        !isPure(operation.primitive) && operation.destinations.includes(word as VariableWord);
      replaceUses(operation, (word) => (clashes(originalOf(word)) ? undefined : originalOf(word)));
    }
    for (const word of operation.destinations) {
      copies.delete(word);
      lastWrites.set(word, position);
    }
    if (isCopy(operation)) copies.set(operation.destinations[0], { source: operation.sources[0], position });
  });
}

/** Works backwards, so that one pass removes whole chains; only chains around a loop are left. */
function removeDeadCode({ blocks, words }: IrFunction): void {
  const uses = new Uint32Array(words.length);
  const use = ({ id }: VariableWord): void => void uses[id]++;
  const forget = ({ id }: VariableWord): void => void uses[id]--;
  const isUnused = ({ id }: VariableWord): boolean => uses[id] === 0;
  for (const { operations } of blocks) {
    for (const operation of operations) forEachUse(operation, use);
  }

  for (const block of blocks.toReversed()) {
    const kept: Operation[] = [];
    for (const operation of block.operations.toReversed()) {
      const { primitive, destinations } = operation;
      const hasNoEffect = isPure(primitive) || primitive.shape === "query" || primitive === control.skip;
      const next = kept.at(-1);
      if (next && hasNoEffect && destinations.every(isUnused) && next.steps < MAX_STEPS_PER_OPERATION) {
        next.steps += operation.steps;
        forEachUse(operation, forget);
        continue;
      }
      if (primitive === atomic.updateMemory && destinations.every(isUnused)) operation.destinations = [];
      if (primitive === integer.add64 && isUnused(destinations[1])) {
        forEachUse(operation, forget);
        narrowAddition(operation);
        forEachUse(operation, use);
      }
      kept.push(operation);
    }
    // A copy, as `kept` has room to spare.
    block.operations = kept.toReversed();
  }
}

/** Shared and local addresses are often computed in 64 bits, of which only the low word counts. */
function narrowAddition(operation: Operation): void {
  const [aLow, , bLow] = operation.sources;
  operation.primitive = integer.add32;
  operation.sources = [aLow, bLow];
  operation.destinations.pop();
}
