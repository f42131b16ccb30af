// Special registers, and the operations among the lanes of a warp.

import { coordinatesOf } from "@ptxkit/backend";
import type { Dim3 } from "@ptxkit/parser";
import { CompiledWarp, PLANE_BYTES, WARP_SIZE, Warp } from "../abi/index.ts";
import { collective } from "../primitives/collective.ts";
import { control } from "../primitives/control.ts";
import type { Primitive } from "../primitives/define.ts";
import { memory } from "../primitives/memory.ts";
import { special } from "../primitives/special.ts";
import { load } from "./accesses.ts";
import type { SegmentBuilder } from "./builder.ts";
import { delegateQuery } from "./delegation.ts";
import { Pattern } from "./patterns.ts";
import { BLOCK, frameField, LIVE, MASK, WARP } from "./registers.ts";
import {
  type Affine,
  affine,
  codeOf,
  constantScalar,
  constantValue,
  isUniform,
  trailingZeros,
  uniform,
  type Value,
} from "./values.ts";
import { get, i32, when } from "./wasm/instructions.ts";

type Query = (builder: SegmentBuilder) => readonly Value[];

/** For each warp, its least %tid along an axis and how its lanes lie above that. */
function threadIndexPatterns(block: Dim3, axis: number): { least: number; pattern: Pattern }[] {
  const name = (["x", "y", "z"] as const)[axis];
  const warpCount = Math.ceil((block.x * block.y * block.z) / WARP_SIZE);
  const split = (warp: number) => Pattern.of((lane) => coordinatesOf(warp * WARP_SIZE + lane, block)[name]);
  return Array.from({ length: warpCount }, (_, warp) => split(warp) ?? { least: 0, pattern: Pattern.UNIFORM });
}

const threadIndex: Query = (builder) => {
  const [axis] = builder.step.immediates;
  const warps = threadIndexPatterns(builder.compilation.options.block, axis);
  const [{ pattern }] = warps;
  if (warps.some((warp) => warp.pattern.key !== pattern.key)) {
    return [{ kind: "plane", area: "threadIndices", offset: axis * PLANE_BYTES }];
  }
  const zeros = trailingZeros(warps.reduce((bits, { least }) => bits | least, 0));
  const base = builder.remember(`thread index ${axis}`, () =>
    builder.scalar(frameField(CompiledWarp.leastIndices + 4 * axis), zeros),
  );
  return [{ kind: "affine", base, pattern }];
};

/** Lanes that would have to wait for others are the interpreter's business. */
export function requireMeeting(builder: SegmentBuilder): void {
  if (!builder.diverges) return;
  const members = builder.read(builder.step.sources[0]);
  const absent = i32.xor(LIVE, get(MASK));
  const awaited = isUniform(members) ? i32.and(absent, codeOf(members.base)) : absent;
  builder.emit(when(awaited, builder.handOver("lanes of a warp met from different branches")));
}

const meet: Query = (builder) => {
  requireMeeting(builder);
  return builder.step.primitive === collective.syncWarp ? [] : delegateQuery(builder);
};

const QUERIES = new Map<Primitive, Query>([
  [special.threadIndex, threadIndex],
  [special.laneIndex, () => [affine(constantScalar(0), (lane) => lane) as Affine]],
  [special.warpIndex, (builder) => [uniform(builder.scalar(i32.load(WARP, Warp.index)))]],
  [special.blockField, (builder) => [uniform(builder.scalar(i32.load(BLOCK, builder.step.immediates[0])))]],
  [collective.activeMask, (builder) => [uniform(builder.scalar(builder.activeLanes()))]],
  [control.unset, ({ step }) => step.destinations.map(() => constantValue(step.immediates[0]))],
  [control.skip, () => []],
  [memory.fence, () => []],
  [memory.loadMemory, load],
]);

/** The results of a step that is not pure, but has no side effect. */
export function query(builder: SegmentBuilder): readonly Value[] {
  const { primitive } = builder.step;
  return (QUERIES.get(primitive) ?? (primitive.shape === "collective" ? meet : delegateQuery))(builder);
}
