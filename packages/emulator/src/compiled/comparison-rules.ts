// Comparisons of words that scalars stand for. They give a predicate as one bit for each lane.

import { WARP_SIZE } from "../abi/index.ts";
import { bits } from "../primitives/bits.ts";
import type { Primitive } from "../primitives/define.ts";
import { integer } from "../primitives/integer.ts";
import type { SegmentBuilder } from "./builder.ts";
import { inScratch } from "./registers.ts";
import { type Rule, subtract } from "./scalar-rules.ts";
import {
  type Affine,
  biased,
  codeOf,
  constantScalar,
  isUniform,
  laneBitsOf,
  offsetBy,
  type Scalar,
  staysInKnownBits,
  uniform,
  type Value,
  wraps,
} from "./values.ts";
import { type Code, ValueType } from "./wasm/code.ts";
import { get, type Instruction, i32, not, select, when } from "./wasm/instructions.ts";

/** The lanes in which something holds. */
type Test = (builder: SegmentBuilder, words: readonly Affine[]) => Code | undefined;

function either(condition: Code, then: Code, otherwise: Code): Code {
  return when(condition, then, otherwise, ValueType.i32);
}

function allOrNone(condition: Code): Code {
  return i32.sub(i32.const(0), condition);
}

/** Mostly a whole warp lies on one side of the limit. */
function lanesBelow(builder: SegmentBuilder, word: Affine, limit: Scalar): Code {
  const { base, pattern } = word;
  if (!base.local && !limit.local) {
    const isBelow = (distance: number): boolean => (base.constant + distance) >>> 0 < limit.constant >>> 0;
    return i32.const(
      pattern.distances.reduce((lanes, distance, lane) => lanes | (Number(isBelow(distance)) << lane), 0),
    );
  }

  const { library, scratch } = builder.compilation;
  const [first, end] = [get(builder.keep(codeOf(base))), get(builder.keep(codeOf(limit)))];
  const oneByOne = (): Code => library.call("lanesBelow", first, inScratch(scratch.table(pattern.distances)), end);
  const room = i32.sub(end, first);
  const some = pattern.hasStride(1) ? i32.shrU(i32.const(-1), i32.sub(i32.const(WARP_SIZE), room)) : oneByOne;
  const someOrAll = either(i32.ltU(i32.const(pattern.span), room), i32.const(-1), some);
  const unwrapped = either(i32.ltU(first, end), someOrAll, i32.const(0));
  return staysInKnownBits(word) ? unwrapped : either(wraps(word), oneByOne, unwrapped);
}

const lessUnsigned: Test = (builder, [a, b]) => {
  if (a.pattern.isUniform && b.pattern.isUniform) return allOrNone(i32.ltU(codeOf(a.base), codeOf(b.base)));
  if (b.pattern.isUniform) return lanesBelow(builder, a, b.base);
  if (!a.pattern.isUniform) return undefined;
  const isGreatest = i32.eq(codeOf(a.base), i32.const(-1));
  return select(i32.const(0), not(lanesBelow(builder, b, offsetBy(a.base, 1))), isGreatest);
};

const lessSigned: Test = (builder, [a, b]) => {
  if (a.pattern.isUniform && b.pattern.isUniform) return allOrNone(i32.ltS(codeOf(a.base), codeOf(b.base)));
  return lessUnsigned(builder, [biased(a), biased(b)]);
};

const equal: Test = (builder, [a, b]) => {
  if (a.pattern.key === b.pattern.key) return allOrNone(i32.eq(codeOf(a.base), codeOf(b.base)));
  const difference = subtract(builder, a, b);
  return difference && lanesBelow(builder, difference, constantScalar(1));
};

function negated(test: Test): Test {
  return (builder, words) => {
    const lanes = test(builder, words);
    return lanes && not(lanes);
  };
}

/** `a <= b` is `!(b < a)`. */
function orEqual(less: Test): Test {
  return negated((builder, words) =>
    less(builder, [...words.slice(words.length / 2), ...words.slice(0, words.length / 2)]),
  );
}

/** The high words decide, unless they are equal. */
function wide(high: Test, low: Test): Test {
  return (builder, [aLow, aHigh, bLow, bHigh]) => {
    if (!aHigh.pattern.isUniform || !bHigh.pattern.isUniform) return undefined;
    const byLow = low(builder, [aLow, bLow]);
    const byHigh = high(builder, [aHigh, bHigh]);
    return byLow && byHigh && select(byLow, byHigh, i32.eq(codeOf(aHigh.base), codeOf(bHigh.base)));
  };
}

function predicate(lanes: Scalar, isSameForAll: boolean): Value {
  return isSameForAll ? uniform(lanes, true) : { kind: "bits", bits: lanes };
}

function comparison(test: Test): Rule {
  return (builder, words) => {
    const lanes = test(builder, words);
    return lanes === undefined ? undefined : predicate(builder.scalar(lanes), words.every(isUniform));
  };
}

export const COMPARISON_RULES = new Map<Primitive, Rule>([
  [integer.equal32, comparison(equal)],
  [integer.notEqual32, comparison(negated(equal))],
  [integer.lessU32, comparison(lessUnsigned)],
  [integer.lessS32, comparison(lessSigned)],
  [integer.lessOrEqualU32, comparison(orEqual(lessUnsigned))],
  [integer.lessOrEqualS32, comparison(orEqual(lessSigned))],
  [integer.equal64, comparison(wide(equal, equal))],
  [integer.notEqual64, comparison(negated(wide(equal, equal)))],
  [integer.lessU64, comparison(wide(lessUnsigned, lessUnsigned))],
  [integer.lessS64, comparison(wide(lessSigned, lessUnsigned))],
  [integer.lessOrEqualU64, comparison(orEqual(wide(lessUnsigned, lessUnsigned)))],
  [integer.lessOrEqualS64, comparison(orEqual(wide(lessSigned, lessUnsigned)))],
]);

const LOGIC = new Map<Primitive, Instruction>([
  [bits.and32, i32.and],
  [bits.or32, i32.or],
  [bits.xor32, i32.xor],
  [bits.choose, (a, b, condition) => i32.or(i32.and(a, condition), i32.and(b, not(condition)))],
]);

/** Logic on predicates whose lanes are bits of a scalar. */
export function combinePredicates(
  builder: SegmentBuilder,
  primitive: Primitive,
  sources: readonly Value[],
): Value | undefined {
  const instruction = LOGIC.get(primitive);
  const lanes = sources.flatMap((source) => laneBitsOf(source) ?? []);
  if (!instruction || lanes.length < sources.length || lanes.every(({ local }) => !local)) return undefined;
  return predicate(builder.scalar(instruction(...lanes.map(codeOf))), sources.every(isUniform));
}
