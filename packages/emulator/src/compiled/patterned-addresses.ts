// Addresses that have a pattern take one scalar check for the whole warp, which nearby accesses share.

import { Access, AccessSite, LOCAL_TAG, Space, Warp, WINDOW_START } from "../abi/index.ts";
import type { SegmentBuilder } from "./builder.ts";
import type { Address } from "./chunk.ts";
import type { Pattern } from "./patterns.ts";
import { WARP } from "./registers.ts";
import { type AccessForm, fixedLocalMemory, isMisaligned, Site } from "./sites.ts";
import { type Affine, affine, codeOf, constantScalar, isAffine, isUniform, offsetBy, type Scalar } from "./values.ts";
import { type Code, ValueType } from "./wasm/code.ts";
import { get, i32, set, when } from "./wasm/instructions.ts";

/** Accesses that lie no further than this above another share its check. */
const MAX_SHARED_REACH = 0x1_0000;

/** An access that has been checked. Lanes that do not run may read there too. */
export interface Patterned {
  readonly address: Address;
  readonly pattern: Pattern;
  readonly lanes: Code;
}

interface Check {
  readonly site: Site;
  readonly address: Scalar;
  readonly flat: Code;
}

/** Checks against the region that the access reached last, and asks the interpreter when that fails. */
function check(builder: SegmentBuilder, form: AccessForm, { base, pattern }: Affine, tag: Scalar, lanes: Code): Check {
  const { space, size, failure } = form;
  const site = new Site(builder, form, pattern);
  const flat = builder.locals.take(ValueType.i32);
  const start = space === Space.shared ? i32.const(WINDOW_START) : site.field(AccessSite.start);
  const isOutside = i32.leU(site.field(AccessSite.count), i32.sub(codeOf(base), start));
  const isOdd = i32.or(site.isElsewhere(codeOf(tag)), isMisaligned(base, size));
  const admit = [set(flat, site.admit(codeOf(base), codeOf(tag), lanes)), when(i32.eqz(get(flat)), failure)];
  // An allocation's addresses are flat already.
  const translated = space === Space.global ? codeOf(base) : i32.add(codeOf(base), site.field(AccessSite.toFlat));
  builder.emit(when(i32.or(isOutside, isOdd), admit, set(flat, translated)));
  const mayStream = space !== Space.shared && form.access === Access.read && !pattern.isUniform;
  if (mayStream && builder.compilation.flow.isInLoop(builder.segment)) builder.emit(site.followStride(get(flat)));
  return { site, address: base, flat: get(flat) };
}

function locateInRegion(builder: SegmentBuilder, form: AccessForm, word: Affine, tag: Scalar): Patterned {
  const { guard } = builder.step;
  const { base, pattern } = word;
  const { space, access, size } = form;
  const lanes = builder.activeLanes();
  const objects = [base.local, tag.local, guard && builder.read(guard.word)].map((object) => builder.idOf(object));
  const key = [objects, guard?.negated, base.constant & (size - 1), tag.constant, space, access, size, pattern.key];
  const checks = builder.remember(`checks ${key}`, (): Check[] => []);

  const distanceFrom = ({ address }: Check): number => (base.constant - address.constant) >>> 0;
  const near = checks.find((earlier) => distanceFrom(earlier) <= MAX_SHARED_REACH);
  const shared = near ?? check(builder, form, word, tag, lanes);
  if (!near) checks.push(shared);
  shared.site.extent = Math.max(shared.site.extent, distanceFrom(shared) + size);
  return { address: [shared.flat, distanceFrom(shared)], pattern, lanes };
}

function locateLocal(
  builder: SegmentBuilder,
  { size, failure }: AccessForm,
  { base, pattern }: Affine,
  tag: Scalar,
): Patterned | undefined {
  const memory = fixedLocalMemory(builder);
  const spread = memory && affine(constantScalar(0), (lane) => lane * memory.stride + pattern.distances[lane]);
  if (!spread || memory.byteLength < size + pattern.span) return undefined;

  const lanes = builder.activeLanes();
  const offset = builder.keep(codeOf(offsetBy(base, -WINDOW_START)));
  const isOdd = i32.or(i32.ne(codeOf(tag), i32.const(LOCAL_TAG)), isMisaligned(base, size));
  const isOutside = i32.ltU(i32.const(memory.byteLength - size - pattern.span), get(offset));
  builder.emit(when(i32.or(isOutside, isOdd), [when(lanes, failure), set(offset, i32.const(0))]));
  const flat = builder.keep(i32.add(i32.load(WARP, Warp.localMemory), get(offset)));
  return { address: [get(flat), spread.base.constant], pattern: spread.pattern, lanes };
}

/** Checks an access, if its addresses have a pattern. */
export function locatePatterned(builder: SegmentBuilder, form: AccessForm): Patterned | undefined {
  const { low, high, size, offset, space } = form;
  if (!isAffine(low) || !isUniform(high)) return undefined;
  if (low.pattern.distances.some((distance) => distance % size !== 0)) return undefined;
  const word = { ...low, base: offsetBy(low.base, offset) };
  return space === Space.local
    ? locateLocal(builder, form, word, high.base)
    : locateInRegion(builder, form, word, high.base);
}
