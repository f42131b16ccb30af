// Lays segments out as Wasm functions. No value passes between segments in a local, so a function can be entered at any
// of them, and a large kernel can be cut into regions that V8 optimises one at a time.

import { CompiledRun, Status } from "../abi/index.ts";
import { FRAME, FUEL, MASK, runField, SCRATCH, SEGMENT, setRunField } from "./registers.ts";
import type { Segment } from "./segments.ts";
import { Callee, type Code, Label, Local, type Signature, ValueType } from "./wasm/code.ts";
import {
  block,
  branch,
  branchIf,
  branchTable,
  call,
  get,
  i32,
  loop,
  returnWith,
  set,
  UNREACHABLE,
  when,
} from "./wasm/instructions.ts";

/** In the units of a node's cost. */
const MAX_REGION_COST = 2000;
const MAX_REGION_SEGMENTS = 200;

/** Takes the scratch memory and gives a Status: `running` to go on in another region, `retry` to hand over. */
const SIGNATURE: Signature = { parameters: [ValueType.i32], results: [ValueType.i32] };

const SAVED = [
  [FRAME, CompiledRun.frame],
  [MASK, CompiledRun.mask],
  [FUEL, CompiledRun.fuel],
  [SEGMENT, CompiledRun.segment],
] as const;

/** The code of a segment, which never falls through. */
export interface SegmentCode {
  readonly code: Code;
  /** About how many instructions it has, in the units of a node's cost. */
  readonly cost: number;
}

export class Regions {
  private readonly exit = new Label();
  private readonly dispatch = new Label();
  private readonly turnEnd = new Label();
  private readonly labels: Label[] = [];
  /** By segment: the index of the first in its region. */
  private readonly firsts: number[] = [];

  /** Returns from the region, with the registers saved. */
  leave(status: Status): Code {
    return [i32.const(status), branch(this.exit)];
  }

  endTurn(): Code {
    return branch(this.turnEnd);
  }

  jump(from: Segment, to: Segment): Code {
    return () => {
      const isNear = to.index > from.index && this.firsts[to.index] === this.firsts[from.index];
      return isNear ? branch(this.labelOf(to.index)) : [set(SEGMENT, i32.const(to.index)), branch(this.dispatch)];
    };
  }

  /** The function that runs the kernel. `bodies` is by segment. */
  assemble(bodies: readonly (SegmentCode | undefined)[], passTurn: Code): Callee {
    const starts = [0];
    let total = 0;
    bodies.forEach((body, index) => {
      const cost = body?.cost ?? 0;
      const first = starts[starts.length - 1];
      if (index > first && (total + cost > MAX_REGION_COST || index - first === MAX_REGION_SEGMENTS)) {
        starts.push(index);
        total = 0;
      }
      total += cost;
      this.firsts[index] = starts[starts.length - 1];
    });

    const status = new Local(ValueType.i32);
    const again = new Label();
    const tries = starts.map((first, at) => {
      const members = bodies.slice(first, starts[at + 1]);
      const run = [
        set(status, call(this.region(first, members, passTurn), get(SCRATCH))),
        branchIf(i32.eqz(get(status)), again),
      ];
      const isHere = i32.ltU(i32.sub(runField(CompiledRun.segment), i32.const(first)), i32.const(members.length));
      return when(isHere, [run, returnWith(get(status))]);
    });
    return new Callee("run", SIGNATURE, () => ({ parameters: [SCRATCH], body: [loop(again, tries), UNREACHABLE] }));
  }

  private labelOf(index: number): Label {
    this.labels[index] ??= new Label();
    return this.labels[index];
  }

  private region(first: number, members: readonly (SegmentCode | undefined)[], passTurn: Code): Callee {
    const elsewhere = new Label();
    const labels = members.map((_, at) => this.labelOf(first + at));
    let code = branchTable(i32.sub(get(SEGMENT), i32.const(first)), labels, elsewhere);
    members.forEach((body, at) => {
      code = [block(labels[at], code), body?.code ?? UNREACHABLE];
    });
    const turns = loop(this.dispatch, [block(this.turnEnd, code), passTurn, branch(this.dispatch)]);
    const body = [
      SAVED.map(([local, field]) => set(local, runField(field))),
      block(this.exit, [block(elsewhere, turns), i32.const(Status.running)], ValueType.i32),
      SAVED.map(([local, field]) => setRunField(field, get(local))),
    ];
    return new Callee(`region${first}`, SIGNATURE, () => ({ parameters: [SCRATCH], body }));
  }
}
