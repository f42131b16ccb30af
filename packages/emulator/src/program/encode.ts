// The IR as bytecode. It holds no addresses of its own, so a launch can copy it anywhere.

import type { CheckedFunction, Instruction } from "@ptxkit/parser";
import {
  GUARD_NEGATED,
  GUARD_PRESENT,
  Operation as Head,
  LINK_WORDS,
  OPERAND_IN_POOL,
  PLANE_BYTES,
  PoolEntry,
} from "../abi/index.ts";
import { type BasicBlock, type Guard, jump, type Operation, terminatorOf, type Word } from "../ir/ir.ts";
import type { KernelScope } from "../lowering/kernel-scope.ts";
import { control } from "../primitives/control.ts";
import { OPCODES } from "../primitives/index.ts";
import type { ProgramFunction } from "./program.ts";

/** What an operation came from. The start and the end of a function have no instruction. */
export interface Site {
  readonly owner: ProgramFunction;
  readonly instruction: Instruction | undefined;
}

export interface Bytecode {
  /** The code, then the function table, then the pool entries. */
  readonly image: Uint32Array;
  readonly functionTableOffset: number;
  readonly poolEntriesOffset: number;
  readonly poolEntryCount: number;
  /** The pool has planes for short-lived words, then one for each entry. */
  readonly scratchPlanes: number;
  readonly firstFrame: number;
  readonly sites: readonly Site[];
  /** Where each block starts, and each function. */
  readonly pcs: ReadonlyMap<Target, number>;
}

type Target = BasicBlock | CheckedFunction;

export function encode(kernel: KernelScope, functions: readonly ProgramFunction[]): Bytecode {
  const encoder = new Encoder(functions.reduce((most, { slots }) => Math.max(most, slots.poolPlanes), 0));
  for (const owner of functions) encoder.encodeFunction(owner);
  return encoder.link(kernel);
}

class Encoder {
  private readonly words: number[] = [];
  private readonly sites: Site[] = [];
  private readonly pcs = new Map<Target, number>();
  private readonly references: { readonly index: number; readonly target: Target }[] = [];
  /** The index of each pool entry, by its constant's bits, or by -1 less its offset in the Launch record. */
  private readonly poolEntries = new Map<number, number>();
  private transferPlanes = 0;

  constructor(private readonly scratchPlanes: number) {}

  encodeFunction(owner: ProgramFunction): void {
    this.pcs.set(owner.source, 4 * this.words.length);
    owner.blocks.forEach((block, index) => {
      this.pcs.set(block, 4 * this.words.length);
      for (const operation of block.operations) {
        if (operation.primitive === control.branch) this.encodeBranch(owner, block, owner.blocks[index + 1]);
        else this.encodeOperation(owner, operation, this.linkingOf(owner, block, operation));
      }
    });
  }

  link({ module, addressed }: KernelScope): Bytecode {
    const { words, sites, pcs, scratchPlanes } = this;
    for (const { index, target } of this.references) words[index] = pcs.get(target) ?? 0;

    const functionTableOffset = 4 * words.length;
    const callable = new Set(addressed);
    for (const source of callable.size > 0 ? module.functions : []) {
      words.push(callable.has(source) ? (pcs.get(source) ?? 0) : 0);
    }

    const poolEntriesOffset = 4 * words.length;
    for (const key of this.poolEntries.keys()) {
      const start = words.length;
      words[start + PoolEntry.fromLaunch / 4] = Number(key < 0);
      words[start + PoolEntry.value / 4] = key < 0 ? -1 - key : key;
    }

    return {
      image: new Uint32Array(words),
      functionTableOffset,
      poolEntriesOffset,
      poolEntryCount: this.poolEntries.size,
      scratchPlanes,
      firstFrame: this.transferPlanes * PLANE_BYTES,
      sites,
      pcs,
    };
  }

  /** The immediates that only the encoder knows. */
  private linkingOf(owner: ProgramFunction, block: BasicBlock, operation: Operation): (number | Target)[] {
    const { primitive, sources, destinations, callee } = operation;
    const frameBytes = owner.slots.framePlanes * PLANE_BYTES;
    switch (primitive) {
      case control.branchIndexed:
        return [block.successors.length, ...block.successors];
      case control.call:
      case control.callIndirect:
      case control.enter:
      case control.leave:
      case control.receive:
        this.transferPlanes = Math.max(this.transferPlanes, LINK_WORDS + sources.length + destinations.length);
        return callee ? [frameBytes, callee] : [frameBytes, ...operation.immediates];
      default:
        return operation.immediates;
    }
  }

  /** Leaves out the branches that would only lead to the next block. */
  private encodeBranch(owner: ProgramFunction, block: BasicBlock, next: BasicBlock | undefined): void {
    const branch = terminatorOf(block);
    const [taken, notTaken] = block.successors;
    if (!branch.guard) {
      if (taken !== next || branch.steps > 0) this.encodeOperation(owner, branch, [taken]);
    } else if (taken === next) {
      const guard: Guard = { word: branch.guard.word, negated: !branch.guard.negated };
      this.encodeOperation(owner, { ...branch, guard }, [notTaken]);
    } else {
      this.encodeOperation(owner, branch, [taken]);
      if (notTaken !== next) this.encodeOperation(owner, jump(branch.instruction), [notTaken]);
    }
  }

  private encodeOperation(owner: ProgramFunction, operation: Operation, immediates: (number | Target)[]): void {
    const { primitive, destinations, sources, guard, steps, instruction } = operation;
    const { words, sites } = this;
    const last = sites.at(-1);
    if (last?.owner !== owner || last.instruction !== instruction) sites.push({ owner, instruction });

    const start = words.length;
    for (let offset = 0; offset < Head.SIZE; offset += 4) words.push(0);
    for (const word of destinations) words.push(this.operandOf(owner, word));
    for (const word of sources) words.push(this.operandOf(owner, word));
    for (const immediate of immediates) {
      if (typeof immediate !== "number") this.references.push({ index: words.length, target: immediate });
      words.push(typeof immediate === "number" ? immediate : 0);
    }

    const set = (offset: number, value: number): void => {
      words[start + (offset >> 2)] |= value << (8 * (offset & 3));
    };
    set(Head.opcode, OPCODES.get(primitive) as number);
    set(Head.steps, steps);
    if (guard) set(Head.guard, this.operandOf(owner, guard.word) | GUARD_PRESENT | (guard.negated ? GUARD_NEGATED : 0));
    set(Head.byteLength, 4 * (words.length - start));
    set(Head.destinationCount, destinations.length);
    set(Head.sourceCount, sources.length);
    set(Head.site, sites.length - 1);
    const isDisposable = destinations.every(({ id, temporary }) => !owner.slots.inFrame[id] && (temporary || !guard));
    set(Head.writesAllLanes, Number(isDisposable));
  }

  private operandOf({ slots }: ProgramFunction, word: Word): number {
    if (word.kind === "variable") {
      return slots.planes[word.id] * PLANE_BYTES + (slots.inFrame[word.id] ? 0 : OPERAND_IN_POOL);
    }
    const key = word.kind === "constant" ? word.bits : -1 - word.byteOffset;
    const index = this.poolEntries.get(key) ?? this.poolEntries.size;
    this.poolEntries.set(key, index);
    return (this.scratchPlanes + index) * PLANE_BYTES + OPERAND_IN_POOL;
  }
}
