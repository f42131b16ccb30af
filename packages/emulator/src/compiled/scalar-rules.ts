// Integer operations on words that a scalar stands for. A rule gives undefined where its result has no pattern.

import { bits } from "../primitives/bits.ts";
import type { Primitive } from "../primitives/define.ts";
import { integer } from "../primitives/integer.ts";
import type { SegmentBuilder } from "./builder.ts";
import {
  type Affine,
  affine,
  biased,
  codeOf,
  constantOf,
  constantScalar,
  constantValue,
  offsetBy,
  residueOf,
  type Scalar,
  staysInKnownBits,
  trailingZeros,
  uniform,
  type Value,
} from "./values.ts";
import type { Code } from "./wasm/code.ts";
import { get, type Instruction, i32, select } from "./wasm/instructions.ts";

export type Rule = (
  builder: SegmentBuilder,
  words: readonly Affine[],
  immediates: readonly number[],
) => readonly (Value | undefined)[] | Value | undefined;

function addScalars(builder: SegmentBuilder, a: Scalar, b: Scalar): Scalar {
  if (!a.local) return offsetBy(b, a.constant);
  if (!b.local) return offsetBy(a, b.constant);
  const sum = builder.scalar(i32.add(get(a.local), get(b.local)), Math.min(a.zeros, b.zeros));
  return offsetBy(sum, a.constant + b.constant);
}

function scaleScalar(builder: SegmentBuilder, { local, constant, zeros }: Scalar, factor: number): Scalar {
  const product = Math.imul(constant, factor);
  if (!local) return constantScalar(product);
  // Addresses that differ by a constant then share their local, and one check.
  const scaled = builder.remember(`${builder.idOf(local)} times ${factor}`, () =>
    builder.scalar(i32.mul(get(local), i32.const(factor)), zeros + trailingZeros(factor)),
  );
  return offsetBy(scaled, product);
}

export function add(builder: SegmentBuilder, a: Affine | undefined, b: Affine | undefined): Affine | undefined {
  if (!a || !b) return undefined;
  const base = addScalars(builder, a.base, b.base);
  if (a.pattern.isUniform || b.pattern.isUniform) {
    return { kind: "affine", base, pattern: a.pattern.isUniform ? b.pattern : a.pattern };
  }
  return affine(base, (lane) => a.pattern.distances[lane] + b.pattern.distances[lane]);
}

export function scale(builder: SegmentBuilder, { base, pattern }: Affine, factor: number): Affine | undefined {
  const scaled = scaleScalar(builder, base, factor | 0);
  return pattern.isUniform ? uniform(scaled) : affine(scaled, (lane) => pattern.distances[lane] * (factor | 0));
}

export function subtract(builder: SegmentBuilder, a: Affine, b: Affine): Affine | undefined {
  return add(builder, a, scale(builder, b, -1));
}

function alignmentOf(scalar: Scalar): number {
  return Math.min(scalar.zeros, trailingZeros(scalar.constant));
}

export function multiply(builder: SegmentBuilder, a: Affine, b: Affine): Affine | undefined {
  const [left, right] = [constantOf(a), constantOf(b)];
  if (left !== undefined) return scale(builder, b, left);
  if (right !== undefined) return scale(builder, a, right);
  if (a.pattern.isUniform && b.pattern.isUniform) {
    return uniform(builder.scalar(i32.mul(codeOf(a.base), codeOf(b.base)), alignmentOf(a.base) + alignmentOf(b.base)));
  }
  // A row's number times a pitch: with the pitch known, the lanes would keep a pattern.
  const pitch = [a, b].find(({ pattern }) => pattern.isUniform);
  const word = builder.step.sources.find((source) => builder.peek(source) === pitch);
  if (word) builder.compilation.wished.add(word);
  return undefined;
}

/** The bits of the base above the lowest `count`, which are known. */
function upperBits({ base }: Affine, count: number): Code {
  return codeOf(offsetBy(base, -residueOf({ ...base, zeros: count })));
}

/** Where all lanes agree above the known bits, those are worked out when compiling and the rest as one scalar. */
function bitwise(instruction: Instruction, fold: (a: number, b: number) => number): Rule {
  return (builder, [a, b]) => {
    const zeros = Math.min(a.base.zeros, b.base.zeros);
    const [left, right] = [a, b].map((word) => ({ ...word, base: { ...word.base, zeros } }));
    if (!staysInKnownBits(left) || !staysInKnownBits(right)) return undefined;
    const lowBits = ({ base, pattern }: Affine, lane: number): number => residueOf(base) + pattern.distances[lane];
    const low = (lane: number): number => fold(lowBits(left, lane), lowBits(right, lane));

    const mask = instruction === i32.and ? (constantOf(a) ?? constantOf(b)) : undefined;
    if (zeros === 32 || (mask !== undefined && mask >>> 0 < 2 ** zeros)) return affine(constantScalar(0), low);
    const upper = instruction(upperBits(a, zeros), upperBits(b, zeros));
    if (mask === undefined || trailingZeros(mask) < zeros) return affine(builder.scalar(upper, zeros), low);
    return uniform(builder.scalar(upper, trailingZeros(mask)));
  };
}

function shiftRight(
  builder: SegmentBuilder,
  a: Affine | undefined,
  amount: number,
  signed: boolean,
): Affine | undefined {
  if (!a || !staysInKnownBits(a)) return undefined;
  const { base, pattern } = a;
  const low = (lane: number): number => {
    const value = residueOf(base) + pattern.distances[lane];
    return signed ? value >> amount : value >>> amount;
  };
  if (!base.local) return affine(constantScalar(0), low);
  const upper = (signed ? i32.shrS : i32.shrU)(upperBits(a, base.zeros), i32.const(amount));
  return affine(builder.scalar(upper, Math.max(0, base.zeros - amount)), low);
}

function shiftLeft(builder: SegmentBuilder, a: Affine, amount: number): Affine | undefined {
  return scale(builder, a, 1 << amount);
}

/** A division by a constant, of lanes that are all constants or by a power of two. */
function divide(builder: SegmentBuilder, a: Affine, b: Affine, signed: boolean): Affine | undefined {
  const divisor = constantOf(b);
  if (divisor === undefined || divisor <= 0) return undefined;
  if (!signed && (divisor & (divisor - 1)) === 0) return shiftRight(builder, a, trailingZeros(divisor), false);
  const { local, constant } = a.base;
  if (local || constant < 0 || constant + a.pattern.span >= 2 ** 31) return undefined;
  return affine(constantScalar(0), (lane) => Math.floor((constant + a.pattern.distances[lane]) / divisor));
}

function remainder(signed: boolean): Rule {
  return (builder, [a, b]) => {
    const quotient = divide(builder, a, b, signed);
    return add(builder, a, quotient && scale(builder, quotient, -b.base.constant));
  };
}

/** An operation that has a rule only where every source is uniform. */
function ofUniforms(compute: (sources: Code[], immediates: readonly number[]) => Code): Rule {
  return (builder, words, immediates) => {
    if (!words.every(({ pattern }) => pattern.isUniform)) return undefined;
    const sources = words.map(({ base }) => codeOf(base));
    return uniform(builder.scalar(compute(sources, immediates)));
  };
}

function extremum(comesFirst: Instruction, takesFirst: boolean): Rule {
  return ofUniforms(([a, b]) => (takesFirst ? select(a, b, comesFirst(a, b)) : select(b, a, comesFirst(a, b))));
}

function variableShift(instruction: Instruction): Rule {
  return ofUniforms(([a, amount]) => select(instruction(a, amount), i32.const(0), i32.ltU(amount, i32.const(32))));
}

/** Copying the sign makes the high word of an index. */
function shiftRightSigned(builder: SegmentBuilder, a: Affine | undefined, amount: number): Affine | undefined {
  const exact = shiftRight(builder, a, amount, true);
  if (exact || !a || amount !== 31 || !builder.assumeNoWrap(biased(a))) return exact;
  return builder.highWordOf(a, i32.shrS(codeOf(a.base), i32.const(31)));
}

export function choose(builder: SegmentBuilder, [a, b, condition]: readonly Affine[]): Affine | undefined {
  if (!condition.pattern.isUniform || a.pattern.key !== b.pattern.key) return undefined;
  const zeros = Math.min(alignmentOf(a.base), alignmentOf(b.base));
  const base = builder.scalar(select(codeOf(a.base), codeOf(b.base), codeOf(condition.base)), zeros);
  return { kind: "affine", base, pattern: a.pattern, isPredicate: a.isPredicate && b.isPredicate };
}

export const SCALAR_RULES = new Map<Primitive, Rule>([
  [integer.add32, (builder, [a, b]) => add(builder, a, b)],
  [integer.subtract32, (builder, [a, b]) => subtract(builder, a, b)],
  [integer.multiply32, (builder, [a, b]) => multiply(builder, a, b)],
  [integer.multiplyAdd32, (builder, [a, b, c]) => add(builder, multiply(builder, a, b), c)],
  [integer.divideU32, (builder, [a, b]) => divide(builder, a, b, false)],
  [integer.divideS32, (builder, [a, b]) => divide(builder, a, b, true)],
  [integer.remainderU32, remainder(false)],
  [integer.remainderS32, remainder(true)],
  [integer.minimumU32, extremum(i32.ltU, true)],
  [integer.minimumS32, extremum(i32.ltS, true)],
  [integer.maximumU32, extremum(i32.ltU, false)],
  [integer.maximumS32, extremum(i32.ltS, false)],
  [bits.choose, choose],
  [bits.and32, bitwise(i32.and, (a, b) => a & b)],
  [bits.or32, bitwise(i32.or, (a, b) => a | b)],
  [
    bits.xor32,
    (builder, [a, b], immediates) =>
      constantOf(b) === -1
        ? subtract(builder, constantValue(-1), a)
        : bitwise(i32.xor, (left, right) => left ^ right)(builder, [a, b], immediates),
  ],
  [bits.shiftLeftBy32, (builder, [a], [amount]) => shiftLeft(builder, a, amount)],
  [bits.shiftRightByU32, (builder, [a], [amount]) => shiftRight(builder, a, amount, false)],
  [bits.shiftRightByS32, (builder, [a], [amount]) => shiftRightSigned(builder, a, amount)],
  [
    bits.signExtend,
    (builder, [a], [width]) => shiftRight(builder, shiftLeft(builder, a, 32 - width), 32 - width, true),
  ],
  [
    bits.extractFieldU32,
    (builder, [a], [left, right]) => shiftRight(builder, shiftLeft(builder, a, left), right, false),
  ],
  [
    bits.extractFieldS32,
    (builder, [a], [left, right]) => shiftRight(builder, shiftLeft(builder, a, left), right, true),
  ],
  [bits.shiftLeft32, variableShift(i32.shl)],
  [bits.shiftRightU32, variableShift(i32.shrU)],
  [
    bits.funnelLeftBy32,
    ofUniforms(([low, high], [amount]) =>
      i32.or(i32.shl(high, i32.const(amount)), i32.shrU(low, i32.const(32 - amount))),
    ),
  ],
]);
