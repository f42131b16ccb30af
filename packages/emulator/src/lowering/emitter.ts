import type { CheckedFunction, Instruction } from "@ptxkit/parser";
import { constant, type Operation, type Value, type VariableWord, type Word, wideConstant } from "../ir/ir.ts";
import { bits } from "../primitives/bits.ts";
import { isPure, maySwitch, type Primitive, type PurePrimitive, type WarpPrimitive } from "../primitives/define.ts";
import type { FunctionScope } from "./function-scope.ts";

/** A value, or a constant that takes the width that its place needs. */
export type Source = Value | number | bigint;

export interface WarpOperands {
  /** How many words it gives. */
  readonly results?: number;
  readonly sources?: Value;
  readonly immediates?: readonly number[];
  readonly callee?: CheckedFunction;
}

/**
 * Collects the operations of one instruction. Results go to temporaries, and all assignments happen together at the
 * end, so a lowering never has to ask whether a destination is also a source.
 */
export class Emitter {
  private readonly operations: Operation[] = [];
  private readonly assignments: { readonly target: VariableWord; readonly word: Word }[] = [];

  constructor(
    readonly scope: FunctionScope,
    private readonly origin?: Instruction,
  ) {}

  /** Whether other paths or warps may run in the middle. A guard cannot hold such operations back; a branch must. */
  get maySwitch(): boolean {
    return this.operations.some(({ primitive }) => maySwitch(primitive));
  }

  /** Applies a pure primitive to sources given in the order of its row. */
  emit(primitive: PurePrimitive, ...given: Source[]): Value {
    const sources: Word[] = [];
    const immediates: number[] = [];
    if (given.length !== primitive.sources.length) throw new Error(`${primitive.name}: wrong number of sources`);
    primitive.sources.forEach((width, index) => {
      const source = given[index];
      if (width === "immediate") immediates.push(Number(source));
      else sources.push(...wordsOf(source, width === "wide" ? 2 : 1, primitive));
    });
    return this.append(primitive, primitive.result === "wide" ? 2 : 1, sources, immediates);
  }

  perform(primitive: WarpPrimitive, { results = 0, sources = [], immediates = [], callee }: WarpOperands = {}): Value {
    return this.append(primitive, results, sources, immediates, callee);
  }

  /** Gives `targets` the words of `value` once the instruction is done, in the lanes that its guard leaves on. */
  assign(targets: readonly VariableWord[], value: Value): void {
    if (targets.length !== value.length) throw new Error(`${value.length} words assigned to ${targets.length}`);
    targets.forEach((target, index) => {
      this.assignments.push({ target, word: value[index] });
    });
  }

  /** The operations so far. Those that show outside the instruction take `guard`. */
  finish(guard?: Operation["guard"]): Operation[] {
    if (this.assignments.length > 0) guard = this.carryOutAssignments(guard);
    for (const operation of this.operations) {
      const visible = !isPure(operation.primitive) || operation.destinations.some((word) => !word.temporary);
      if (visible) operation.guard = guard;
    }
    return this.operations;
  }

  /** Returns the guard to use, which is a copy if its word is among those assigned. */
  private carryOutAssignments(guard: Operation["guard"]): Operation["guard"] {
    const targets = new Set(this.assignments.map(({ target }) => target));
    const overwritten = (word: Word): boolean => word.kind === "variable" && targets.has(word);
    if (guard && overwritten(guard.word)) {
      const copy = this.operation(bits.move, [this.scope.temporary()], [guard.word], []);
      this.operations.unshift(copy);
      guard = { word: copy.destinations[0], negated: guard.negated };
    }

    const pending = this.assignments.map(({ target, word }) => ({
      target,
      word: overwritten(word) && word !== target ? this.emit(bits.move, [word])[0] : word,
    }));
    for (const { target, word } of this.writeInPlace(pending)) {
      this.operations.push(this.operation(bits.move, [target], [word], []));
    }
    return guard;
  }

  /** Lets operations write straight to their targets where nothing can tell, and returns the assignments left. */
  private writeInPlace(pending: typeof this.assignments): typeof this.assignments {
    const producers = new Map<Word, { readonly index: number; readonly position: number }>();
    const lastReads = new Map<Word, number>();
    this.operations.forEach(({ sources, destinations }, index) => {
      for (const word of sources) lastReads.set(word, index);
      destinations.forEach((word, position) => void producers.set(word, { index, position }));
    });
    const copies = new Map<Word, number>();
    for (const { word } of pending) copies.set(word, (copies.get(word) ?? 0) + 1);

    return pending.filter(({ target, word }) => {
      const producer = producers.get(word);
      if (!producer || lastReads.has(word) || copies.get(word) !== 1) return true;
      const { index, position } = producer;
      const { primitive, destinations } = this.operations[index];
      const lastRead = lastReads.get(target) ?? -1;
      if (lastRead > index || (lastRead === index && !isPure(primitive))) return true;
      destinations[position] = target;
      return false;
    });
  }

  private append(
    primitive: Primitive,
    results: number,
    sources: Value,
    immediates: readonly number[],
    callee?: CheckedFunction,
  ): Value {
    const value: VariableWord[] = [];
    while (value.length < results) value.push(this.scope.temporary());
    // An array that grew by `push` has room for seventeen. Copies of the right size halve a large kernel's memory.
    this.operations.push(this.operation(primitive, value.slice(), sources.slice(), immediates.slice(), callee));
    return value;
  }

  private operation(
    primitive: Primitive,
    destinations: VariableWord[],
    sources: Word[],
    immediates: number[],
    callee?: CheckedFunction,
  ): Operation {
    const instruction = this.origin;
    return { primitive, destinations, sources, immediates, guard: undefined, steps: 0, instruction, callee };
  }
}

function wordsOf(source: Source, count: number, primitive: Primitive): Value {
  if (typeof source === "object") {
    if (source.length === count) return source;
    throw new Error(`${primitive.name}: a source of ${source.length} words where ${count} belong`);
  }
  if (count === 2) return wideConstant(BigInt(source));
  return [constant(typeof source === "bigint" ? Number(BigInt.asUintN(32, source)) : source)];
}
