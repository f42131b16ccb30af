// PTX ISA, "Floating Point Instructions", and their half-precision and mixed-precision forms.

import { Rounding } from "../../abi/floats.ts";
import { type Value, ZERO } from "../../ir/ir.ts";
import { approximate } from "../../primitives/approximate.ts";
import { bits } from "../../primitives/bits.ts";
import type { PurePrimitive } from "../../primitives/define.ts";
import { float32 } from "../../primitives/float32.ts";
import { float64 } from "../../primitives/float64.ts";
import type { Lowerer, Lowering, Lowerings } from "../lowerer.ts";
import { applyToElements, elementwise, type FloatOperation, roundingOf } from "../math/float-operands.ts";
import { Floats } from "../math/floats.ts";
import { Integers, packHalves } from "../math/integers.ts";
import { F16, narrowFormatOf } from "../math/narrow-floats.ts";

const OUT_OF_BOUNDS_NAN = 0x7ff7;

/** Before PTX 1.4 no modifier was needed: an f32 function was approximate and an f64 one was rounded to nearest. */
function isApproximate(lower: Lowerer): boolean {
  return lower.has("approx") || lower.has("full") || (lower.type === "f32" && roundingOf(lower) === undefined);
}

const multiplyAdd: FloatOperation = (floats, [a, b, c], lower) => {
  return lower.model.truncatesMad && !floats.wide ? floats.truncatingMad(a, b, c) : floats.fma(a, b, c);
};

/** With `.oob`, an element is zero if either of its factors is the NaN that fills what lies outside a tensor. */
function outOfBoundsMask(lower: Lowerer): Value {
  const words = new Integers(lower, "u32");
  const factors = lower.operands.slice(1, 3).map((operand) => lower.readBits(operand));
  const [low, high] = [0, 16].map((position) => {
    const [a, b] = factors.map((factor) => words.notEqual(words.extract(factor, position, 15), OUT_OF_BOUNDS_NAN));
    return words.and(a, b);
  });
  return packHalves(lower, low, high);
}

function fma(lower: Lowerer): void {
  const result = applyToElements(lower, multiplyAdd, Rounding.odd);
  lower.write(lower.operands[0], lower.has("oob") ? lower.emit(bits.and32, result, outOfBoundsMask(lower)) : result);
}

function extremum(single: PurePrimitive, double: PurePrimitive): Lowering {
  return elementwise((floats, sources, lower) => {
    const candidates = lower.has("abs") ? sources.map((source) => floats.absolute(source)) : sources;
    const best = candidates.reduce((a, b) => {
      const number = floats.apply(single, double, a, b);
      return lower.has("NaN") ? floats.propagateNaN(number, a, b) : number;
    });
    if (!lower.has("xorsign")) return best;
    return floats.quieted(floats.copySign(lower.emit(bits.xor32, sources[0], sources[1]), best));
  });
}

function testp(lower: Lowerer): void {
  const [destination, operand] = lower.operands;
  const wide = lower.type === "f64";
  const floats = new Floats(lower, { wide });
  const integers = new Integers(lower, wide ? "u64" : "u32");
  // Without their sign, the bits of floats are in the order of their magnitudes, and NaNs come last.
  const magnitude = floats.copySign([ZERO], lower.read(operand));
  const infinity = floats.literal(Number.POSITIVE_INFINITY);
  const finite = (): Value => integers.less(magnitude, infinity);
  const subnormal = (): Value => integers.less(integers.subtract(magnitude, 1), (1n << (wide ? 52n : 23n)) - 1n);
  const test = lower.pick({
    finite,
    infinite: () => integers.equal(magnitude, infinity),
    number: () => integers.lessOrEqual(magnitude, infinity),
    notanumber: () => integers.less(infinity, magnitude),
    normal: () => lower.emit(bits.xor32, finite(), subnormal()),
    subnormal,
  });
  lower.write(destination, (test ?? lower.unsupported())());
}

function copysign(lower: Lowerer): void {
  const [destination, a, b] = lower.operands;
  lower.write(destination, new Floats(lower, { wide: lower.type === "f64" }).copySign(lower.read(a), lower.read(b)));
}

const divide: FloatOperation = (floats, [a, b], lower) => {
  if (!isApproximate(lower)) return floats.divide(a, b);
  return lower.emit(approximate.approximateDiv, a, b, Number(floats.flush), Number(lower.has("full")));
};

const reciprocal: FloatOperation = (floats, [a], lower) => {
  if (!isApproximate(lower)) return floats.divide(floats.literal(1), a);
  if (floats.wide) return [ZERO, ...lower.emit(approximate.approximateRcpHigh, [a[1]])];
  return lower.emit(approximate.approximateRcp, a, Number(floats.flush));
};

const squareRoot: FloatOperation = (floats, [a], lower) =>
  isApproximate(lower) ? lower.emit(approximate.approximateSqrt, a, Number(floats.flush)) : floats.squareRoot(a);

const reciprocalRoot: FloatOperation = (floats, [a], lower) => {
  if (!floats.wide) return lower.emit(approximate.approximateRsqrt, a, Number(floats.flush));
  if (lower.has("ftz")) return [ZERO, ...lower.emit(approximate.approximateRsqrtHigh, [a[1]])];
  return lower.emit(approximate.approximateRsqrtF64, a);
};

const powerOfTwo: FloatOperation = (floats, [a], lower) => {
  const power = lower.emit(approximate.approximateEx2, a, Number(floats.flush || lower.has("ftz")));
  if (narrowFormatOf(lower.type) !== F16) return power;
  // Cutting off would stop at the largest f16, but the unit overflows.
  const overflows = lower.emit(float32.lessOrEqualF32, floats.literal(16), a);
  return lower.choose(overflows, floats.literal(Number.POSITIVE_INFINITY), power);
};

export const floatingPoint: Lowerings = {
  testp,
  copysign,
  add: elementwise((floats, [a, b]) => floats.add(a, b)),
  sub: elementwise((floats, [a, b]) => floats.subtract(a, b)),
  mul: elementwise((floats, [a, b]) => floats.multiply(a, b)),
  fma,
  mad: elementwise(multiplyAdd),
  div: elementwise(divide),
  abs: elementwise((floats, [a]) => floats.absolute(a)),
  neg: elementwise((floats, [a]) => floats.negate(a)),
  min: extremum(float32.minimumF32, float64.minimumF64),
  max: extremum(float32.maximumF32, float64.maximumF64),
  rcp: elementwise(reciprocal),
  sqrt: elementwise(squareRoot),
  rsqrt: elementwise(reciprocalRoot),
  sin: elementwise((_, [a], lower) => lower.emit(approximate.approximateSin, a)),
  cos: elementwise((_, [a], lower) => lower.emit(approximate.approximateCos, a)),
  lg2: elementwise((floats, [a], lower) => lower.emit(approximate.approximateLg2, a, Number(floats.flush))),
  ex2: elementwise(powerOfTwo),
  tanh: elementwise((_, [a], lower) => lower.emit(approximate.approximateTanh, a)),
};
