// What is known of an access before its addresses are: its immediates, and the region that it reached last.

import { alignUp } from "@ptxkit/backend";
import { type Access, AccessSite, LOCAL_TAG, Space } from "../abi/index.ts";
import { stack } from "../primitives/memory.ts";
import { immediateOf } from "../program/order-sensitivity.ts";
import type { SegmentBuilder } from "./builder.ts";
import { TagOrigin } from "./local-pointers.ts";
import type { Pattern } from "./patterns.ts";
import { inScratch, runField, setRunField } from "./registers.ts";
import { codeOf, constantValue, residueOf, type Scalar, type Value } from "./values.ts";
import { type Code, ValueType } from "./wasm/code.ts";
import { get, i32, set, when } from "./wasm/instructions.ts";

/** The access of the step in hand. */
export interface AccessForm {
  readonly access: Access;
  /** `local` also for a generic address that is taken to be one. Its high word must then be the local tag. */
  readonly space: Space;
  readonly size: number;
  readonly offset: number;
  readonly low: Value;
  readonly high: Value;
  /** Leaves the block to the interpreter, which reports the fault if there is one. */
  readonly failure: Code;
}

/** Shorter strides mostly belong to data that fits the cache. */
const MIN_FETCHED_STRIDE = 0x4000;

export const STRAY_REASON = "the lanes of an access did not lie in one region";

/** Undefined for an access that should not try a fast path. */
export function accessFormOf(builder: SegmentBuilder, access: Access): AccessForm | undefined {
  const { step, compilation } = builder;
  const [named, size, offset] = ["space", "size", "offset"].map((name) => immediateOf(step, name));
  const mayBeLocal = named === Space.generic && fixedLocalMemory(builder)?.byteLength !== 0;
  const origin = mayBeLocal ? compilation.originOfTag(step.sources[1]) : TagOrigin.other;
  if (!builder.maySpeculate || origin === TagOrigin.either) return undefined;

  const [low, high] = step.sources.slice(0, 2).map((word) => builder.read(word));
  const isLocal = origin === TagOrigin.local;
  return {
    access,
    size,
    offset,
    low,
    failure: builder.handOver(STRAY_REASON, true),
    space: isLocal ? Space.local : named,
    high: named === Space.local ? constantValue(LOCAL_TAG) : high,
  };
}

export function isMisaligned(address: Scalar, size: number): Code {
  const isKnownAligned = 2 ** address.zeros >= size && residueOf(address) % size === 0;
  return isKnownAligned ? i32.const(0) : i32.and(codeOf(address), i32.const(size - 1));
}

/** Without a stack that grows, every thread has the same local variables, at a fixed distance from its neighbour's. */
export function fixedLocalMemory({ compilation }: SegmentBuilder): { byteLength: number; stride: number } | undefined {
  const { kernel, primitives } = compilation.program;
  const { windowBytes } = kernel.local;
  const grows = Object.values(stack).some((primitive) => primitives.has(primitive));
  return grows ? undefined : { byteLength: windowBytes, stride: alignUp(windowBytes, 16) };
}

/** An AccessSite record. It is laid out only when the code is, so its extent may grow until then. */
export class Site {
  extent: number;

  constructor(
    private readonly builder: SegmentBuilder,
    private readonly form: AccessForm,
    private readonly pattern: Pattern,
  ) {
    this.extent = form.size;
  }

  field(offset: number): Code {
    return () => runField(this.place() + offset);
  }

  /** Not zero if the region that the site knows is not the one that this tag names. */
  isElsewhere(tag: Code): Code {
    return this.form.space === Space.shared ? i32.const(0) : i32.xor(tag, this.field(AccessSite.tag));
  }

  /** Has the interpreter look the region up, and check the lanes one by one. It gives the flat address, or 0. */
  admit(address: Code, tag: Code, lanes: Code): Code {
    return this.builder.compilation.library.call("admitAccess", () => inScratch(this.place()), address, tag, lanes);
  }

  /**
   * A warp runs a grid-stride loop to its end, so each turn misses the cache at a stride too long for the processor to
   * foresee. Touching several strides at once lets their misses overlap.
   */
  followStride(flat: Code): Code {
    const { compilation, locals } = this.builder;
    const [stride, left] = [locals.take(ValueType.i32), locals.take(ValueType.i32)];
    const fetch = compilation.library.call("fetchAhead", () => inScratch(this.place()), flat, get(stride));
    const countDown = [
      set(left, i32.sub(this.field(AccessSite.fetchedStrides), i32.const(1))),
      when(i32.leS(get(left), i32.const(0)), fetch, this.setField(AccessSite.fetchedStrides, get(left))),
    ];
    return [
      set(stride, i32.sub(flat, this.field(AccessSite.lastFlat))),
      this.setField(AccessSite.lastFlat, flat),
      when(i32.leS(i32.const(MIN_FETCHED_STRIDE), get(stride)), countDown),
    ];
  }

  private setField(offset: number, value: Code): Code {
    return () => setRunField(this.place() + offset, value);
  }

  private place(): number {
    const { scratch, caches } = this.builder.compilation;
    const { space, access, size } = this.form;
    const place = scratch.place(this, () => {
      const { span, distances } = this.pattern;
      const fields = { space, access, alignment: size, span, extent: this.extent, distances: scratch.table(distances) };
      const record = new Array(AccessSite.SIZE / 4).fill(0);
      for (const [name, value] of Object.entries(fields)) record[AccessSite[name as keyof typeof fields] / 4] = value;
      return record;
    });
    caches.add(place + AccessSite.count);
    return place;
  }
}
