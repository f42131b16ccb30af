// PTX ISA, "Video Instructions". The scalar ones compute in 64 bits, which hold the manual's 34.

import type { Operand, PtxType } from "@ptxkit/parser";
import type { Value } from "../../ir/ir.ts";
import type { Lowerer, Lowering, Lowerings } from "../lowerer.ts";
import { Integers, isSigned } from "../math/integers.ts";
import { compareIntegers } from "./comparison.ts";
import {
  type Field,
  mergeField,
  saturateScalar,
  secondaryOperand,
  secondaryType,
  widenMadOperand,
} from "./video-quirks.ts";

type Operation = (integers: Integers, a: Value, b: Value, lower: Lowerer) => Value;

const ARITHMETIC: Record<string, Operation> = {
  vadd: (integers, a, b) => integers.add(a, b),
  vsub: (integers, a, b) => integers.subtract(a, b),
  vabsdiff: (integers, a, b) => integers.distance(a, b),
  vmin: (integers, a, b) => integers.minimum(a, b),
  vmax: (integers, a, b) => integers.maximum(a, b),
  vset: (integers, a, b, lower) => integers.choose(compareIntegers(lower, integers, a, b), 1, 0),
};

const SCALAR: Record<string, Operation> = {
  ...ARITHMETIC,
  vshl: (integers, a, b, lower) => integers.shiftLeft(a, shiftAmount(lower, b)),
  vshr: (integers, a, b, lower) => integers.shiftRight(a, shiftAmount(lower, b)),
};

const SIMD: Record<string, Operation> = {
  ...ARITHMETIC,
  // Halves round away from zero.
  vavrg: (integers, a, b) => {
    const sum = integers.add(a, b);
    return integers.shiftRight(integers.subtract(sum, integers.lessOrEqual(0, sum)), 1);
  },
};

function shiftAmount(lower: Lowerer, [amount]: Value): Value {
  const words = new Integers(lower, "u32");
  return lower.has("wrap") ? words.and([amount], 31) : words.minimum([amount], 32);
}

/** The types of `d`, `a` and `b`. A comparison names no type for its unsigned result. */
function typesOf(lower: Lowerer): readonly PtxType[] {
  const { types } = lower.instruction;
  return types.length === 2 ? ["u32", ...types] : types;
}

function selectorOf(operand: Operand): string | undefined {
  return operand.kind === "register" ? operand.selector : undefined;
}

function fieldOf(operand: Operand): Field | undefined {
  const selector = selectorOf(operand);
  if (selector === undefined) return undefined;
  const width = selector.startsWith("b") ? 8 : 16;
  return { position: width * Number(selector[1]), width };
}

/** The selected part of an operand, extended to a word. */
function readPart(lower: Lowerer, operand: Operand, type: PtxType): Value {
  const { position, width } = fieldOf(operand) ?? { position: 0, width: 32 };
  return new Integers(lower, type).extract(lower.read(operand), position, width);
}

function applySecondary(lower: Lowerer, result: Value, c: Value): Value {
  const type = secondaryType(lower);
  if (lower.has("add")) return new Integers(lower, type).add(result.slice(0, 1), c);
  const integers = new Integers(lower, isSigned(type) ? "s64" : "u64");
  const operands = [secondaryOperand(lower, result), lower.widen(c, type, 64)] as const;
  return lower.has("min") ? integers.minimum(...operands) : integers.maximum(...operands);
}

function scalar(operation: Operation): Lowering {
  return (lower) => {
    const [destination, a, b, c] = lower.operands;
    const [type, aType, bType] = typesOf(lower);
    const left = lower.widen(readPart(lower, a, aType), aType, 64);
    const right = lower.widen(readPart(lower, b, bType), bType, 64);
    const field = fieldOf(destination);
    let result = operation(new Integers(lower, "s64"), left, right, lower);
    if (lower.has("sat")) result = saturateScalar(lower, result, isSigned(type), field);
    if (field) result = mergeField(lower, result.slice(0, 1), lower.read(c), field);
    else if (c) result = applySecondary(lower, result, lower.read(c));
    lower.write(destination, result.slice(0, 1));
  };
}

function isNegated(operand: Operand): boolean {
  return operand.kind === "register" && operand.negated;
}

function vmad(lower: Lowerer): void {
  const [destination, a, b, c] = lower.operands;
  const [, aType, bType] = typesOf(lower);
  const negatesProduct = isNegated(a) !== isNegated(b);
  const signed = isSigned(aType) || isSigned(bType) || negatesProduct || isNegated(c);
  const exact = new Integers(lower, "s64");

  const factors = [readPart(lower, a, aType), readPart(lower, b, bType)];
  const product = exact.multiply(widenMadOperand(lower, factors[0]), widenMadOperand(lower, factors[1]));
  const addend = widenMadOperand(lower, lower.read(c));
  let sum: Value;
  if (negatesProduct) sum = exact.subtract(addend, product);
  else sum = isNegated(c) ? exact.subtract(product, addend) : exact.add(product, addend);
  if (lower.has("po")) sum = exact.add(sum, 1);

  const scaled = new Integers(lower, signed ? "s64" : "u64").shiftRight(sum, lower.pick({ shr7: 7, shr15: 15 }) ?? 0);
  lower.write(destination, (lower.has("sat") ? exact.clamp(scaled, 32, signed) : scaled).slice(0, 1));
}

/** The numbers in a selector such as "b3210", lowest element first; or `count` of them from `first`. */
function selectedElements(operand: Operand, first: number, count: number): number[] {
  const selector = selectorOf(operand);
  if (selector === undefined) return Array.from({ length: count }, (_, index) => first + index);
  return [...selector.slice(1)].reverse().map(Number);
}

function simd(operation: Operation, count: number): Lowering {
  return (lower) => {
    const [destination, a, b, c] = lower.operands;
    const [type, aType, bType] = typesOf(lower);
    const width = 32 / count;
    const pool = [lower.read(a), lower.read(b)];
    const element = (index: number, elementType: PtxType): Value =>
      new Integers(lower, elementType).extract(pool[Math.floor(index / count)], width * (index % count), width);
    const fromA = selectedElements(a, 0, count);
    const fromB = selectedElements(b, count, count);

    const integers = new Integers(lower, "s32");
    let total = lower.read(c);
    for (const index of selectedElements(destination, 0, count)) {
      const exact = operation(integers, element(fromA[index], aType), element(fromB[index], bType), lower);
      const result = lower.has("sat") ? integers.clamp(exact, width, isSigned(type)) : exact;
      total = lower.has("add") ? integers.add(total, result) : integers.insert(result, total, width * index, width);
    }
    lower.write(destination, total);
  };
}

export const video: Lowerings = {
  vmad,
  ...Object.fromEntries(Object.entries(SCALAR).map(([opcode, operation]) => [opcode, scalar(operation)])),
  ...Object.fromEntries(
    Object.entries(SIMD).flatMap(([stem, operation]) => [2, 4].map((count) => [stem + count, simd(operation, count)])),
  ),
};
