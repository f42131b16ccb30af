// Pure primitives: by a scalar rule where one applies, else by the interpreter's own function, inlined.

import type { VariableWord } from "../ir/ir.ts";
import { bits } from "../primitives/bits.ts";
import type { Primitive, PurePrimitive } from "../primitives/define.ts";
import { float32 } from "../primitives/float32.ts";
import type { SegmentBuilder } from "./builder.ts";
import type { Chunk } from "./chunk.ts";
import { COMPARISON_RULES, combinePredicates } from "./comparison-rules.ts";
import { LANES_OF_CHUNK } from "./patterns.ts";
import { SCALAR_RULES } from "./scalar-rules.ts";
import {
  type Affine,
  codeOf,
  constantValue,
  isAffine,
  isUniform,
  type Results,
  uniform,
  type Value,
} from "./values.ts";
import { type Code, ValueType } from "./wasm/code.ts";
import { f32x4, get, highWord, type Instruction, i32, i32x4, i64x2, joinWords, v128 } from "./wasm/instructions.ts";
import { WIDE_RULES } from "./wide-rules.ts";

const RULES = new Map([...SCALAR_RULES, ...WIDE_RULES, ...COMPARISON_RULES]);

/** What these are, short of making a NaN canonical. */
const RAW_F32 = new Map<Primitive, Instruction>([
  [float32.addF32, f32x4.add],
  [float32.subtractF32, f32x4.sub],
  [float32.multiplyF32, f32x4.mul],
  [float32.divideF32, f32x4.div],
  [float32.squareRootF32, f32x4.sqrt],
  [float32.negateF32, f32x4.neg],
  [float32.absoluteF32, f32x4.abs],
  [float32.fmaF32, f32x4.relaxedMadd],
]);

/** The bytes of Wasm that make about one vector instruction. */
const BYTES_PER_COST = 12;
const ZERO_VECTOR = v128.const([0, 0, 0, 0]);

/** A source of a primitive: an immediate, or its one or two words. */
type Operand = number | readonly Value[];

interface Application {
  readonly primitive: PurePrimitive;
  readonly operands: readonly Operand[];
  readonly apply: (operands: Code[]) => Code;
}

function operandsOf({ sources }: PurePrimitive, words: readonly Value[], immediates: readonly number[]): Operand[] {
  const [restOfWords, restOfImmediates] = [[...words], [...immediates]];
  return sources.map((width) =>
    width === "immediate" ? (restOfImmediates.shift() as number) : restOfWords.splice(0, width === "wide" ? 2 : 1),
  );
}

function applyTo({ operands, apply }: Application, convert: (words: readonly Value[], index: number) => Code): Code {
  return apply(
    operands.map((operand, index) => (typeof operand === "number" ? i32.const(operand) : convert(operand, index))),
  );
}

function computeOnce(builder: SegmentBuilder, application: Application): Value[] {
  const { shape, result } = application.primitive;
  const computed = applyTo(application, (words) => {
    const [low, high] = words.map((word) => codeOf((word as Affine).base));
    if (shape === "lane") return high ? joinWords(low, high) : low;
    return high ? i64x2.splat(joinWords(low, high)) : i32x4.splat(low);
  });
  if (result === "word") return [uniform(builder.scalar(shape === "lane" ? computed : i32x4.extractLane(computed, 0)))];
  const wide = get(builder.keep(shape === "lane" ? computed : i64x2.extractLane(computed, 0), ValueType.i64));
  return [i32.wrap(wide), highWord(wide)].map((word) => uniform(builder.scalar(word)));
}

/** For each operand, its front and back half if it is wide, else its four lanes. */
function vectorsOf(chunk: Chunk, operands: readonly Operand[]): (readonly Code[])[] {
  return operands.map((operand) => {
    if (typeof operand === "number") return [];
    return operand.length === 2 ? chunk.pair(operand[0], operand[1]) : [chunk.word(operand[0])];
  });
}

function computeVectors(chunk: Chunk, application: Application): Results {
  const { primitive, operands } = application;
  const vectors = vectorsOf(chunk, operands);
  if (primitive.result === "word" && !primitive.sources.includes("wide")) {
    return { words: [chunk.keep(applyTo(application, (_, index) => vectors[index][0]))] };
  }

  const upperHalf = (word: Code): Code => chunk.keep(i32x4.shuffle(word, word, [2, 3, 2, 3]));
  const front = chunk.keep(applyTo(application, (_, index) => vectors[index][0]));
  const back = chunk.keep(applyTo(application, (_, index) => vectors[index][1] ?? upperHalf(vectors[index][0])));
  return primitive.result === "wide"
    ? { pair: [front, back] }
    : { words: [chunk.keep(i32x4.shuffle(front, back, [0, 1, 4, 5]))] };
}

function computeLanes(chunk: Chunk, application: Application): Results {
  const vectors = vectorsOf(chunk, application.operands);
  const lane = (at: number): Code =>
    applyTo(application, (words, index) =>
      words.length === 2
        ? i64x2.extractLane(vectors[index][at >> 1], at & 1)
        : i32x4.extractLane(vectors[index][0], at),
    );
  if (application.primitive.result === "word") {
    return {
      words: [chunk.keep(LANES_OF_CHUNK.reduce((vector, at) => i32x4.replaceLane(vector, at, lane(at)), ZERO_VECTOR))],
    };
  }
  const half = (first: number): Code => chunk.keep(i64x2.replaceLane(i64x2.splat(lane(first)), 1, lane(first + 1)));
  return { pair: [half(0), half(2)] };
}

/** The words of a primitive's sources, without the high words of wide ones. */
function lowWordsOf(primitive: PurePrimitive, words: readonly Value[]): Value[] {
  return operandsOf(primitive, words, []).flatMap((operand) => (Array.isArray(operand) ? [operand[0]] : []));
}

function computeByRule(
  builder: SegmentBuilder,
  primitive: PurePrimitive,
  words: readonly Value[],
  immediates: readonly number[],
): Value[] | undefined {
  if (primitive === bits.move) return [words[0]];
  // A wide rule sees to the high words of its wide sources.
  for (const word of WIDE_RULES.has(primitive) ? lowWordsOf(primitive, words) : words) builder.settle(word);
  const results =
    combinePredicates(builder, primitive, words) ??
    (words.every(isAffine) ? RULES.get(primitive)?.(builder, words, immediates) : undefined);
  return results && ([results].flat() as Value[]);
}

/** With `hidesNaNs`, nothing can tell one NaN in the result from another. */
export function compute(
  builder: SegmentBuilder,
  primitive: PurePrimitive,
  words: readonly Value[],
  immediates: readonly number[] = [],
  hidesNaNs = false,
): Value[] {
  const byRule = computeByRule(builder, primitive, words, immediates);
  if (byRule) return byRule;
  for (const word of words) builder.settle(word);

  const { library } = builder.compilation;
  const canBeRaw = hidesNaNs && (primitive !== float32.fmaF32 || library.fusesMultiplyAdd);
  const raw = canBeRaw ? RAW_F32.get(primitive) : undefined;
  const application: Application = {
    primitive,
    operands: operandsOf(primitive, words, immediates),
    apply: (operands) => (raw ? raw(...operands) : library.compute(primitive.name, operands, builder.locals)),
  };
  if (words.every(isUniform)) return computeOnce(builder, application);

  const isLanewise = primitive.shape === "lane";
  const isWide = primitive.result === "wide" || primitive.sources.includes("wide");
  const calls = isLanewise ? LANES_OF_CHUNK.length : 1 + Number(isWide);
  const cost = raw ? 1 : calls * Math.ceil(library.byteLengthOf(primitive.name) / BYTES_PER_COST);
  const produce = (chunk: Chunk): Results => (isLanewise ? computeLanes : computeVectors)(chunk, application);
  return builder.node(
    { inputs: words, cost, produce, origin: { primitive, immediates } },
    primitive.result === "wide" ? 2 : 1,
  );
}

/** Gives the step's destinations their values, in the lanes that its guard leaves on. */
export function assign(builder: SegmentBuilder, values: readonly Value[]): void {
  const { destinations, guard } = builder.step;
  const condition = guard && builder.read(guard.word);
  const merge = (word: VariableWord, value: Value): Value => {
    if (!condition || word.temporary || !builder.holds(word)) return value;
    const choices = guard.negated ? [builder.read(word), value] : [value, builder.read(word)];
    return compute(builder, bits.choose, [...choices, condition])[0];
  };
  const merged = destinations.map((word, index) => merge(word, values[index] ?? constantValue(0)));
  destinations.forEach((word, index) => {
    builder.write(word, merged[index]);
  });
}
