// The common forms of the operations among the lanes of a warp. The interpreter runs the others.

import { ALL_LANES, VoteMode, Warp } from "../abi/index.ts";
import { collective } from "../primitives/collective.ts";
import type { Primitive } from "../primitives/define.ts";
import type { SegmentBuilder } from "./builder.ts";
import { addressCode, type Chunk, startOf } from "./chunk.ts";
import { delegateQuery } from "./delegation.ts";
import { LANE_INDICES } from "./patterns.ts";
import type { Query } from "./queries.ts";
import { ANNOUNCE_WARP, LIVE, MASK, SCRATCH, WARP } from "./registers.ts";
import { GATHER_COST, gatherAt, loadChunk } from "./transfers.ts";
import {
  type Affine,
  affine,
  codeOf,
  constantScalar,
  isAffine,
  isUniform,
  type Plane,
  type Results,
  uniform,
  type Value,
} from "./values.ts";
import type { Code } from "./wasm/code.ts";
import { get, i32, i32x4, splatConstant, v128, when } from "./wasm/instructions.ts";

/** Lanes that would have to wait for others are the interpreter's business. */
export function requireMeeting(builder: SegmentBuilder): void {
  if (!builder.diverges) return;
  const members = builder.read(builder.step.sources[0]);
  const absent = i32.xor(LIVE, get(MASK));
  const failure = builder.handOver("lanes of a warp met from different branches");
  if (isUniform(members)) {
    builder.emit(when(i32.and(absent, codeOf(members.base)), failure));
    return;
  }

  const plane = builder.toPlane(members);
  builder.flush();
  const { library } = builder.compilation;
  const complete = (): Code => library.call("completeGroups", addressCode(startOf(plane)), get(MASK));
  const announce = [ANNOUNCE_WARP, i32.store(WARP, Warp.live, LIVE)];
  builder.emit(when(absent, [announce, when(i32.ne(complete, get(MASK)), failure)]));
}

/** Where it is known which lane each one reads, a shuffle is a load with a pattern. */
function shuffleByPattern(builder: SegmentBuilder, offered: Plane, b: Affine, c: Affine): Value[] {
  const { step, compilation } = builder;
  const at = ({ base, pattern }: Affine, lane: number): number => base.constant + pattern.distances[lane];
  const wanted = LANE_INDICES.map((lane) =>
    compilation.options.interpreter.shuffleSource(step.immediates[0], lane, at(b, lane), at(c, lane)),
  );
  const inRange = wanted.reduce((lanes, source, lane) => lanes | (Number(source >= 0) << lane), 0);
  const { base, pattern } = affine(constantScalar(0), (lane) => 4 * (wanted[lane] < 0 ? lane : wanted[lane])) as Affine;
  const produce = (chunk: Chunk): Results => {
    const [start, offset] = startOf(offered);
    return loadChunk(chunk, [start, offset + base.constant], pattern, 4);
  };
  return [...builder.node({ inputs: [], cost: GATHER_COST, produce }), { kind: "bits", bits: constantScalar(inRange) }];
}

function shuffleByGather(builder: SegmentBuilder, offered: Plane, b: Value, c: Value): Value[] {
  const { library, scratch } = builder.compilation;
  const mode = i32.const(builder.step.immediates[0]);
  const produce = (chunk: Chunk): Results => {
    const own = chunk.keep(v128.load(...chunk.within([get(SCRATCH), scratch.table(LANE_INDICES)])));
    const operands = [mode, own, ...[b, c].map((value) => chunk.keep(chunk.word(value)))];
    const wanted = chunk.keep(library.compute("shuffleSources", operands, chunk.locals));
    const inRange = chunk.keep(i32x4.gtS(wanted, splatConstant(-1)));
    const distances = chunk.keep(i32x4.shl(v128.bitselect(wanted, own, inRange), i32.const(2)));
    const { words } = gatherAt(chunk, startOf(offered), distances, 4) as { words: Code[] };
    return { words: [words[0], inRange] };
  };
  return builder.node({ inputs: [b, c], cost: 4 * GATHER_COST, produce }, 2);
}

/** Lanes read from a copy of the source, since the strip that reads it may overwrite the source's home. */
const shuffle: Query = (builder) => {
  const [, a, b, c] = builder.step.sources.map((word) => builder.read(word));
  const offered = builder.copyToPlane(a);
  builder.flush();
  const address = (): Code => addressCode(startOf(offered));
  const zeroAbsent = builder.compilation.library.call("zeroAbsentLanes", address, address, get(MASK));
  builder.emit(when(i32.ne(get(MASK), i32.const(ALL_LANES)), zeroAbsent));

  const isKnown = (value: Value): value is Affine => isAffine(value) && !value.base.local;
  return isKnown(b) && isKnown(c) ? shuffleByPattern(builder, offered, b, c) : shuffleByGather(builder, offered, b, c);
};

/** With one member mask, all the lanes that run are one group. */
const vote: Query = (builder) => {
  const { sources, immediates } = builder.step;
  if (!isUniform(builder.read(sources[0]))) return delegateQuery(builder);
  const { bits, ready } = builder.guardBits({ word: sources[1], negated: false });
  if (!ready) builder.flush();
  const ballot = builder.scalar(i32.and(bits, get(MASK)));
  const [mode] = immediates;
  if (mode === VoteMode.ballot) return [uniform(ballot)];

  const [all, none] = [i32.eq(codeOf(ballot), get(MASK)), i32.eqz(codeOf(ballot))];
  const holds = { [VoteMode.all]: all, [VoteMode.any]: i32.eqz(none), [VoteMode.uniform]: i32.or(all, none) }[mode];
  return [uniform(builder.scalar(i32.sub(i32.const(0), holds as Code)), true)];
};

export const COLLECTIVES = new Map<Primitive, Query>([
  [collective.syncWarp, () => []],
  [collective.shuffle, shuffle],
  [collective.vote, vote],
  [collective.activeMask, (builder) => [uniform(builder.scalar(builder.activeLanes()))]],
]);
