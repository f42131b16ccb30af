// What the segments of one kernel share while they are compiled. Each is built again whenever something that it
// relied on proves false, until the shapes of all words and the places where lanes wait have settled.

import type { Dim3 } from "@ptxkit/parser";
import { CompiledRun, Status } from "../abi/index.ts";
import type { Word } from "../ir/ir.ts";
import type { Program } from "../program/program.ts";
import type { Interpreter } from "../runtime/interpreter.ts";
import type { SegmentBuilder } from "./builder.ts";
import { Flow } from "./flow.ts";
import { type Home, joinShapes, type Shape } from "./homes.ts";
import type { Library } from "./library.ts";
import { findTagOrigins, type TagOrigin } from "./local-pointers.ts";
import { Regions } from "./regions.ts";
import { SEGMENT, setRunField } from "./registers.ts";
import { Scratch } from "./scratch.ts";
import type { Segment, SegmentedKernel } from "./segments.ts";
import type { TurnTaking } from "./turn-taking.ts";
import type { Code, Local, ValueType } from "./wasm/code.ts";
import { i32, set } from "./wasm/instructions.ts";

export interface CompileOptions {
  readonly block: Dim3;
  /** The pcs of operations whose fast paths have failed too often. */
  readonly distrusted: ReadonlySet<number> | "all";
  /** Reads a word of the Launch record or the parameters. With it, code may be made for their present values. */
  readonly readLaunch: ((byteOffset: number) => number) | undefined;
  readonly library: Library;
  readonly interpreter: Interpreter;
  readonly sharedMemory: boolean;
}

/** A test in compiled code that hands the block to the interpreter. */
export interface Test {
  /** Completes "blocks were left to the interpreter because". */
  readonly reason: string;
  /** The pcs to distrust, if code can be made that does without the test. */
  readonly doubts: readonly number[];
}

export class Compilation {
  readonly flow: Flow;
  readonly regions = new Regions();
  readonly scratch = new Scratch();
  readonly stock = new Map<ValueType, Local[]>();
  /** By word id. */
  readonly homes = new Map<number, Home>();
  /** By segment. One that compiled code never reaches has none. */
  readonly builders: (SegmentBuilder | undefined)[] = [];
  /** The segments at which a warp's turn may start. */
  readonly turnStarts = new Set<Segment>();
  /** Words that would give better code as constants. */
  readonly wished = new Set<Word>();
  /** The offsets of the words that must be zeroed for the code to forget what it knows of allocations. */
  readonly caches = new Set<number>();
  readonly tests: Test[] = [];
  reachesExit = false;
  /** Why the first segment that is always left to the interpreter is. */
  refusal: string | undefined;

  private tagOrigins?: (word: Word) => TagOrigin;
  private readonly stale = new Set<Segment>();
  private readonly readers = new Map<number, Set<Segment>>();

  constructor(
    readonly program: Program,
    readonly kernel: SegmentedKernel,
    readonly turns: TurnTaking,
    readonly options: CompileOptions,
    /** The launch words that are taken as constants, by offset. */
    readonly constants: ReadonlyMap<number, number>,
  ) {
    this.flow = new Flow(kernel);
  }

  originOfTag(word: Word): TagOrigin {
    this.tagOrigins ??= findTagOrigins(this.kernel);
    return this.tagOrigins(word);
  }

  get library(): Library {
    return this.options.library;
  }

  settle(build: (segment: Segment) => SegmentBuilder): void {
    const { segments } = this.kernel;
    this.turnStarts.add(segments[0]);
    this.stale.add(segments[0]);
    while (this.stale.size > 0) {
      for (const segment of segments) {
        if (this.stale.delete(segment)) this.builders[segment.index] = build(segment);
      }
    }
  }

  reach(segment: Segment): void {
    if (!this.builders[segment.index]) this.stale.add(segment);
  }

  park(from: Segment, to: Segment): void {
    for (const passed of this.flow.park(from, to)) {
      if (this.builders[passed.index] || passed === from) this.stale.add(passed);
    }
  }

  homeToRead(id: number, reader: Segment): Home {
    this.readers.set(id, (this.readers.get(id) ?? new Set<Segment>()).add(reader));
    return this.homes.get(id) as Home;
  }

  /** None if no later segment reads what this one leaves in the word. */
  homeToWrite(id: number, writer: Segment): Home | undefined {
    return this.flow.isLiveAfter(writer, id) ? this.homes.get(id) : undefined;
  }

  /** Makes the home of a word fit what a segment leaves in it. */
  widenHome(id: number, writer: Segment, shape: Shape): Home | undefined {
    if (!this.flow.isLiveAfter(writer, id)) return undefined;
    const home = this.homes.get(id) ?? { shape, area: "frame", offset: 0 };
    this.homes.set(id, home);
    const joined = joinShapes(home.shape, shape);
    if (joined !== home.shape) for (const reader of this.readers.get(id) ?? []) this.stale.add(reader);
    home.shape = joined;
    return home;
  }

  /** Code that leaves the block to the interpreter at the start of a segment. */
  handOver(segment: Segment, describe: () => Test): Code {
    let index: number | undefined;
    return () => {
      index ??= this.tests.push(describe()) - 1;
      const place = [set(SEGMENT, i32.const(segment.index)), setRunField(CompiledRun.failedTest, i32.const(index))];
      return [place, this.regions.leave(Status.retry)];
    };
  }
}
