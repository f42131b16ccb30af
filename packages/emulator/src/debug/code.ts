// From places in the bytecode back to PTX instructions.

import type { SteppedLaunch } from "@ptxkit/backend";
import type { Instruction, Operand } from "@ptxkit/parser";
import { Launch, Operation } from "../abi/index.ts";
import type { Word } from "../ir/ir.ts";
import { barriers } from "../primitives/barriers.ts";
import { control } from "../primitives/control.ts";
import { maySwitch } from "../primitives/define.ts";
import { PRIMITIVES } from "../primitives/index.ts";
import { operationsOf, type ProgramFunction } from "../program/program.ts";
import type { LaunchState } from "../runtime/launch-state.ts";
import { piecesOf, type RegisterElement } from "./registers.ts";

function registersIn(operand: Operand | undefined): RegisterElement[] {
  if (operand?.kind === "list") return operand.elements.flatMap(registersIn);
  if (operand?.kind === "pair") return [operand.first, operand.second].flatMap(registersIn);
  return operand?.kind === "register" ? [{ register: operand.register, element: operand.element }] : [];
}

/** The instructions whose first operand is a destination: those with an operation that writes more than temporaries. */
function writersOf(owner: ProgramFunction): (Instruction | undefined)[] {
  const registerWords = new Set<Word>([...owner.registers.values()].flat());
  return operationsOf(owner)
    .filter(({ destinations }) => destinations.some((word) => registerWords.has(word)))
    .map(({ instruction }) => instruction);
}

export class Code {
  readonly instructions: SteppedLaunch["instructions"];
  /** By site: the index of its instruction. The start and the end of a function take its first and its last. */
  private readonly indices: readonly number[];
  private readonly writers: ReadonlySet<Instruction | undefined>;
  private readonly written: (readonly RegisterElement[] | undefined)[];
  private firstSites?: ReadonlyMap<number, number>;
  /** For each pc, that of the operation before. */
  private predecessors?: ReadonlyMap<number, number>;

  constructor(private readonly state: LaunchState) {
    const { functions, bytecode } = state.program;
    this.instructions = functions.flatMap(({ source: owner }) =>
      (owner.body?.instructions ?? []).map((instruction) => ({ instruction, owner })),
    );
    const numbers = new Map(this.instructions.map(({ instruction }, index) => [instruction, index]));
    this.indices = bytecode.sites.map(({ owner, instruction }, site) => {
      const isStart = bytecode.sites[site - 1]?.owner !== owner;
      return numbers.get(instruction ?? (owner.source.body?.instructions.at(isStart ? 0 : -1) as Instruction)) ?? 0;
    });
    this.writers = new Set(functions.flatMap(writersOf));
    this.written = new Array(this.instructions.length).fill(undefined);
  }

  siteAt(pc: number): number {
    return this.state.heap.get(this.operationAt(pc), Operation.site);
  }

  ownerAt(pc: number): ProgramFunction {
    return this.state.program.bytecode.sites[this.siteAt(pc)].owner;
  }

  instructionOf(site: number): number {
    return this.indices[site];
  }

  /** The site at which an instruction begins. Code that cannot be reached has none. */
  firstSiteOf(instruction: number): number | undefined {
    this.firstSites ??= new Map(
      this.everyPc()
        .filter((pc) => this.beginsInstruction(pc))
        .map((pc) => [this.instructionOf(this.siteAt(pc)), this.siteAt(pc)]),
    );
    return this.firstSites.get(instruction);
  }

  /** Whether an instruction begins here, rather than goes on. */
  beginsInstruction(pc: number): boolean {
    return this.halfAt(pc, Operation.steps) !== 0;
  }

  /** What lanes that stand at `pc` run or wait for next, past the jumps and copies that no instruction shows. */
  upcomingInstruction(start: number): number {
    const { heap } = this.state;
    let pc = start;
    while (!this.beginsInstruction(pc)) {
      const operation = this.operationAt(pc);
      const primitive = PRIMITIVES[this.halfAt(pc, Operation.opcode)];
      if (primitive === control.branch && !heap.get(operation, Operation.guard))
        pc = heap.get(operation, Operation.SIZE);
      else if (maySwitch(primitive) && primitive !== control.enter) break;
      else pc += heap.get(operation, Operation.byteLength);
    }
    return this.instructionOf(this.siteAt(pc));
  }

  /** The call that returns to `pc`. */
  callBefore(pc: number): number {
    return this.instructionOf(this.siteAt(this.before(pc)));
  }

  /** Whether `pc` is where lanes stand once they have arrived at a barrier. */
  followsBarrier(pc: number): boolean {
    return PRIMITIVES[this.halfAt(this.before(pc), Operation.opcode)] === barriers.barrier;
  }

  /** The registers that an instruction writes before any other runs. A call's results come later. */
  registersWrittenBy(index: number, owner: ProgramFunction): readonly RegisterElement[] {
    const known = this.written[index];
    if (known) return known;
    const { instruction } = this.instructions[index];
    const named = instruction.opcode === "call" ? [] : registersIn(instruction.operands[0]);
    const written = named.filter(({ register }) => register.moduleScope || this.writers.has(instruction));
    const [first] = instruction.operands;
    if (instruction.opcode === "st" && first.kind === "address" && first.base?.kind === "variable") {
      written.push(...piecesOf(owner, first.base));
    }
    this.written[index] = written;
    return written;
  }

  private before(pc: number): number {
    this.predecessors ??= new Map(this.everyPc().map((each, index, all) => [each, all[index - 1]]));
    return this.predecessors.get(pc) ?? 0;
  }

  private everyPc(): number[] {
    const { heap, program } = this.state;
    const pcs: number[] = [];
    const end = program.bytecode.functionTableOffset;
    for (let pc = 0; pc < end; pc += heap.get(this.operationAt(pc), Operation.byteLength)) pcs.push(pc);
    return pcs;
  }

  private operationAt(pc: number): number {
    return this.state.heap.get(this.state.launch, Launch.code) + pc;
  }

  private halfAt(pc: number, field: number): number {
    return (this.state.heap.get(this.operationAt(pc), field & ~3) >>> (8 * (field & 3))) & 0xffff;
  }
}
