// Steps that are not pure, but change nothing besides their destinations.

import { coordinatesOf, volume } from "@ptxkit/backend";
import type { Dim3 } from "@ptxkit/parser";
import { CompiledWarp, PLANE_BYTES, Space, TagMemo, WARP_SIZE, Warp } from "../abi/index.ts";
import { control } from "../primitives/control.ts";
import type { Primitive } from "../primitives/define.ts";
import { memory, pointers } from "../primitives/memory.ts";
import { special } from "../primitives/special.ts";
import { load } from "./accesses.ts";
import type { SegmentBuilder } from "./builder.ts";
import { COLLECTIVES, requireMeeting } from "./collectives.ts";
import { delegateQuery } from "./delegation.ts";
import { Pattern } from "./patterns.ts";
import { BLOCK, frameField, inScratch, runField, WARP } from "./registers.ts";
import { STRAY_REASON } from "./sites.ts";
import {
  type Affine,
  affine,
  codeOf,
  constantScalar,
  constantValue,
  isAffine,
  trailingZeros,
  uniform,
  type Value,
} from "./values.ts";
import type { Code } from "./wasm/code.ts";
import { i32, when } from "./wasm/instructions.ts";

export type Query = (builder: SegmentBuilder) => readonly Value[];

/** How %tid along an axis lies in all warps alike, and the low bits that are zero in each warp's least. */
function threadIndexShape(block: Dim3, axis: number): { pattern: Pattern; zeros: number } | undefined {
  const name = (["x", "y", "z"] as const)[axis];
  const indexOf = (thread: number): number => coordinatesOf(thread, block)[name];
  const { pattern } = Pattern.of(indexOf) as { pattern: Pattern };
  let leastBits = 0;
  // The lanes that a short last warp lacks may be taken to follow the pattern.
  for (let thread = 0; thread < volume(block); thread++) {
    const lane = thread % WARP_SIZE;
    const least = indexOf(thread - lane);
    if (indexOf(thread) !== least + pattern.distances[lane]) return undefined;
    leastBits |= least;
  }
  return { pattern, zeros: trailingZeros(leastBits) };
}

const threadIndex: Query = (builder) => {
  const [axis] = builder.step.immediates;
  const shape = threadIndexShape(builder.compilation.options.block, axis);
  if (!shape) return [{ kind: "plane", area: "threadIndices", offset: axis * PLANE_BYTES }];
  const base = builder.remember(`thread index ${axis}`, () =>
    builder.scalar(frameField(CompiledWarp.firstIndices + 4 * axis), shape.zeros),
  );
  return [{ kind: "affine", base, pattern: shape.pattern }];
};

/** A 32-bit address gets the tag of one lane's, if all the lanes that run point into that region. */
const widenAddress: Query = (builder) => {
  const { step, compilation } = builder;
  const address = builder.read(step.sources[0]);
  if (!isAffine(address) || !builder.maySpeculate) return delegateQuery(builder);
  const { base, pattern } = address;
  const [space] = step.immediates;
  const lanes = builder.activeLanes();
  const { library, scratch } = compilation;
  const memo = (): number => scratch.place(step, () => new Array(TagMemo.SIZE / 4).fill(0));
  const field = (offset: number): Code => runField(memo() + offset);
  const failure = builder.handOver(STRAY_REASON, true);

  builder.emit(() => {
    compilation.caches.add(memo() + TagMemo.byteLength);
    const offset = i32.sub(codeOf(base), field(TagMemo.start));
    const isOutside = (distance: number): Code =>
      i32.leU(field(TagMemo.byteLength), i32.add(offset, i32.const(distance)));
    const distances = inScratch(scratch.table(pattern.distances));
    const found = library.call("findTag", inScratch(memo()), codeOf(base), distances, i32.const(space), lanes);
    return when(i32.or(isOutside(0), isOutside(pattern.span)), when(i32.eqz(found), failure));
  });
  const low = space === Space.generic ? builder.scalar(() => i32.sub(codeOf(base), field(TagMemo.window))) : base;
  return [{ kind: "affine", base: low, pattern }, uniform(builder.scalar(() => field(TagMemo.tag)))];
};

const QUERIES = new Map<Primitive, Query>([
  [special.threadIndex, threadIndex],
  [special.laneIndex, () => [affine(constantScalar(0), (lane) => lane) as Affine]],
  [special.warpIndex, (builder) => [uniform(builder.scalar(i32.load(WARP, Warp.index)))]],
  [special.blockField, (builder) => [uniform(builder.scalar(i32.load(BLOCK, builder.step.immediates[0])))]],
  [pointers.widenAddress, widenAddress],
  ...COLLECTIVES,
  [control.unset, ({ step }) => step.destinations.map(() => constantValue(step.immediates[0]))],
  [control.skip, () => []],
  [memory.fence, () => []],
  [memory.loadMemory, load],
]);

/** The results of a step that is not pure, but has no side effect. */
export function query(builder: SegmentBuilder): readonly Value[] {
  const { primitive } = builder.step;
  if (primitive.shape === "collective") requireMeeting(builder);
  return (QUERIES.get(primitive) ?? delegateQuery)(builder);
}
