// Addresses without a pattern are checked in the strip, four at a time. Those that fail are made harmless, so the strip
// can run to its end before the block is handed over.

import { AccessSite, LOCAL_TAG, Space, WARP_SIZE, Warp, WINDOW_START } from "../abi/index.ts";
import { bits } from "../primitives/bits.ts";
import { integer } from "../primitives/integer.ts";
import { compute } from "./arithmetic.ts";
import type { SegmentBuilder } from "./builder.ts";
import { addressCode, type Chunk, startOf } from "./chunk.ts";
import { LANE_INDICES, Pattern } from "./patterns.ts";
import { SCRATCH, WARP } from "./registers.ts";
import { type AccessForm, fixedLocalMemory, isMisaligned, Site } from "./sites.ts";
import {
  type Affine,
  codeOf,
  constantOf,
  constantValue,
  isUniform,
  offsetBy,
  type Results,
  trailingZeros,
  type Value,
} from "./values.ts";
import type { Code } from "./wasm/code.ts";
import { drop, get, i32, i32x4, select, splatConstant, v128, when } from "./wasm/instructions.ts";

/** Every lane may access `flat` plus its distance. */
export interface Scattered {
  readonly flat: Code;
  readonly distances: Value;
}

/** A pointer that is the same in all lanes, plus `index` times `factor`, wherever the index is below 2^31. */
interface Element {
  readonly array: readonly [low: Affine, high: Affine];
  readonly index: Value;
  readonly factor: number;
}

/** The lanes whose key is below `count` lie at `flat` plus their key times `factor`. */
interface Plan {
  readonly flat: Code;
  readonly count: Code;
  readonly factor: number;
  readonly inputs: readonly Value[];
  readonly keys: (chunk: Chunk) => Code;
  /** Not zero in the lanes that fail whatever their key. */
  readonly objections?: (chunk: Chunk, keys: Code) => Code;
  /** What each lane adds on top. */
  readonly laneStride?: number;
}

/** An index that is this far from its least value, or less, is the same whether it is signed or not. */
const MAX_INDEX = 2 ** 30;
const NULL_POINTER = [constantValue(0), constantValue(0)] as const;

function scaled(element: Element | undefined, factor: number | undefined): Element | undefined {
  if (element?.array !== NULL_POINTER || !factor || factor < 0 || element.factor * factor >= 2 ** 31) return undefined;
  return { ...element, factor: element.factor * factor };
}

/** Sees through the arithmetic that made a pointer, which then need not be done. */
function elementOf(builder: SegmentBuilder, low: Value, high: Value): Element | undefined {
  const plain = (index: Value): Element => ({ array: NULL_POINTER, index, factor: 1 });
  if (constantOf(high) === 0) return plain(low);
  if (high.kind !== "computed" || !high.node.origin) return undefined;
  const { primitive, immediates } = high.node.origin;
  const [a, b, c, d] = high.node.inputs;
  if (primitive === bits.shiftRightByS32) return immediates[0] === 31 && a === low ? plain(low) : undefined;
  if (low.kind !== "computed" || low.node !== high.node || low.index >= high.index) return undefined;

  const within = (element: Element | undefined, pointer: readonly Value[]): Element | undefined => {
    if (!element || !pointer.every(isUniform)) return undefined;
    const array = compute(builder, integer.add64, [...pointer, ...element.array]) as [Affine, Affine];
    return { ...element, array };
  };
  switch (primitive) {
    case integer.multiplyWideS32:
    case integer.multiplyWideU32:
      return scaled(plain(a), constantOf(b));
    case integer.multiplyAddWideS32:
    case integer.multiplyAddWideU32:
      return within(scaled(plain(a), constantOf(b)), [c, d]);
    case bits.shiftLeftBy64:
      return scaled(elementOf(builder, a, b), 2 ** immediates[0]);
    case integer.add64:
      return isUniform(a) ? within(elementOf(builder, c, d), [a, b]) : within(elementOf(builder, a, b), [c, d]);
    default:
      return undefined;
  }
}

/** A site that knows the region which `tag` names. */
function siteFor(builder: SegmentBuilder, form: AccessForm, tag: Code): Site {
  const site = new Site(builder, form, Pattern.UNIFORM);
  const isUnknown = i32.or(i32.eqz(site.field(AccessSite.count)), site.isElsewhere(tag));
  builder.emit(when(isUnknown, drop(site.admit(i32.const(0), tag, i32.const(0)))));
  return site;
}

function planElements(builder: SegmentBuilder, form: AccessForm, { array, index, factor }: Element): Plan {
  const site = siteFor(builder, form, codeOf(array[1].base));
  // `a[i - 1]` comes as `a[i]` with an offset, and then element 0 lies outside.
  const shift = Math.min(0, Math.floor(form.offset / factor));
  const first = offsetBy(array[0].base, form.offset - shift * factor);
  const skipped = get(builder.keep(i32.sub(codeOf(first), site.field(AccessSite.start))));
  const isInside = i32.and(i32.ltU(skipped, site.field(AccessSite.count)), i32.eqz(isMisaligned(first, form.size)));
  const isUsable = get(builder.keep(isInside));
  const last = get(
    builder.keep(i32.divU(i32.sub(i32.sub(site.field(AccessSite.count), skipped), i32.const(1)), i32.const(factor))),
  );
  const count = select(i32.add(last, i32.const(1)), i32.const(MAX_INDEX), i32.ltU(last, i32.const(MAX_INDEX)));
  return {
    flat: select(i32.add(codeOf(first), site.field(AccessSite.toFlat)), i32.const(0), isUsable),
    count: select(count, i32.const(0), isUsable),
    factor,
    inputs: [index],
    keys: (chunk) => (shift === 0 ? chunk.word(index) : i32x4.add(chunk.word(index), splatConstant(shift))),
  };
}

/** A plan whose keys are offsets from `start`. With `tag`, each lane must be seen to have it. */
function planOffsets({ low, high, offset, size }: AccessForm, start: Code, tag?: Code): Omit<Plan, "flat" | "count"> {
  const objections = (chunk: Chunk, keys: Code): Code => {
    const misalignments = v128.and(keys, splatConstant(size - 1));
    return tag ? v128.or(misalignments, v128.xor(chunk.word(high), i32x4.splat(tag))) : misalignments;
  };
  const keys = (chunk: Chunk): Code => i32x4.add(chunk.word(low), i32x4.splat(i32.sub(i32.const(offset), start)));
  return { factor: 1, inputs: [low, high], keys, objections };
}

function planLocal(builder: SegmentBuilder, form: AccessForm): Plan | undefined {
  const memory = fixedLocalMemory(builder);
  if (!memory || memory.byteLength < form.size) return undefined;
  const needsTag = constantOf(form.high) !== LOCAL_TAG;
  return {
    ...planOffsets(form, i32.const(WINDOW_START), needsTag ? i32.const(LOCAL_TAG) : undefined),
    flat: i32.load(WARP, Warp.localMemory),
    count: i32.const(memory.byteLength - form.size + 1),
    laneStride: memory.stride,
  };
}

/** All the lanes should have the tag of the first. */
function planPointers(builder: SegmentBuilder, form: AccessForm): Plan {
  const { high } = form;
  let tag: Code;
  if (isUniform(high)) {
    tag = codeOf(high.base);
  } else {
    const plane = builder.toPlane(high);
    const lanes = builder.activeLanes();
    if (plane !== high) builder.flush();
    const first = i32.shl(i32.and(i32.ctz(lanes), i32.const(WARP_SIZE - 1)), i32.const(2));
    tag = get(builder.keep(() => i32.load(i32.add(addressCode(startOf(plane)), first))));
  }

  const site = siteFor(builder, form, tag);
  const start = get(builder.keep(site.field(AccessSite.start)));
  const flat = i32.add(start, site.field(AccessSite.toFlat));
  return { ...planOffsets(form, start, isUniform(high) ? undefined : tag), flat, count: site.field(AccessSite.count) };
}

function planOf(builder: SegmentBuilder, form: AccessForm): Plan | undefined {
  if (form.space === Space.local) return planLocal(builder, form);
  const element = form.space === Space.shared ? undefined : elementOf(builder, form.low, form.high);
  if (!element || element.factor % form.size !== 0 || form.offset < -MAX_INDEX) return planPointers(builder, form);
  return planElements(builder, form, element);
}

/** Checks an access in the strip in hand. */
export function locateScattered(builder: SegmentBuilder, form: AccessForm): Scattered | undefined {
  const plan = planOf(builder, form);
  if (!plan) return undefined;
  const { guard } = builder.step;
  const { factor, laneStride } = plan;
  const [flat, count] = [plan.flat, plan.count].map((code) => get(builder.keep(code)));
  const condition = guard && builder.read(guard.word);

  const produce = (chunk: Chunk): Results => {
    const keys = chunk.keep(plan.keys(chunk));
    // With no room at all, every key must fail, and the least is still safe to read.
    const isBeyond = chunk.keep(i32x4.eq(i32x4.minU(keys, i32x4.splat(count)), i32x4.splat(count)));
    let wrong = v128.and(
      plan.objections ? v128.or(isBeyond, plan.objections(chunk, keys)) : isBeyond,
      chunk.activeLanes,
    );
    if (condition) wrong = (guard.negated ? v128.andNot : v128.and)(wrong, chunk.word(condition));

    let distances = v128.andNot(keys, isBeyond);
    const isPowerOfTwo = (factor & (factor - 1)) === 0;
    if (factor > 1)
      distances = isPowerOfTwo
        ? i32x4.shl(distances, i32.const(trailingZeros(factor)))
        : i32x4.mul(distances, splatConstant(factor));
    if (laneStride) {
      const rows = builder.compilation.scratch.table(LANE_INDICES.map((lane) => lane * laneStride));
      distances = i32x4.add(distances, v128.load(...chunk.within([get(SCRATCH), rows])));
    }
    return { words: [chunk.keep(distances), chunk.keep(wrong)] };
  };
  const inputs = condition ? [...plan.inputs, condition] : plan.inputs;
  const [distances, wrong] = builder.node({ inputs, cost: 6, produce }, 2);
  builder.watch(wrong, form.failure);
  return { flat, distances };
}
