// Loads, stores and atomic additions. Whatever has no fast path here is run by the interpreter's own function.

import { Access, ALL_LANES, CompiledRun, Launch, Reduction, Space, WARP_SIZE, Warp, Worker } from "../abi/index.ts";
import { immediateOf, isStrongLoad } from "../program/order-sensitivity.ts";
import type { SegmentBuilder } from "./builder.ts";
import { type Address, addressCode, type Chunk, startOf } from "./chunk.ts";
import { delegateEffect, delegateQuery, finalLanes } from "./delegation.ts";
import { locatePatterned, type Patterned } from "./patterned-addresses.ts";
import { runField, SCRATCH, WARP, WORKER } from "./registers.ts";
import { locateScattered } from "./scattered-addresses.ts";
import { type AccessForm, accessFormOf } from "./sites.ts";
import { emitStrip } from "./strips.ts";
import { gatherChunk, loadChunk, SCALAR_LOADS, SCALAR_STORES, storeChunk } from "./transfers.ts";
import { codeOf, isUniform, type Plane, type Results, uniform, type Value } from "./values.ts";
import { type Code, ValueType } from "./wasm/code.ts";
import { get, i32, i32x4, when } from "./wasm/instructions.ts";

const LANES = [0, 1, 2, 3];
/** About how many instructions it takes to fill a vector from four places. */
const GATHER_COST = 4;

/** Where the lanes of a store or an atomic go, for the segment's ending. */
interface Targets {
  readonly lanes: Code;
  readonly start: Address;
  /** The plane of each lane's distance from the start. */
  readonly distances: () => Address;
  readonly addresses: (chunk: Chunk) => Address[];
  readonly patterned?: Patterned;
}

function loadPatterned(builder: SegmentBuilder, { address, pattern }: Patterned, size: number): Value[] {
  const { destinations } = builder.step;
  const [flat, offset] = address;
  if (pattern.isUniform) {
    return destinations.map((_, word) =>
      uniform(builder.scalar(SCALAR_LOADS[Math.min(size, 4)](flat, offset + 4 * word))),
    );
  }
  const isOneLoad = [0, size].some((stride) => pattern.hasStrideInChunks(stride));
  const cost = destinations.length * (isOneLoad ? 1 : GATHER_COST);
  return builder.node(
    { inputs: [], cost, produce: (chunk) => loadChunk(chunk, address, pattern, size) },
    destinations.length,
  );
}

function loadScattered(builder: SegmentBuilder, form: AccessForm): Value[] | undefined {
  const scattered = locateScattered(builder, form);
  if (!scattered) return undefined;
  const { flat, distances } = scattered;
  const { length } = builder.step.destinations;
  const produce = (chunk: Chunk): Results => {
    const addresses = LANES.map((lane): Address => [i32.add(flat, i32x4.extractLane(chunk.word(distances), lane)), 0]);
    return gatherChunk(chunk, addresses, form.size);
  };
  return builder.node({ inputs: [distances], cost: (1 + length) * GATHER_COST, produce }, length);
}

export function load(builder: SegmentBuilder): Value[] {
  const form = accessFormOf(builder, Access.read);
  if (!form) return delegateQuery(builder);
  const patterned = locatePatterned(builder, form);
  if (!isStrongLoad(builder.step)) {
    return patterned
      ? loadPatterned(builder, patterned, form.size)
      : (loadScattered(builder, form) ?? delegateQuery(builder));
  }
  if (!patterned) return delegateQuery(builder);
  builder.emit(when(patterned.lanes, i32.store(WARP, Warp.polled, i32.const(1))));
  return loadPatterned(builder, patterned, form.size);
}

function targetsOf(builder: SegmentBuilder, form: AccessForm): Targets | undefined {
  const patterned = locatePatterned(builder, form);
  if (patterned) {
    const { address, pattern, lanes } = patterned;
    const distances = (): Address => [get(SCRATCH), builder.compilation.scratch.table(pattern.distances)];
    return { lanes, start: address, distances, addresses: (chunk) => chunk.laneAddresses(address, pattern), patterned };
  }

  const scattered = locateScattered(builder, form);
  if (!scattered) return undefined;
  const plane = builder.toPlane(scattered.distances);
  const addresses = (chunk: Chunk): Address[] => {
    const [base, offset] = chunk.within(startOf(plane));
    return LANES.map((lane) => [
      chunk.keep(i32.add(scattered.flat, i32.load(base, offset + 4 * lane)), ValueType.i32),
      0,
    ]);
  };
  return { lanes: finalLanes(builder), start: [scattered.flat, 0], distances: () => startOf(plane), addresses };
}

/** Runs `write` on each chunk if all 32 lanes run. The bytes of a lane that does not may be another worker's. */
function writeLanes(builder: SegmentBuilder, { lanes }: Targets, write: (chunk: Chunk) => Code, oneByOne: Code): Code {
  const settings = { locals: builder.locals, scratch: builder.compilation.scratch, diverges: false };
  const strip = { nodes: [], outputs: [{ inputs: [], write }] };
  const allLanes = (): Code => builder.remember(write, () => emitStrip(strip, settings));
  return when(i32.eq(lanes, i32.const(ALL_LANES)), allLanes, oneByOne);
}

/** Where lanes collide, the highest wins. */
function storeOnce(builder: SegmentBuilder, { start, lanes }: Targets, values: readonly Value[], size: number): void {
  const [flat, offset] = start;
  const highest = i32.shl(i32.sub(i32.const(WARP_SIZE - 1), i32.clz(lanes)), i32.const(2));
  const highestOf =
    (plane: Plane): Code =>
    () =>
      i32.load(i32.add(addressCode(startOf(plane)), highest));
  const stores = values.map((value, word) => {
    const stored = isUniform(value) ? codeOf(value.base) : highestOf(builder.toPlane(value, true));
    return SCALAR_STORES[Math.min(size, 4)](flat, offset + 4 * word, stored);
  });
  builder.ending.push(when(lanes, stores));
}

export function store(builder: SegmentBuilder): void {
  const { step, compilation } = builder;
  const form = accessFormOf(builder, Access.write);
  const targets = form && targetsOf(builder, form);
  if (!form || !targets) {
    delegateEffect(builder);
    return;
  }

  const { size, space } = form;
  const { lanes, patterned } = targets;
  const values = step.sources.slice(2).map((word) => builder.read(word));
  if (compilation.turns.byRecords && space !== Space.local) {
    const changes = i32.add(i32.load(WORKER, Worker.memoryChanges), i32.const(1));
    builder.ending.push(when(lanes, i32.store(WORKER, Worker.memoryChanges, changes)));
  }
  if (patterned?.pattern.isUniform) {
    storeOnce(builder, targets, values, size);
    return;
  }

  const planes = values.map((value) => builder.toPlane(value, true));
  const adjoins = patterned?.pattern.hasStrideInChunks(size) ?? false;
  const write = (chunk: Chunk): Code => storeChunk(chunk, targets.addresses(chunk), size, planes, adjoins);
  const [flat, offset] = targets.start;
  const oneByOne = planes.map((plane, word) => () => {
    const addresses = [[flat, offset + 4 * word] as const, targets.distances(), startOf(plane)].map(addressCode);
    return compilation.library.call("storeLanes", ...addresses, i32.const(Math.min(size, 4)), lanes);
  });
  builder.ending.push(writeLanes(builder, targets, write, oneByOne));
}

/** Counters and histograms: additions of words whose old values nothing uses. */
function isPlainAddition({ step, compilation }: SegmentBuilder): boolean {
  const adds = immediateOf(step, "reduction") === Reduction.add && immediateOf(step, "size") === 4;
  // A kernel that keeps records needs its changes to memory counted.
  return adds && step.destinations.length === 0 && !compilation.turns.byRecords;
}

export function update(builder: SegmentBuilder): void {
  const form = isPlainAddition(builder) ? accessFormOf(builder, Access.atomic) : undefined;
  const targets = form && targetsOf(builder, form);
  if (!form || !targets) {
    delegateEffect(builder);
    return;
  }

  const value = builder.read(builder.step.sources[2]);
  const plane = builder.toPlane(value, true);
  const write = (chunk: Chunk): Code => {
    const [base, offset] = chunk.within(startOf(plane));
    const addend = (lane: number): Code => (isUniform(value) ? codeOf(value.base) : i32.load(base, offset + 4 * lane));
    return targets.addresses(chunk).map((to, lane) => i32.store(...to, i32.add(i32.load(...to), addend(lane))));
  };
  const callOnLanes = (name: string) => (): Code => {
    const addresses = [targets.start, targets.distances(), startOf(plane)].map(addressCode);
    return builder.compilation.library.call(name, ...addresses, targets.lanes);
  };
  const alone = writeLanes(builder, targets, write, callOnLanes("addLanes"));
  const isConcurrent = i32.load(runField(CompiledRun.launch), Launch.concurrent);
  builder.ending.push(
    form.space === Space.shared ? alone : when(isConcurrent, callOnLanes("addWordsAtomically"), alone),
  );
}
