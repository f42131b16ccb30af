// The common forms of the operations among the lanes of a warp. The interpreter runs the others.

import { VoteMode, WARP_SIZE, Warp } from "../abi/index.ts";
import { collective } from "../primitives/collective.ts";
import type { Primitive } from "../primitives/define.ts";
import type { SegmentBuilder } from "./builder.ts";
import { addressCode, type Chunk, startOf } from "./chunk.ts";
import { delegateQuery } from "./delegation.ts";
import type { Query } from "./queries.ts";
import { ANNOUNCE_WARP, LIVE, MASK, SCRATCH, WARP } from "./registers.ts";
import { loadChunk } from "./transfers.ts";
import { type Affine, affine, codeOf, constantScalar, isAffine, isUniform, type Results, uniform } from "./values.ts";
import type { Code } from "./wasm/code.ts";
import { get, i32, i32x4, v128, when } from "./wasm/instructions.ts";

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

/** Where it is known which lane each one reads, a shuffle is a load from the plane of its source. */
const shuffle: Query = (builder) => {
  const { step, compilation } = builder;
  const [, a, b, c] = step.sources.map((word) => builder.read(word));
  if (!isAffine(b) || !isAffine(c) || b.base.local || c.base.local) return delegateQuery(builder);

  const at = ({ base, pattern }: Affine, lane: number): number => base.constant + pattern.distances[lane];
  const wanted = Array.from({ length: WARP_SIZE }, (_, lane) =>
    compilation.options.interpreter.shuffleSource(step.immediates[0], lane, at(b, lane), at(c, lane)),
  );
  const sources = wanted.map((source, lane) => (source < 0 ? lane : source));
  const inRange = wanted.reduce((lanes, source, lane) => lanes | (Number(source >= 0) << lane), 0);
  const { base, pattern } = affine(constantScalar(0), (lane) => 4 * sources[lane]) as Affine;
  const plane = builder.toPlane(a, true);
  builder.flush();

  const produce = (chunk: Chunk): Results => {
    const [start, offset] = startOf(plane);
    const { words } = loadChunk(chunk, [start, offset + base.constant], pattern, 4) as { words: Code[] };
    const bits = v128.load(
      ...chunk.within([get(SCRATCH), compilation.scratch.table(sources.map((lane) => 1 << lane))]),
    );
    // A lane that is not there gives zero.
    const isAbsent = i32x4.eq(v128.and(i32x4.splat(get(MASK)), bits), v128.const([0, 0, 0, 0]));
    return { words: [chunk.keep(v128.andNot(words[0], isAbsent))] };
  };
  return [...builder.node({ inputs: [], cost: 6, produce }), { kind: "bits", bits: constantScalar(inRange) }];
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
