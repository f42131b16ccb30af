// The IR that both engines run. Its only kind of value is the 32-bit word: a 64-bit value is two of them,
// a predicate is all ones or all zeros, and a narrower value has unspecified upper bits.

import type { CheckedFunction, Instruction, Register, Variable } from "@ptxkit/parser";
import { control } from "../primitives/control.ts";
import type { Primitive } from "../primitives/define.ts";

/** A word for each lane. It may be assigned many times. */
export interface VariableWord {
  readonly kind: "variable";
  /** Dense within its function. */
  readonly id: number;
  /** Whether it lives only inside one PTX instruction. */
  readonly temporary: boolean;
}

export interface ConstantWord {
  readonly kind: "constant";
  /** Unsigned. */
  readonly bits: number;
}

/** A word of the Launch record, or of the parameters behind it: the same for all threads. */
export interface LaunchWord {
  readonly kind: "launch";
  readonly byteOffset: number;
}

export type Word = VariableWord | ConstantWord | LaunchWord;

/** The words of a value, lowest first. */
export type Value = readonly Word[];

export interface Guard {
  readonly word: Word;
  readonly negated: boolean;
}

export interface Operation {
  primitive: Primitive;
  destinations: VariableWord[];
  sources: Word[];
  immediates: number[];
  guard: Guard | undefined;
  /** How many PTX instructions begin here. */
  steps: number;
  /** The instruction that it belongs to; none for the start and end of a function. */
  readonly instruction: Instruction | undefined;
  readonly callee?: CheckedFunction;
}

export interface BasicBlock {
  /** Its place among its function's blocks. Arrays by index stay in cache where maps by block do not. */
  index: number;
  /** The last is a `branch`, `branchIndexed`, `leave`, `exit` or `trap`. */
  operations: Operation[];
  /** For a guarded branch: taken, then not taken. */
  successors: BasicBlock[];
}

/** A run of blocks, by index. The only backward branch to its first block is at the end of its last. */
export interface Loop {
  readonly first: number;
  readonly last: number;
}

export interface IrFunction {
  readonly source: CheckedFunction;
  /** Ordered so that every branch goes forward, except the one that closes a loop. */
  readonly blocks: readonly BasicBlock[];
  /** Inner loops come before the loops around them. */
  readonly loops: readonly Loop[];
  readonly words: readonly VariableWord[];
  /** The words of each PTX register in use, element after element. */
  readonly registers: ReadonlyMap<Register, readonly VariableWord[]>;
  /** The words of each `.param` variable that has no address. */
  readonly parameters: ReadonlyMap<Variable, readonly VariableWord[]>;
  /** The word that holds the address of each variable on the stack. */
  readonly stackAddresses: ReadonlyMap<Variable, VariableWord>;
}

export function constant(bits: number): ConstantWord {
  return { kind: "constant", bits: bits >>> 0 };
}

export function wideConstant(bits: bigint): Value {
  return [constant(Number(BigInt.asUintN(32, bits))), constant(Number(BigInt.asUintN(32, bits >> 32n)))];
}

export function launchWord(byteOffset: number): LaunchWord {
  return { kind: "launch", byteOffset };
}

export const ZERO = constant(0);
export const ALL_ONES = constant(-1);

/** The bits of a one-word value that is known when the kernel is lowered. */
export function constantOf(value: Value): number | undefined {
  return value.length === 1 && value[0].kind === "constant" ? value[0].bits : undefined;
}

export function wordCount(bits: number): number {
  return Math.ceil(bits / 32);
}

export function newBlock(operations: Operation[] = [], successors: BasicBlock[] = []): BasicBlock {
  return { index: -1, operations, successors };
}

/** A branch to the block's successors. */
export function jump(instruction?: Instruction, guard?: Guard): Operation {
  return { primitive: control.branch, destinations: [], sources: [], immediates: [], guard, steps: 0, instruction };
}

export function terminatorOf(block: BasicBlock): Operation {
  return block.operations[block.operations.length - 1];
}

/** Whether an operation leaves nothing of what `word` held. A guard spares some lanes, but no temporary has a past. */
export function overwrites(operation: Operation, word: VariableWord): boolean {
  return operation.guard === undefined || word.temporary;
}

/** Visits each variable word that an operation reads, its guard included. */
export function forEachUse(operation: Operation, visit: (word: VariableWord) => void): void {
  for (const source of operation.sources) {
    if (source.kind === "variable") visit(source);
  }
  if (operation.guard?.word.kind === "variable") visit(operation.guard.word);
}
