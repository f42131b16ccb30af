import type { Instruction } from "@ptxkit/parser";
import { Launch, Operation } from "../abi/index.ts";
import type { Operation as IrOperation, Word } from "../ir/ir.ts";
import type { Primitive, WarpPrimitive } from "../primitives/define.ts";
import { PRIMITIVES } from "../primitives/index.ts";
import type { Site } from "../program/encode.ts";
import { operationsOf } from "../program/program.ts";
import { siteOfOperation } from "../reports/places.ts";
import type { LaunchState } from "../runtime/launch-state.ts";

const resultUses = new WeakMap<Site, boolean>();

/** Compilers write `atom` where `red` would do. Such a thread has not looked at the word, and learns nothing from it. */
export function usesResult(site: Site): boolean {
  const known = resultUses.get(site);
  if (known !== undefined) return known;
  const operations = operationsOf(site.owner);
  const isOwn = ({ instruction }: IrOperation): boolean => instruction === site.instruction;
  const results = new Set<Word>(operations.filter(isOwn).flatMap(({ destinations }) => destinations));
  const isUsed = operations.some((other) => !isOwn(other) && other.sources.some((source) => results.has(source)));
  resultUses.set(site, isUsed);
  return isUsed;
}

/** An operation of a launch's bytecode. */
export class DecodedOperation {
  readonly primitive: Primitive;
  readonly site: Site;
  readonly instruction: Instruction | undefined;

  constructor(
    private readonly state: LaunchState,
    readonly address: number,
  ) {
    this.primitive = PRIMITIVES[this.half(Operation.opcode)];
    this.site = siteOfOperation(state, address);
    this.instruction = this.site.instruction;
  }

  static atPc(state: LaunchState, pc: number): DecodedOperation {
    return new DecodedOperation(state, state.heap.get(state.launch, Launch.code) + pc);
  }

  /** -1 if the primitive has none of that name. */
  immediate(name: string): number {
    const index = (this.primitive as WarpPrimitive).immediates.indexOf(name);
    const operands = this.half(Operation.destinationCount) + this.half(Operation.sourceCount);
    return index < 0 ? -1 : this.state.heap.get(this.address, Operation.SIZE + 4 * (operands + index));
  }

  private half(offset: number): number {
    return (this.state.heap.get(this.address, offset) >>> (8 * (offset % 4))) & 0xffff;
  }
}
