// Loads, stores and atomics. Whatever has no fast path here is run by the interpreter's own function.

import { Access, ALL_LANES, CompiledRun, Launch, Reduction, Space, WARP_SIZE, Warp, Worker } from "../abi/index.ts";
import { immediateOf, isStrongLoad } from "../program/order-sensitivity.ts";
import type { SegmentBuilder } from "./builder.ts";
import { type Address, addressCode, type Chunk, startOf } from "./chunk.ts";
import { delegateEffect, delegateQuery, finalLanes, finalResults } from "./delegation.ts";
import { locatePatterned, type Patterned } from "./patterned-addresses.ts";
import { LANES_OF_CHUNK } from "./patterns.ts";
import { runField, SCRATCH, WARP, WORKER } from "./registers.ts";
import { locateScattered } from "./scattered-addresses.ts";
import { type AccessForm, accessFormOf } from "./sites.ts";
import { emitStrip, type Output } from "./strips.ts";
import { GATHER_COST, gatherAt, loadChunk, SCALAR_LOADS, SCALAR_STORES, storeChunk } from "./transfers.ts";
import { codeOf, isUniform, type Plane, type Results, uniform, type Value } from "./values.ts";
import { type Code, ValueType } from "./wasm/code.ts";
import { get, i32, when } from "./wasm/instructions.ts";

/** What it takes to work out four addresses that have no pattern. */
const SCATTER_COST = 8;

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
  const produce = (chunk: Chunk): Results => gatherAt(chunk, [flat, 0], chunk.word(distances), form.size);
  return builder.node({ inputs: [distances], cost: (1 + length) * GATHER_COST, produce }, length);
}

function notePolling(lanes: Code): Code {
  return when(lanes, i32.store(WARP, Warp.polled, i32.const(1)));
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
  builder.emit(notePolling(patterned.lanes));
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
    return LANES_OF_CHUNK.map((lane) => [
      chunk.keep(i32.add(scattered.flat, i32.load(base, offset + 4 * lane)), ValueType.i32),
      0,
    ]);
  };
  return { lanes: finalLanes(builder), start: [scattered.flat, 0], distances: () => startOf(plane), addresses };
}

/** Runs `write` on each chunk if all 32 lanes run. The bytes of a lane that does not may be another worker's. */
function writeLanes(builder: SegmentBuilder, { lanes }: Targets, write: Omit<Output, "inputs">, oneByOne: Code): Code {
  const settings = { locals: builder.locals, scratch: builder.compilation.scratch, diverges: false };
  const strip = { nodes: [], outputs: [{ inputs: [], ...write }] };
  const allLanes = (): Code => emitStrip(strip, settings);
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
  const cost = adjoins ? planes.length : planes.length * GATHER_COST + (patterned ? 0 : SCATTER_COST);
  builder.ending.push(writeLanes(builder, targets, { cost, write }, oneByOne));
}

/** Counters and histograms, where no other worker runs and nothing uses the old values. */
function addInPlace(builder: SegmentBuilder, targets: Targets, addends: Plane, oneByOne: Code): Code {
  const value = builder.read(builder.step.sources[2]);
  const write = (chunk: Chunk): Code => {
    const [base, offset] = chunk.within(startOf(addends));
    const addend = (lane: number): Code => (isUniform(value) ? codeOf(value.base) : i32.load(base, offset + 4 * lane));
    return targets.addresses(chunk).map((to, lane) => i32.store(...to, i32.add(i32.load(...to), addend(lane))));
  };
  return writeLanes(builder, targets, { cost: GATHER_COST + SCATTER_COST, write }, oneByOne);
}

export function update(builder: SegmentBuilder): void {
  const { step, compilation } = builder;
  const [reduction, size, space] = ["reduction", "size", "space"].map((name) => immediateOf(step, name));
  // An f32 sum flushes in global memory only, so it must know where it is.
  const hasFastPath = size === 4 && !(reduction === Reduction.addF32 && space === Space.generic);
  const form = hasFastPath ? accessFormOf(builder, Access.atomic) : undefined;
  const targets = form && targetsOf(builder, form);
  if (!form || !targets) {
    delegateEffect(builder);
    return;
  }

  const [b, c = b] = step.sources.slice(2).map((word) => builder.toPlane(builder.read(word), true));
  const [olds = builder.temporary()] = finalResults(builder);
  const mayBeGlobal = space !== Space.shared;
  const oneByOne = (): Code => {
    const addresses = [targets.start, targets.distances(), ...[b, c, olds].map(startOf)].map(addressCode);
    const immediates = [reduction, Number(mayBeGlobal)].map(i32.const);
    return compilation.library.call("updateWords", ...addresses, ...immediates, targets.lanes);
  };
  if (step.destinations.length > 0) builder.ending.push(notePolling(targets.lanes));
  // A kernel that keeps records needs its changes to memory counted. One that uses old values always keeps them.
  if (reduction !== Reduction.add || compilation.turns.byRecords) {
    builder.ending.push(oneByOne);
    return;
  }
  const alone = addInPlace(builder, targets, b, oneByOne);
  const isConcurrent = i32.load(runField(CompiledRun.launch), Launch.concurrent);
  builder.ending.push(mayBeGlobal ? when(isConcurrent, oneByOne, alone) : alone);
}
