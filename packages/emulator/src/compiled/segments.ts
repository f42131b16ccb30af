// Cuts a kernel, with its calls inlined, into segments. All that can go wrong in a segment is found before it changes
// anything, so the interpreter can always take over at its start.

import { Operation as Head, LINK_WORDS, PLANE_BYTES } from "../abi/index.ts";
import { type BasicBlock, constant, jump, type Operation, type VariableWord, type Word } from "../ir/ir.ts";
import { bits } from "../primitives/bits.ts";
import { collective } from "../primitives/collective.ts";
import { control } from "../primitives/control.ts";
import { isPure, type Primitive } from "../primitives/define.ts";
import { memory } from "../primitives/memory.ts";
import type { Program, ProgramFunction } from "../program/program.ts";

/** V8's optimiser takes more than linear time, so a long run of arithmetic is cut after this many operations. */
const MAX_SEGMENT_WEIGHT = 256;
const LOAD_WEIGHT = 4;
/** Calls beyond this many operations are left to the interpreter. */
export const MAX_OPERATIONS = 40_000;
const MAX_CALL_DEPTH = 32;

export interface Step extends Operation {
  /** Where the interpreter's own form of it lies in the bytecode. */
  readonly pc: number;
}

export interface Segment {
  readonly index: number;
  /** Where the interpreter would stand: in the bytecode, and in the warp's stack. */
  readonly pc: number;
  readonly frame: number;
  /** Operations without side effects. The last step may be any other. */
  readonly steps: Step[];
  successors: Segment[];
}

/** Where the interpreter keeps a word: at an offset into the warp's stack, or into the worker's pool. */
export interface Slot {
  readonly inStack: boolean;
  readonly offset: number;
}

export interface SegmentedKernel {
  /** In the order in which divergent lanes run them. */
  readonly segments: readonly Segment[];
  /** By word id. Each inlined call has words of its own. */
  readonly slots: readonly Slot[];
}

/** These change nothing but their destinations. */
const HARMLESS: ReadonlySet<Primitive> = new Set([
  memory.loadMemory,
  memory.fence,
  control.skip,
  control.unset,
  ...Object.values(collective),
]);

export function hasNoEffect({ primitive }: Operation): boolean {
  return isPure(primitive) || primitive.shape === "query" || HARMLESS.has(primitive);
}

/** One inlined call, or the kernel itself. */
interface Activation {
  readonly owner: ProgramFunction;
  readonly frame: number;
  readonly callers: readonly ProgramFunction[];
  readonly arguments: readonly VariableWord[];
  readonly results: VariableWord[];
  readonly returns: Segment[];
}

/** With `isolatesLoops`, the branch that closes a loop has a segment to itself. */
export function cutIntoSegments(program: Program, isolatesLoops: boolean): SegmentedKernel {
  const cutter = new Cutter(program, isolatesLoops);
  const [owner] = program.functions;
  cutter.cut({ owner, frame: program.bytecode.firstFrame, callers: [], arguments: [], results: [], returns: [] });
  return { segments: cutter.segments, slots: cutter.slots };
}

class Cutter {
  readonly segments: Segment[] = [];
  readonly slots: Slot[] = [];
  private operationCount = 0;
  private weight = 0;
  /** The results of the call that was inlined last. */
  private received: readonly VariableWord[] = [];

  constructor(
    private readonly program: Program,
    private readonly isolatesLoops: boolean,
  ) {}

  private get current(): Segment {
    return this.segments[this.segments.length - 1];
  }

  cut(activation: Activation): void {
    const { owner, frame } = activation;
    const { pcs, image } = this.program.bytecode;
    const rename = this.renamerOf(activation);
    const firsts = new Map<BasicBlock, Segment>();
    const lasts = new Map<BasicBlock, Segment>();

    for (const block of owner.blocks) {
      let pc = pcs.get(block) as number;
      firsts.set(block, this.open(pc, frame));
      const isolatesBranch = this.isolatesLoops && block.successors.some((successor) => firsts.has(successor));
      for (const operation of block.operations) {
        const step = rename(operation, pc);
        const next = pc + image[(pc + Head.byteLength) / 4];
        const standsAlone = step.primitive === control.branch && isolatesBranch;
        this.add(step, activation, next, standsAlone);
        pc = next;
      }
      lasts.set(block, this.current);
    }
    for (const [{ successors }, last] of lasts) last.successors = successors.map((to) => firsts.get(to) as Segment);
  }

  private add(step: Step, activation: Activation, nextPc: number, standsAlone: boolean): void {
    const { frame, results, returns } = activation;
    const previous = this.current.steps.at(-1);
    const fits = this.weight < MAX_SEGMENT_WEIGHT && !standsAlone;
    if (previous && !(fits && hasNoEffect(previous))) this.continueAt(step.pc, frame);
    this.operationCount++;
    this.weight += step.primitive === memory.loadMemory ? LOAD_WEIGHT : 1;

    if (step.primitive === control.enter) {
      this.copy(step, step.destinations, activation.arguments);
    } else if (step.primitive === control.receive && this.received.length > 0) {
      this.copy(step, step.destinations, this.received);
    } else if (step.primitive === control.leave) {
      const values = step.sources.slice(LINK_WORDS);
      while (results.length < values.length) results.push(this.transferWord(results.length));
      this.copy({ ...step, steps: 0 }, results, values);
      // It keeps the link alive, which the interpreter would need.
      this.current.steps.push({ ...step, sources: step.sources.slice(0, LINK_WORDS) });
      returns.push(this.current);
    } else if (step.primitive !== control.call || !this.inline(step, activation, nextPc)) {
      this.current.steps.push(step);
    }
  }

  private inline(step: Step, caller: Activation, returnPc: number): boolean {
    const owner = this.program.functions.find(({ source }) => source === step.callee);
    const callers = [...caller.callers, caller.owner];
    const frameBytes = caller.owner.slots.framePlanes * PLANE_BYTES;
    const hasRoom = callers.length <= MAX_CALL_DEPTH && this.operationCount < MAX_OPERATIONS;
    this.received = [];
    // Without a frame of the caller's own, the interpreter would not run the callee's lanes first.
    if (!owner || callers.includes(owner) || !hasRoom || frameBytes === 0) return false;

    const values = [constant(returnPc), constant(caller.frame), ...step.sources];
    const words = values.map((_, index) => this.transferWord(index));
    this.copy(step, words, values);
    const site = this.current;
    const frame = caller.frame + frameBytes;
    const callee: Activation = { owner, frame, callers, arguments: words, results: [], returns: [] };
    this.cut(callee);
    site.successors = [this.segments[site.index + 1]];
    const after = this.open(returnPc, caller.frame);
    for (const segment of callee.returns) segment.successors = [after];
    this.received = callee.results;
    return true;
  }

  private copy(origin: Step, targets: readonly VariableWord[], values: readonly Word[]): void {
    const { steps } = this.current;
    const empty = { ...jump(origin.instruction), pc: origin.pc };
    steps.push({ ...empty, primitive: control.skip, steps: origin.steps });
    targets.slice(0, values.length).forEach((target, index) => {
      steps.push({ ...empty, primitive: bits.move, destinations: [target], sources: [values[index]] });
    });
  }

  private open(pc: number, frame: number): Segment {
    this.weight = 0;
    this.segments.push({ index: this.segments.length, pc, frame, steps: [], successors: [] });
    return this.current;
  }

  private continueAt(pc: number, frame: number): void {
    const previous = this.current;
    previous.successors = [this.open(pc, frame)];
  }

  private newWord(slot: Slot, temporary: boolean): VariableWord {
    return { kind: "variable", id: this.slots.push(slot) - 1, temporary };
  }

  private transferWord(index: number): VariableWord {
    return this.newWord({ inStack: true, offset: index * PLANE_BYTES }, false);
  }

  private renamerOf({ owner: { slots }, frame }: Activation): (operation: Operation, pc: number) => Step {
    const own: VariableWord[] = [];
    const variable = ({ id, temporary }: VariableWord): VariableWord => {
      const inStack = slots.inFrame[id] === 1;
      own[id] ??= this.newWord({ inStack, offset: (inStack ? frame : 0) + slots.planes[id] * PLANE_BYTES }, temporary);
      return own[id];
    };
    const word = (original: Word): Word => (original.kind === "variable" ? variable(original) : original);
    // Spelt out, as V8 copies an object many times more slowly.
    return ({ primitive, destinations, sources, immediates, guard, steps, instruction, callee }, pc) => ({
      primitive,
      destinations: destinations.map(variable),
      sources: sources.map(word),
      immediates,
      guard: guard && { word: word(guard.word), negated: guard.negated },
      steps,
      instruction,
      callee,
      pc,
    });
  }
}
