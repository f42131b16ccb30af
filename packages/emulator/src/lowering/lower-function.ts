import type { CheckedFunction, Instruction, Label } from "@ptxkit/parser";
import { type BasicBlock, type Guard, type IrFunction, jump, newBlock, type Operation } from "../ir/ir.ts";
import { MAX_LOOP_DEPTH, orderBlocks } from "../ir/order-blocks.ts";
import { control } from "../primitives/control.ts";
import type { Primitive } from "../primitives/define.ts";
import { shuffled } from "../runtime/shuffling.ts";
import { Emitter } from "./emitter.ts";
import { lowerPrologue, lowerReturn } from "./frames.ts";
import { FunctionScope } from "./function-scope.ts";
import { loweringOf } from "./instructions/index.ts";
import type { KernelScope } from "./kernel-scope.ts";
import { exceededLimit } from "./limits.ts";
import { Lowerer, Unsupported } from "./lowerer.ts";

/** Something legal that the emulator cannot run. */
export interface Gap {
  readonly what: string;
  readonly position: Instruction["position"];
  readonly source?: Instruction["source"];
}

const ENDINGS: ReadonlySet<Primitive> = new Set([control.exit, control.leave, control.trap]);

export function spell({ opcode, modifiers, types }: Instruction): string {
  return [opcode, ...modifiers, ...types].join(".");
}

/** Lowers a function, adding to `gaps` whatever it cannot. Undefined if nothing can be made of it. */
export function lowerFunction(
  kernel: KernelScope,
  source: CheckedFunction,
  gaps: Gap[],
  seed?: number,
): IrFunction | undefined {
  const exceeded = exceededLimit(kernel, source);
  if (exceeded) {
    gaps.push({ what: exceeded, position: source.position });
    return undefined;
  }
  const builder = new FunctionBuilder(new FunctionScope(kernel, source), gaps);
  const [first, ...rest] = builder.build();
  // Where either side of a branch could run first, the one that comes first here does.
  const ordered = orderBlocks([first, ...(seed === undefined ? rest : shuffled(rest, seed))]);
  const { words, registers, parameters, stackAddresses } = builder.scope;
  if (ordered) return { source, ...ordered, words, registers, parameters, stackAddresses };
  gaps.push({ what: `loops nested more than ${MAX_LOOP_DEPTH} deep`, position: source.position });
  return undefined;
}

/** Cuts a function into blocks, in the order of the text. */
class FunctionBuilder {
  private current = newBlock();
  private readonly blocks: BasicBlock[] = [this.current];
  /** By the index of the instruction that a label stands before. */
  private readonly labelled: (BasicBlock | undefined)[];
  /** 1 until the instruction in hand has its first operation, which counts the step. */
  private steps = 0;

  constructor(
    readonly scope: FunctionScope,
    private readonly gaps: Gap[],
  ) {
    this.labelled = new Array((scope.source.body?.instructions.length ?? 0) + 1);
  }

  build(): BasicBlock[] {
    const instructions = this.scope.source.body?.instructions ?? [];
    for (const instruction of instructions) this.targetsOf(instruction);
    this.append(lowerPrologue(this.scope));

    instructions.forEach((instruction, index) => {
      this.fallInto(this.labelled[index]);
      this.steps = 1;
      this.lowerInstruction(instruction);
    });

    this.fallInto(this.labelled[instructions.length]);
    const ending = new Emitter(this.scope);
    lowerReturn(ending);
    this.append(ending.finish());
    return this.blocks;
  }

  private lowerInstruction(instruction: Instruction): void {
    const guard = this.readGuard(instruction);
    if (instruction.opcode === "bra") {
      const next = newBlock();
      const targets = this.targetsOf(instruction);
      this.end(jump(instruction, guard), guard ? [...targets, next] : targets, next);
      return;
    }

    const lower = this.runLowering(instruction);
    if (!lower.maySwitch) {
      this.append(lower.finish(guard));
      if (this.steps > 0) this.append([{ ...jump(instruction), primitive: control.skip }]);
      return;
    }

    const after = guard && newBlock();
    if (guard && after) {
      const guarded = newBlock();
      this.end(jump(instruction, { word: guard.word, negated: !guard.negated }), [after, guarded], guarded);
    }
    this.append(lower.finish());
    const last = this.current.operations.pop() as Operation;
    if (ENDINGS.has(last.primitive) || last.primitive === control.branchIndexed) {
      this.end(last, this.targetsOf(instruction), after ?? newBlock());
    } else {
      this.current.operations.push(last);
      this.fallInto(after);
    }
  }

  private runLowering(instruction: Instruction): Lowerer {
    const lower = new Lowerer(this.scope, instruction);
    try {
      (loweringOf(instruction) ?? lower.unsupported())(lower);
      return lower;
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      const { position, source } = instruction;
      this.gaps.push({ what: error.message || spell(instruction), position, source });
      return new Lowerer(this.scope, instruction);
    }
  }

  private readGuard(instruction: Instruction): Guard | undefined {
    const { guard } = instruction;
    if (!guard) return undefined;
    const lower = new Lowerer(this.scope, instruction);
    const [word] = lower.readBits({ ...guard, negated: false });
    this.append(lower.finish());
    return { word, negated: guard.negated };
  }

  private targetsOf({ operands }: Instruction): BasicBlock[] {
    const labels: readonly Label[] = operands.find((operand) => operand.kind === "labels")?.labels ?? [];
    return labels.map(({ index }) => {
      this.labelled[index] ??= newBlock();
      return this.labelled[index];
    });
  }

  private append(operations: readonly Operation[]): void {
    for (const operation of operations) {
      operation.steps += this.steps;
      this.steps = 0;
      this.current.operations.push(operation);
    }
  }

  private end(terminator: Operation, successors: BasicBlock[], next: BasicBlock): void {
    this.append([terminator]);
    this.current.successors = successors;
    this.current = next;
    this.blocks.push(next);
  }

  private fallInto(next: BasicBlock | undefined): void {
    if (!next) return;
    this.end(jump(this.current.operations.at(-1)?.instruction), [next], next);
  }
}
