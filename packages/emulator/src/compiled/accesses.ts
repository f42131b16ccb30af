// Loads and stores whose addresses have a pattern: one check for the whole warp, and vector moves where lanes adjoin.

import { alignUp } from "@ptxkit/backend";
import {
  Access,
  AccessSite,
  ALL_LANES,
  LOCAL_TAG,
  Space,
  WARP_SIZE,
  Warp,
  WINDOW_START,
  Worker,
} from "../abi/index.ts";
import { stack } from "../primitives/memory.ts";
import { immediateOf, isStrongLoad } from "../program/order-sensitivity.ts";
import type { SegmentBuilder } from "./builder.ts";
import { type Address, addressCode, startOf } from "./chunk.ts";
import { delegateEffect, delegateQuery } from "./delegation.ts";
import type { Pattern } from "./patterns.ts";
import { inScratch, SCRATCH, WARP, WORKER } from "./registers.ts";
import { emitStrip, type Output } from "./strips.ts";
import { loadChunk, SCALAR_LOADS, SCALAR_STORES, storeChunk } from "./transfers.ts";
import {
  type Affine,
  affine,
  codeOf,
  constantOf,
  constantScalar,
  isAffine,
  isUniform,
  offsetBy,
  residueOf,
  type Scalar,
  uniform,
  type Value,
} from "./values.ts";
import { type Code, ValueType } from "./wasm/code.ts";
import { get, i32, set, when } from "./wasm/instructions.ts";

/** Accesses that lie no further than this above another share its check. */
const MAX_SHARED_REACH = 0x1_0000;

/** An access that has been checked. Lanes outside the mask may read there too. */
interface Located {
  readonly address: Address;
  readonly pattern: Pattern;
}

interface Site {
  readonly address: Scalar;
  readonly flat: Code;
  extent: number;
}

function isMisaligned(address: Scalar, size: number): Code {
  const isKnownAligned = 2 ** address.zeros >= size && residueOf(address) % size === 0;
  return isKnownAligned ? i32.const(0) : i32.and(codeOf(address), i32.const(size - 1));
}

/** Checks an access against the region that it reached last, and asks the interpreter when that fails. */
function openSite(builder: SegmentBuilder, { base, pattern }: Affine, tag: Scalar, access: Access, lanes: Code): Site {
  const { compilation, step } = builder;
  const { scratch, library, sites } = compilation;
  const [space, size] = [immediateOf(step, "space"), immediateOf(step, "size")];
  const flat = builder.locals.take(ValueType.i32);
  const site: Site = { address: base, flat: get(flat), extent: size };
  const contents = (): number[] => {
    const record = new Array(AccessSite.SIZE / 4).fill(0);
    const fields = { space, access, alignment: size, span: pattern.span, extent: site.extent };
    for (const [name, value] of Object.entries(fields)) record[AccessSite[name as keyof typeof fields] / 4] = value;
    record[AccessSite.distances / 4] = scratch.table(pattern.distances);
    return record;
  };
  const failure = builder.handOver("its accesses did not lie in one region", true);

  builder.emit(() => {
    const record = scratch.place(site, contents);
    sites.add(record);
    const field = (offset: number): Code => i32.load(get(SCRATCH), record + offset);
    const start = space === Space.shared ? i32.const(WINDOW_START) : field(AccessSite.start);
    const isOutside = i32.leU(field(AccessSite.count), i32.sub(codeOf(base), start));
    const isElsewhere = space === Space.shared ? i32.const(0) : i32.xor(codeOf(tag), field(AccessSite.tag));
    const admitted = library.call("admitAccess", inScratch(record), codeOf(base), codeOf(tag), lanes);
    // An allocation's addresses are flat already.
    const translated = space === Space.global ? codeOf(base) : i32.add(codeOf(base), field(AccessSite.toFlat));
    const missed = i32.or(isOutside, i32.or(isElsewhere, isMisaligned(base, size)));
    return when(missed, [set(flat, admitted), when(i32.eqz(get(flat)), failure)], set(flat, translated));
  });
  return site;
}

function locateInRegion(builder: SegmentBuilder, word: Affine, tag: Scalar, access: Access, lanes: Code): Located {
  const { step } = builder;
  const { base, pattern } = word;
  const size = immediateOf(step, "size");
  const scalars = `${builder.idOf(base.local)} ${base.constant & (size - 1)} ${builder.idOf(tag.local)} ${tag.constant}`;
  const guard = step.guard ? `${builder.idOf(builder.read(step.guard.word))} ${step.guard.negated}` : "";
  const key = `sites ${scalars} ${immediateOf(step, "space")} ${access} ${size} ${guard} ${pattern.key}`;
  const sites = builder.remember(key, (): Site[] => []);

  const distanceFrom = ({ address }: Site): number => (base.constant - address.constant) >>> 0;
  const site =
    sites.find((open) => distanceFrom(open) <= MAX_SHARED_REACH) ?? openSite(builder, word, tag, access, lanes);
  if (!sites.includes(site)) sites.push(site);
  site.extent = Math.max(site.extent, distanceFrom(site) + size);
  return { address: [site.flat, distanceFrom(site)], pattern };
}

/** Without a stack that grows, every thread has the same local variables, at a fixed distance from its neighbour's. */
function locateLocal(builder: SegmentBuilder, { base, pattern }: Affine, lanes: Code): Located | undefined {
  const { kernel, primitives } = builder.compilation.program;
  const size = immediateOf(builder.step, "size");
  const stride = alignUp(kernel.local.windowBytes, 16);
  const lastOffset = kernel.local.windowBytes - size - pattern.span;
  const spread = affine(constantScalar(0), (lane) => lane * stride + pattern.distances[lane]);
  if (!spread || lastOffset < 0 || Object.values(stack).some((primitive) => primitives.has(primitive)))
    return undefined;

  const offset = builder.keep(codeOf(offsetBy(base, -WINDOW_START)));
  const isBad = i32.or(i32.ltU(i32.const(lastOffset), get(offset)), isMisaligned(base, size));
  const failure = builder.handOver("its accesses did not lie in one region", true);
  builder.emit(when(isBad, [when(lanes, failure), set(offset, i32.const(0))]));
  const flat = builder.keep(i32.add(i32.load(WARP, Warp.localMemory), get(offset)));
  return { address: [get(flat), spread.base.constant], pattern: spread.pattern };
}

/** Checks the access of the step in hand, if its addresses have a pattern. */
function locate(builder: SegmentBuilder, access: Access): (Located & { lanes: Code }) | undefined {
  const { step } = builder;
  const [low, high] = step.sources.slice(0, 2).map((word) => builder.read(word));
  if (!isAffine(low) || !isUniform(high) || !builder.maySpeculate) return undefined;
  if (low.pattern.distances.some((distance) => distance % immediateOf(step, "size") !== 0)) return undefined;

  const word = { ...low, base: offsetBy(low.base, immediateOf(step, "offset")) };
  const space = immediateOf(step, "space");
  const isLocal = space === Space.local || (space === Space.generic && constantOf(high) === LOCAL_TAG);
  const lanes = builder.activeLanes();
  const located = isLocal ? locateLocal(builder, word, lanes) : locateInRegion(builder, word, high.base, access, lanes);
  return located && { ...located, lanes };
}

export function load(builder: SegmentBuilder): Value[] {
  const { step } = builder;
  const located = locate(builder, Access.read);
  if (!located) return delegateQuery(builder);

  const { address, pattern, lanes } = located;
  const size = immediateOf(step, "size");
  if (isStrongLoad(step)) builder.emit(when(lanes, i32.store(WARP, Warp.polled, i32.const(1))));
  if (pattern.isUniform) {
    const [flat, offset] = address;
    const loadWord = SCALAR_LOADS[Math.min(size, 4)];
    return step.destinations.map((_, word) => uniform(builder.scalar(loadWord(flat, offset + 4 * word))));
  }
  const cost = step.destinations.length * (pattern.withinChunks()?.[1] === size || pattern.distances[1] === 0 ? 1 : 4);
  return builder.node([], step.destinations.length, cost, (chunk) => loadChunk(chunk, address, pattern, size));
}

export function store(builder: SegmentBuilder): void {
  const { step, compilation, ending } = builder;
  const located = locate(builder, Access.write);
  if (!located) {
    delegateEffect(builder);
    return;
  }

  const { address, pattern, lanes } = located;
  const [flat, offset] = address;
  const size = immediateOf(step, "size");
  const wordSize = Math.min(size, 4);
  const values = step.sources.slice(2).map((word) => builder.read(word));
  const isLocal = immediateOf(step, "space") === Space.local || constantOf(builder.read(step.sources[1])) === LOCAL_TAG;
  if (compilation.turns.byRecords && !isLocal) {
    const changes = i32.add(i32.load(WORKER, Worker.memoryChanges), i32.const(1));
    ending.push(when(lanes, i32.store(WORKER, Worker.memoryChanges, changes)));
  }

  if (pattern.isUniform) {
    // Where lanes collide, the highest wins.
    const highest = i32.shl(i32.sub(i32.const(WARP_SIZE - 1), i32.clz(lanes)), i32.const(2));
    const stores = values.map((value, word): Code => {
      if (isUniform(value)) return SCALAR_STORES[wordSize](flat, offset + 4 * word, codeOf(value.base));
      const plane = builder.toPlane(value, true);
      const stored = (): Code => i32.load(i32.add(addressCode(startOf(plane)), highest));
      return SCALAR_STORES[wordSize](flat, offset + 4 * word, stored);
    });
    ending.push(when(lanes, stores));
    return;
  }

  // The other lanes' bytes may be another worker's, so they are not even written back.
  const { scratch, library } = compilation;
  const planes = values.map((value) => builder.toPlane(value, true));
  const someLanes = (): Code =>
    planes.map((plane, word) => {
      const distances = inScratch(scratch.table(pattern.distances));
      const to = addressCode([flat, offset + 4 * word]);
      return library.call("storeLanes", to, distances, addressCode(startOf(plane)), i32.const(wordSize), lanes);
    });
  const allLanes = (): Code =>
    builder.remember(planes, () => {
      const outputs = [
        { inputs: planes, write: (chunk) => storeChunk(chunk, address, pattern, size, planes) } as Output,
      ];
      return emitStrip({ nodes: [], outputs }, { locals: builder.locals, scratch, diverges: false });
    });
  ending.push(when(i32.eq(lanes, i32.const(ALL_LANES)), allLanes, someLanes));
}
