// 64-bit addresses as scalars: a low word with a pattern, and a high word that is tested to be the same in all lanes.

import { bits } from "../primitives/bits.ts";
import type { Primitive } from "../primitives/define.ts";
import { integer } from "../primitives/integer.ts";
import type { SegmentBuilder } from "./builder.ts";
import { add, multiply, type Rule, scale, subtract } from "./scalar-rules.ts";
import { type Affine, biased, codeOf, constantOf } from "./values.ts";
import type { Code } from "./wasm/code.ts";
import { highWord, i64, joinWords } from "./wasm/instructions.ts";

/** A value whose lanes lie at the distances of `low.pattern` from `base`. */
interface Wide {
  readonly low: Affine;
  readonly base: Code;
}

function join(builder: SegmentBuilder, low: Affine, high: Affine): Wide | undefined {
  if (!high.pattern.isUniform) return undefined;
  if (high.carry?.low !== low) {
    builder.settle(high);
    if (!builder.assumeNoWrap(low)) return undefined;
  }
  return { low, base: joinWords(codeOf(low.base), codeOf(high.base)) };
}

function extend(builder: SegmentBuilder, word: Affine, signed: boolean): Wide | undefined {
  if (!builder.assumeNoWrap(signed ? biased(word) : word)) return undefined;
  return { low: word, base: (signed ? i64.extendS : i64.extendU)(codeOf(word.base)) };
}

/** The result whose low word is `low`, and which would be `origin` for a lane at distance 0 in every source. */
function combine(low: Affine | undefined, origin: Code, addend: (lane: number) => number): Wide | undefined {
  if (!low) return undefined;
  const { distances } = low.pattern;
  const least = addend(0) - distances[0];
  if (Math.abs(least) >= 2 ** 31 || distances.some((distance, lane) => addend(lane) !== least + distance)) {
    return undefined;
  }
  return { low, base: least === 0 ? origin : i64.add(origin, i64.const(least)) };
}

function distanceOf({ low }: Wide, lane: number): number {
  return low.pattern.distances[lane];
}

function sum(builder: SegmentBuilder, a: Wide | undefined, b: Wide | undefined): Wide | undefined {
  if (!a || !b) return undefined;
  const addend = (lane: number): number => distanceOf(a, lane) + distanceOf(b, lane);
  return combine(add(builder, a.low, b.low), i64.add(a.base, b.base), addend);
}

function difference(builder: SegmentBuilder, a: Wide | undefined, b: Wide | undefined): Wide | undefined {
  if (!a || !b) return undefined;
  const addend = (lane: number): number => distanceOf(a, lane) - distanceOf(b, lane);
  return combine(subtract(builder, a.low, b.low), i64.sub(a.base, b.base), addend);
}

/** `factors` are the two sources as numbers, where they are constants. */
function product(
  builder: SegmentBuilder,
  a: Wide | undefined,
  b: Wide | undefined,
  factors: readonly (number | undefined)[],
): Wide | undefined {
  if (!a || !b) return undefined;
  const low = multiply(builder, a.low, b.low);
  const [left = Number.NaN, right = Number.NaN] = factors;
  const addend = (lane: number): number => {
    if (!a.low.pattern.isUniform) return distanceOf(a, lane) * right;
    return b.low.pattern.isUniform ? 0 : distanceOf(b, lane) * left;
  };
  return combine(low, i64.mul(a.base, b.base), addend);
}

function wideProduct(builder: SegmentBuilder, a: Affine, b: Affine, signed: boolean): Wide | undefined {
  const factors = [constantOf(a), constantOf(b)].map((factor) => (signed || !factor ? factor : factor >>> 0));
  const isLinear = a.pattern.isUniform || b.pattern.isUniform;
  return isLinear ? product(builder, extend(builder, a, signed), extend(builder, b, signed), factors) : undefined;
}

function wideConstantOf(low: Affine, high: Affine): number | undefined {
  const [lowBits, highBits] = [constantOf(low), constantOf(high)];
  return lowBits === undefined || highBits === undefined ? undefined : highBits * 2 ** 32 + (lowBits >>> 0);
}

function wideRule(compute: (...parameters: Parameters<Rule>) => Wide | undefined): Rule {
  return (builder, words, immediates) => {
    const result = compute(builder, words, immediates);
    const high = result && builder.highWordOf(result.low, highWord(result.base));
    return high && [result.low, high];
  };
}

function multiplyAdd(signed: boolean): Rule {
  return wideRule((builder, [a, b, low, high]) =>
    sum(builder, wideProduct(builder, a, b, signed), join(builder, low, high)),
  );
}

function binary(compute: typeof sum): Rule {
  return wideRule((builder, [aLow, aHigh, bLow, bHigh]) =>
    compute(builder, join(builder, aLow, aHigh), join(builder, bLow, bHigh)),
  );
}

const multiply64 = wideRule((builder, [aLow, aHigh, bLow, bHigh]) => {
  const factors = [wideConstantOf(aLow, aHigh), wideConstantOf(bLow, bHigh)];
  return product(builder, join(builder, aLow, aHigh), join(builder, bLow, bHigh), factors);
});

const shiftLeftBy64 = wideRule((builder, [low, high], [amount]) => {
  const a = join(builder, low, high);
  const addend = (lane: number): number => low.pattern.distances[lane] * 2 ** amount;
  return a && combine(scale(builder, low, 1 << amount), i64.shl(a.base, i64.const(amount)), addend);
});

export const WIDE_RULES = new Map<Primitive, Rule>([
  [integer.add64, binary(sum)],
  [integer.subtract64, binary(difference)],
  [integer.multiply64, multiply64],
  [integer.multiplyWideU32, wideRule((builder, [a, b]) => wideProduct(builder, a, b, false))],
  [integer.multiplyWideS32, wideRule((builder, [a, b]) => wideProduct(builder, a, b, true))],
  [integer.multiplyAddWideU32, multiplyAdd(false)],
  [integer.multiplyAddWideS32, multiplyAdd(true)],
  [bits.shiftLeftBy64, shiftLeftBy64],
]);
