// Floating-point operations in f32 or f64, in any rounding, with or without flushing.

import { F32_MIN_NORMAL, F32_NAN, F32_SIGN, Rounding } from "../../abi/floats.ts";
import { constant, type Value, wideConstant } from "../../ir/ir.ts";
import { bits } from "../../primitives/bits.ts";
import { convert } from "../../primitives/convert.ts";
import type { PurePrimitive } from "../../primitives/define.ts";
import { float32 } from "../../primitives/float32.ts";
import { float64 } from "../../primitives/float64.ts";
import type { Emitter } from "../emitter.ts";

export interface FloatMode {
  readonly wide: boolean;
  readonly rounding?: Rounding;
  /** Whether subnormal f32 sources and results become zero. */
  readonly flush?: boolean;
}

export class Floats {
  readonly wide: boolean;
  readonly rounding: Rounding;
  readonly flush: boolean;

  constructor(
    private readonly lower: Emitter,
    { wide, rounding = Rounding.nearest, flush = false }: FloatMode,
  ) {
    this.wide = wide;
    this.rounding = rounding;
    this.flush = flush && !wide;
  }

  literal(value: number): Value {
    const view = new DataView(new ArrayBuffer(8));
    if (this.wide) view.setFloat64(0, value);
    else view.setFloat32(0, value);
    return this.wide ? wideConstant(view.getBigUint64(0)) : [constant(view.getUint32(0))];
  }

  /** Applies whichever of the two primitives has this precision, to flushed sources. */
  apply(single: PurePrimitive, double: PurePrimitive, ...sources: Value[]): Value {
    return this.lower.emit(this.wide ? double : single, ...sources.map((source) => this.flushed(source)));
  }

  flushed(a: Value): Value {
    return this.flush ? this.lower.emit(float32.flushBelowF32, a, F32_MIN_NORMAL) : a;
  }

  /** Changes nothing but a NaN, as any arithmetic would. */
  quieted(a: Value): Value {
    return this.lower.emit(this.wide ? float64.addF64 : float32.addF32, a, this.literal(-0));
  }

  add(a: Value, b: Value): Value {
    if (this.isDirected) return this.fma(a, this.literal(1), b);
    return this.nearest(float32.addF32, float32.addFlushedF32, float64.addF64, a, b);
  }

  subtract(a: Value, b: Value): Value {
    if (this.isDirected) return this.add(a, this.negate(b));
    return this.nearest(float32.subtractF32, float32.subtractFlushedF32, float64.subtractF64, a, b);
  }

  multiply(a: Value, b: Value): Value {
    // This is the zero that leaves either zero as it is.
    if (this.isDirected) return this.fma(a, b, this.literal(this.rounding === Rounding.down ? 0 : -0));
    return this.nearest(float32.multiplyF32, float32.multiplyFlushedF32, float64.multiplyF64, a, b);
  }

  fma(a: Value, b: Value, c: Value): Value {
    if (!this.isDirected) return this.nearest(float32.fmaF32, float32.fmaFlushedF32, float64.fmaF64, a, b, c);
    if (this.wide) return this.lower.emit(float64.fmaRoundedF64, a, b, c, this.rounding);
    return this.lower.emit(float32.fmaRoundedF32, a, b, c, this.rounding, Number(this.flush));
  }

  /** `mad.f32` of sm_1x: the product keeps its exponent but loses its fraction past 23 bits, unless `c` is zero. */
  truncatingMad(a: Value, b: Value, c: Value): Value {
    const [low, high] = this.lower.emit(float64.multiplyF64, this.widened(a), this.widened(b));
    const product = [...this.lower.emit(bits.and32, [low], 0xe0000000), high];
    const sum = this.quieted(this.fromF64(this.lower.emit(float64.addF64, product, this.widened(c))));
    const addsZero = this.apply(float32.equalF32, float64.equalF64, c, this.literal(0));
    return this.lower.emit(bits.choose, this.add(this.multiply(a, b), c), sum, addsZero);
  }

  divide(a: Value, b: Value): Value {
    if (this.wide && this.isDirected) return this.lower.emit(float64.divideRoundedF64, a, b, this.rounding);
    return this.correctlyRounded(float32.divideF32, float64.divideF64, a, b);
  }

  squareRoot(a: Value): Value {
    if (this.wide && this.isDirected) return this.lower.emit(float64.squareRootRoundedF64, a, this.rounding);
    return this.correctlyRounded(float32.squareRootF32, float64.squareRootF64, a);
  }

  negate(a: Value): Value {
    return this.apply(float32.negateF32, float64.negateF64, a);
  }

  absolute(a: Value): Value {
    return this.apply(float32.absoluteF32, float64.absoluteF64, a);
  }

  unordered(a: Value, b: Value): Value {
    return this.lower.emit(this.wide ? float64.unorderedF64 : float32.unorderedF32, a, b);
  }

  saturate(a: Value): Value {
    return this.lower.emit(this.wide ? float64.saturateF64 : float32.saturateF32, a);
  }

  /** `.relu` of an f32: what is negative, or -0, becomes +0. */
  rectify(a: Value): Value {
    return this.lower.emit(bits.and32, a, this.lower.emit(float32.notLessOrEqualF32, a, 0));
  }

  /** The f32 `result`, or NaN where either source is. */
  propagateNaN(result: Value, a: Value, b: Value): Value {
    return this.lower.emit(bits.choose, F32_NAN, result, this.unordered(a, b));
  }

  /** The bits of `magnitude` with the sign of `sign`. */
  copySign(sign: Value, magnitude: Value): Value {
    const signBit = this.lower.emit(bits.and32, sign.slice(-1), F32_SIGN);
    const rest = this.lower.emit(bits.and32, magnitude.slice(-1), ~F32_SIGN);
    return [...magnitude.slice(0, -1), ...this.lower.emit(bits.or32, signBit, rest)];
  }

  roundToIntegral(a: Value): Value {
    const primitive = this.wide ? float64.roundToIntegralF64 : float32.roundToIntegralF32;
    return this.lower.emit(primitive, this.flushed(a), this.rounding);
  }

  /** Rounds an f64 to f32. */
  fromF64(a: Value): Value {
    if (!this.isDirected && !this.flush) return this.lower.emit(convert.f64ToF32, a);
    return this.lower.emit(convert.f64ToF32Rounded, a, this.rounding, Number(this.flush));
  }

  private get isDirected(): boolean {
    return this.rounding !== Rounding.nearest;
  }

  private widened(a: Value): Value {
    return this.lower.emit(convert.f32ToF64, this.flushed(a));
  }

  private nearest(single: PurePrimitive, flushing: PurePrimitive, double: PurePrimitive, ...sources: Value[]): Value {
    if (this.wide) return this.lower.emit(double, ...sources);
    return this.lower.emit(this.flush ? flushing : single, ...sources);
  }

  /** An f64 quotient or root of f32 sources has bits enough to be rounded again in any way. */
  private correctlyRounded(single: PurePrimitive, double: PurePrimitive, ...sources: Value[]): Value {
    if (!this.isDirected && !this.flush) return this.apply(single, double, ...sources);
    return this.quieted(this.fromF64(this.lower.emit(double, ...sources.map((source) => this.widened(source)))));
  }
}
