// PTX ISA, "Comparison and Selection Instructions" and "Half Precision Comparison Instructions".

import { type Operand, PTX_TYPES, type PtxType } from "@ptxkit/parser";
import type { Value } from "../../ir/ir.ts";
import { bits } from "../../primitives/bits.ts";
import { float32 } from "../../primitives/float32.ts";
import { float64 } from "../../primitives/float64.ts";
import type { Lowerer, Lowerings } from "../lowerer.ts";
import { floatsFor, readFloats } from "../math/float-operands.ts";
import { Floats } from "../math/floats.ts";
import { Integers, packHalves } from "../math/integers.ts";
import { narrowFormatOf, oneOf } from "../math/narrow-floats.ts";

type Comparison<Unit> = (unit: Unit, a: Value, b: Value, lower: Lowerer) => Value;

function swapped<Unit>(comparison: Comparison<Unit>): Comparison<Unit> {
  return (unit, a, b, lower) => comparison(unit, b, a, lower);
}

function negated<Unit>(comparison: Comparison<Unit>): Comparison<Unit> {
  return (unit, a, b, lower) => lower.not(comparison(unit, a, b, lower));
}

const less: Comparison<Integers> = (integers, a, b) => integers.less(a, b);
const lessOrEqual: Comparison<Integers> = (integers, a, b) => integers.lessOrEqual(a, b);

const INTEGER_COMPARISONS: Record<string, Comparison<Integers>> = {
  eq: (integers, a, b) => integers.equal(a, b),
  ne: (integers, a, b) => integers.notEqual(a, b),
  lt: less,
  le: lessOrEqual,
  gt: swapped(less),
  ge: swapped(lessOrEqual),
  lo: less,
  ls: lessOrEqual,
  hi: swapped(less),
  hs: swapped(lessOrEqual),
};

const lt: Comparison<Floats> = (floats, a, b) => floats.apply(float32.lessF32, float64.lessF64, a, b);
const le: Comparison<Floats> = (floats, a, b) => floats.apply(float32.lessOrEqualF32, float64.lessOrEqualF64, a, b);
const geu: Comparison<Floats> = (floats, a, b) => floats.apply(float32.notLessF32, float64.notLessF64, a, b);
const gtu: Comparison<Floats> = (floats, a, b) =>
  floats.apply(float32.notLessOrEqualF32, float64.notLessOrEqualF64, a, b);
const ne: Comparison<Floats> = (floats, a, b, lower) =>
  lower.emit(bits.or32, lt(floats, a, b, lower), lt(floats, b, a, lower));
const nan: Comparison<Floats> = (floats, a, b) => floats.unordered(a, b);

const FLOAT_COMPARISONS: Record<string, Comparison<Floats>> = {
  eq: (floats, a, b) => floats.apply(float32.equalF32, float64.equalF64, a, b),
  ne,
  lt,
  le,
  gt: swapped(lt),
  ge: swapped(le),
  equ: negated(ne),
  neu: (floats, a, b) => floats.apply(float32.notEqualF32, float64.notEqualF64, a, b),
  ltu: swapped(gtu),
  leu: swapped(geu),
  gtu,
  geu,
  num: negated(nan),
  nan,
};

/** Applies the instruction's comparison operator. */
export function compareIntegers(lower: Lowerer, integers: Integers, a: Value, b: Value): Value {
  return (lower.pick(INTEGER_COMPARISONS) ?? lower.unsupported())(integers, a, b, lower);
}

/** Applies the instruction's Boolean operator, if it has one. */
export function combinePredicates(lower: Lowerer, result: Value, other: Value | undefined): Value {
  const operator = lower.pick({ and: bits.and32, or: bits.or32, xor: bits.xor32 });
  return operator && other ? lower.emit(operator, result, other) : result;
}

/** One predicate for each element of the operands. */
function compare(lower: Lowerer, type: PtxType, a: Operand, b: Operand): Value[] {
  if (PTX_TYPES[type].kind !== "float") {
    return [compareIntegers(lower, new Integers(lower, type), lower.read(a), lower.read(b))];
  }
  const comparison = lower.pick(FLOAT_COMPARISONS) ?? lower.unsupported();
  const floats = floatsFor(lower, type);
  const right = readFloats(lower, b, type);
  return readFloats(lower, a, type).map((left, element) => comparison(floats, left, right[element], lower));
}

function setp(lower: Lowerer): void {
  const [destination, a, b, c] = lower.operands;
  const [first, second] = compare(lower, lower.type, a, b);
  const other = c && lower.read(c);
  const p = combinePredicates(lower, first, other);
  if (destination.kind !== "pair") lower.write(destination, p);
  else lower.writePair(destination, p, combinePredicates(lower, second ?? lower.not(first), other));
}

/** The bits that `set` writes for true into one element of that type. */
function truthOf(lower: Lowerer, type: PtxType): Value | number {
  const format = narrowFormatOf(type);
  if (format) return oneOf(format);
  return type === "f32" ? new Floats(lower, { wide: false }).literal(1) : -1;
}

function set(lower: Lowerer): void {
  const [destination, a, b, c] = lower.operands;
  const [type, sourceType] = lower.instruction.types;
  const other = c && lower.read(c);
  const words = new Integers(lower, "u32");
  const [low, high] = compare(lower, sourceType, a, b).map((result) =>
    words.and(combinePredicates(lower, result, other), truthOf(lower, type)),
  );
  lower.write(destination, high ? packHalves(lower, low, high) : low);
}

function selp(lower: Lowerer): void {
  const [destination, a, b, c] = lower.operands;
  lower.write(destination, lower.choose(lower.read(c), lower.readBits(a), lower.readBits(b)));
}

function slct(lower: Lowerer): void {
  const [destination, a, b, c] = lower.operands;
  const floats = floatsFor(lower, "f32");
  const nonNegative =
    lower.instruction.types[1] === "f32"
      ? le(floats, floats.literal(0), lower.read(c), lower)
      : new Integers(lower, "s32").lessOrEqual(0, lower.read(c));
  lower.write(destination, lower.choose(nonNegative, lower.readBits(a), lower.readBits(b)));
}

export const comparison: Lowerings = { set, setp, selp, slct };
