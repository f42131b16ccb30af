// From a program to a Wasm module that runs its blocks in the interpreter's own order.

import { Operation as Head, Launch } from "../abi/index.ts";
import type { Word } from "../ir/ir.ts";
import { control } from "../primitives/control.ts";
import { isPure } from "../primitives/define.ts";
import type { Program } from "../program/program.ts";
import { MAX_PAGES } from "../runtime/heap.ts";
import { assign, compute } from "./arithmetic.ts";
import { SegmentBuilder } from "./builder.ts";
import { Compilation, type CompileOptions, type Test } from "./compilation.ts";
import { endSegment, goTo, joinWaitingLanes } from "./endings.ts";
import { NotCompilable } from "./flow.ts";
import { type Home, shapeOf } from "./homes.ts";
import { placeHomes } from "./placement.ts";
import { query } from "./queries.ts";
import { FUEL } from "./registers.ts";
import { cutIntoSegments, hasNoEffect, type Segment, type SegmentedKernel, type Slot, type Step } from "./segments.ts";
import { passTurn, type TurnTaking, turnTakingOf } from "./turn-taking.ts";
import { wordsThatShowNaNs } from "./visible-nans.ts";
import { get, i32, set } from "./wasm/instructions.ts";
import { encodeModule } from "./wasm/module.ts";

/** What the interpreter needs to take over at the start of a segment. */
export interface EntryPoint {
  readonly pc: number;
  readonly frame: number;
  readonly live: ReadonlySet<number>;
  /** Where in the scratch memory the lanes that wait here are noted. */
  readonly waitingLanes: number | undefined;
  /** The site of its last operation, for a warp that waits at a barrier there. */
  readonly lastSite: number;
}

/** Plain data, which can be sent to another thread. */
export interface CompiledKernel {
  readonly module: WebAssembly.Module;
  /** The words of the Launch record, by offset, whose values the code was made for. */
  readonly constants: ReadonlyMap<number, number>;
  readonly turns: TurnTaking;
  /** What a worker's scratch memory starts with. */
  readonly scratch: Uint32Array;
  readonly frameBytes: number;
  readonly caches: readonly number[];
  readonly tests: readonly Test[];
  /** The most steps that a warp can take between two looks at its fuel. */
  readonly overrun: number;
  readonly entryPoints: readonly EntryPoint[];
  /** By word id. */
  readonly homes: ReadonlyMap<number, Home>;
  readonly slots: readonly Slot[];
}

const CALL_REASON = "it makes a recursive or indirect call";

function reasonToHandOver({ primitive, instruction }: Step): string {
  return primitive === control.call || primitive === control.callIndirect
    ? CALL_REASON
    : `it runs ${instruction?.opcode}`;
}

function stepsOf({ steps }: Segment): number {
  return steps.reduce((total, step) => total + step.steps, 0);
}

function build(compilation: Compilation, segment: Segment, shownNaNs: ReadonlySet<number>): SegmentBuilder {
  const builder = new SegmentBuilder(compilation, segment);
  builder.ending.push(set(FUEL, i32.sub(get(FUEL), i32.const(stepsOf(segment)))));
  for (const step of segment.steps) {
    const { primitive, sources, destinations, immediates } = step;
    builder.step = step;
    if (isPure(primitive)) {
      const words = sources.map((word) => builder.peek(word));
      assign(builder, compute(builder, primitive, words, immediates, !shownNaNs.has(destinations[0].id)));
    } else if (hasNoEffect(step)) {
      assign(builder, query(builder));
    } else if (!endSegment(builder)) {
      const refusal = new SegmentBuilder(compilation, segment);
      refusal.emit(refusal.handOver(reasonToHandOver(step)));
      compilation.refusal ??= reasonToHandOver(step);
      return refusal;
    }
  }
  if (hasNoEffect(builder.step)) builder.ending.push(goTo(builder, segment.successors[0]));
  for (const [id, value] of builder.written) {
    if (compilation.flow.isLiveAfter(segment, id)) builder.settle(value);
    compilation.widenHome(id, segment, shapeOf(value, compilation.flow.isHeld(segment, id)));
  }
  return builder;
}

/** The launch words that the wished-for words are computed from, where they depend on nothing else. */
function launchWordsBehind({ segments }: SegmentedKernel, wished: ReadonlySet<Word>): number[] {
  if (wished.size === 0) return [];
  const origins = new Map<Word, readonly number[] | undefined>();
  const originOf = (word: Word): readonly number[] | undefined =>
    word.kind === "variable" ? origins.get(word) : word.kind === "launch" ? [word.byteOffset] : [];
  for (const { primitive, sources, destinations, guard } of segments.flatMap(({ steps }) => steps)) {
    const parts = sources.map(originOf);
    const isFixed = isPure(primitive) && !guard && parts.every((part) => part !== undefined);
    for (const word of destinations)
      origins.set(word, isFixed && !origins.has(word) ? [...new Set(parts.flat())] : undefined);
  }
  return [...wished].flatMap((word) => originOf(word) ?? []);
}

function analyze(program: Program, options: CompileOptions): Compilation {
  const { block, readLaunch } = options;
  const turns = turnTakingOf(program);
  const kernel = cutIntoSegments(program, turns.polls);
  const shownNaNs = wordsThatShowNaNs(kernel);
  const constants = new Map<number, number>([
    [Launch.blockX, block.x],
    [Launch.blockY, block.y],
    [Launch.blockZ, block.z],
  ]);
  const settled = (): Compilation => {
    const compilation = new Compilation(program, kernel, turns, options, constants);
    compilation.settle((segment) => build(compilation, segment, shownNaNs));
    return compilation;
  };

  const general = settled();
  const offsets = launchWordsBehind(kernel, general.wished).filter((offset) => !constants.has(offset));
  if (!readLaunch || offsets.length === 0) return general;
  for (const offset of offsets) constants.set(offset, readLaunch(offset));
  return settled();
}

/** Throws `NotCompilable` for a kernel that the interpreter would have to run anyway. */
export function compileKernel(program: Program, options: CompileOptions): CompiledKernel {
  const compilation = analyze(program, options);
  const { kernel, turns, regions, scratch, flow, builders, homes, constants, tests } = compilation;
  if (!compilation.reachesExit && compilation.refusal) throw new NotCompilable(compilation.refusal);

  const frameBytes = placeHomes(compilation);
  const bodies = kernel.segments.map(({ index }) => {
    const builder = builders[index];
    return builder?.finish(joinWaitingLanes(builder));
  });
  const main = regions.assemble(bodies, passTurn(program, turns, options.library, regions));
  const binary = encodeModule(main, { maxPages: MAX_PAGES, shared: options.sharedMemory });

  const entryPoints = kernel.segments.map((segment) => ({
    pc: segment.pc,
    frame: segment.frame,
    live: flow.live[segment.index],
    waitingLanes: scratch.placeOf(segment),
    lastSite: program.bytecode.image[((segment.steps.at(-1)?.pc ?? 0) + Head.site) / 4],
  }));
  return {
    module: new WebAssembly.Module(binary),
    constants,
    turns,
    scratch: Uint32Array.from(scratch.words),
    frameBytes,
    caches: [...compilation.caches],
    tests,
    overrun: kernel.segments.reduce((total, segment) => total + stepsOf(segment), 0),
    entryPoints,
    homes,
    slots: kernel.slots,
  };
}
