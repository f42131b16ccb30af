// `cvt` and `cvt.pack`. A floating-point source becomes an f32 or f64 without loss. What must be rounded twice on its
// way is first rounded to odd.

import { type Operand, PTX_TYPES, type PtxType } from "@ptxkit/parser";
import { F32_INFINITY, F32_SIGN, Rounding } from "../../abi/floats.ts";
import { constant, type Value } from "../../ir/ir.ts";
import { convert } from "../../primitives/convert.ts";
import { float32 } from "../../primitives/float32.ts";
import type { Lowerer, Lowerings } from "../lowerer.ts";
import { flushesSubnormals, isDemoted, roundingOf } from "../math/float-operands.ts";
import { Floats } from "../math/floats.ts";
import { Integers, isSigned } from "../math/integers.ts";
import {
  BF16,
  decodeNarrow,
  encodeNarrow,
  F16,
  type NarrowFormat,
  narrowFormatOf,
  normalAsF32,
  packCodes,
  TF32,
  unpackCodes,
  widthOf,
} from "../math/narrow-floats.ts";

const TF32_DROPPED_BITS = 23 - TF32.fractionBits;

function isFloat(type: PtxType): boolean {
  return PTX_TYPES[type].kind === "float";
}

function isRunnable(type: PtxType): boolean {
  return !isFloat(type) || ["f32", "f64", "tf32"].includes(type) || narrowFormatOf(type) !== undefined;
}

class Conversion {
  private readonly to: PtxType;
  private readonly from: PtxType;
  private readonly rounding: Rounding;
  private readonly flush: boolean;
  private readonly words: Integers;

  constructor(private readonly lower: Lowerer) {
    [this.to, this.from] = lower.instruction.types;
    this.rounding = roundingOf(lower) ?? Rounding.nearest;
    this.words = new Integers(lower, "u32");
    // Up to PTX 1.4, an sm_1x module kept subnormals where the other type has 64 bits.
    const exempt = lower.module.version <= 14 && (PTX_TYPES[this.to].bits === 64 || this.from === "f64");
    this.flush = lower.has("ftz") || (flushesSubnormals(lower) && !exempt);
  }

  result(sources: readonly Operand[]): Value {
    const { lower, to, from } = this;
    if (!isFloat(from)) {
      const value = lower.read(sources[0]);
      return isFloat(to) ? this.floatsToFloats([this.integerAsFloat(value)]) : this.integerToInteger(value);
    }
    // The first of two sources goes to the upper half.
    const elements = sources.toReversed().flatMap((source) => this.readElements(source));
    return isFloat(to) ? this.floatsToFloats(elements) : this.floatToInteger(elements[0]);
  }

  private floats(like: Value): Floats {
    return new Floats(this.lower, { wide: like.length === 2, rounding: this.rounding });
  }

  private readElements(source: Operand): Value[] {
    const { lower, to, from } = this;
    const value = lower.readBits(source);
    const format = narrowFormatOf(from);
    if (format) {
      return unpackCodes(lower, value, from, format).map((code) => decodeNarrow(lower, code, format, to === "f64"));
    }
    if (isDemoted(lower, from)) return [new Floats(lower, { wide: false, flush: true }).fromF64(value)];
    // The hardware leaves the source of a conversion to f16 unflushed.
    if (from === "f64" || !this.flush || to === "f16") return [value];
    const floats = new Floats(lower, { wide: false, flush: true });
    return [to === "f64" ? floats.quieted(floats.flushed(value)) : floats.flushed(value)];
  }

  private integerToInteger(value: Value): Value {
    const { lower, to, from } = this;
    const width = PTX_TYPES[to].bits;
    const limited = lower.has("sat") ? new Integers(lower, from).clamp(value, width, isSigned(to)) : value;
    if (width < 64) return limited.slice(0, 1);
    return limited.length === 2 ? limited : lower.widen(limited, isSigned(from) ? "s32" : "u32", 64);
  }

  /** A float that rounds to the destination as the integer does. */
  private integerAsFloat(value: Value): Value {
    const { lower, to, from } = this;
    const signed = isSigned(from);
    const toF64 = to === "f64" && !isDemoted(lower, to);
    if (value.length === 2) {
      return lower.emit(signed ? convert.s64ToF64 : convert.u64ToF64, value, toF64 ? this.rounding : Rounding.odd);
    }
    const isExact = PTX_TYPES[from].bits <= 16;
    if (!toF64 && (isExact || (to === "f32" && this.rounding === Rounding.nearest))) {
      return lower.emit(signed ? convert.s32ToF32 : convert.u32ToF32, value);
    }
    return lower.emit(signed ? convert.s32ToF64 : convert.u32ToF64, value);
  }

  private floatToInteger(source: Value): Value {
    const { lower, to } = this;
    const width = PTX_TYPES[to].bits;
    const signed = isSigned(to);
    const floats = this.floats(source);
    const whole = this.rounding === Rounding.zero ? source : floats.roundToIntegral(source);
    if (width === 64) {
      const wide = floats.wide ? whole : lower.emit(convert.f32ToF64, whole);
      return lower.emit(signed ? convert.f64ToS64 : convert.f64ToU64, wide);
    }
    const word = signed
      ? floats.apply(convert.f32ToS32, convert.f64ToS32, whole)
      : floats.apply(convert.f32ToU32, convert.f64ToU32, whole);
    const clamped = new Integers(lower, to).clamp(word, width, signed);
    if (!floats.wide || width === 32) return clamped;
    return this.words.choose(floats.unordered(source, source), 2 ** (width - 1), clamped);
  }

  private floatsToFloats(elements: readonly Value[]): Value {
    const { lower, to } = this;
    const values = elements.map((element) => this.applyModifiers(element));
    const format = narrowFormatOf(to);
    if (format) {
      const codes = values.map((value) => this.toNarrow(value, format));
      return packCodes(lower, codes, format);
    }
    const [value] = values;
    if (to === "tf32") return this.toTf32(value);
    if (to === "f32") return this.toF32(value);
    const kept = isDemoted(lower, to) ? this.toF32(value) : value;
    return kept.length === 2 ? kept : lower.emit(convert.f32ToF64, kept);
  }

  /** Clamping before the rounding gives what the manual's clamping after it does. */
  private applyModifiers(element: Value): Value {
    const { lower } = this;
    const floats = this.floats(element);
    const toIntegral = ["rni", "rzi", "rmi", "rpi"].some((modifier) => lower.has(modifier));
    const value = toIntegral ? floats.roundToIntegral(element) : element;
    if (lower.has("sat")) return floats.saturate(value);
    return lower.has("relu") ? floats.rectify(value) : value;
  }

  private toF32(value: Value): Value {
    const flush = this.flush && isFloat(this.from);
    const floats = new Floats(this.lower, { wide: false, rounding: this.rounding, flush });
    if (value.length === 2) return floats.fromF64(value);
    if (!flush || narrowFormatOf(this.from) === F16) return value;
    return floats.quieted(narrowFormatOf(this.from) === BF16 ? floats.flushed(value) : value);
  }

  private toNarrow(value: Value, format: NarrowFormat): Value {
    const { lower, words } = this;
    const single =
      value.length === 2 ? new Floats(lower, { wide: false, rounding: Rounding.odd }).fromF64(value) : value;
    const code = encodeNarrow(lower, this.keptFinite(single, format), format, this.rounding);
    if (this.from !== "f64") return code;
    // The NaN of an f64 keeps its sign and leading payload.
    const sign = words.shiftLeft(words.shiftRight(single, 31), widthOf(format) - 1);
    const payload = words.extract(single, 23 - format.fractionBits, format.fractionBits);
    const nan = words.or(words.or(sign, payload), format.largest + 1);
    return words.choose(this.floats(single).unordered(single, single), nan, code);
  }

  private keptFinite(value: Value, format: NarrowFormat): Value {
    const { lower, words } = this;
    if (!lower.has("satfinite")) return value;
    const limit = normalAsF32(format, format.largest);
    const tooLarge = lower.emit(float32.lessF32, limit, words.and(value, ~F32_SIGN));
    return words.choose(tooLarge, this.floats(value).copySign(value, [constant(limit)]), value);
  }

  private toTf32(value: Value): Value {
    const { lower, words } = this;
    if (!lower.has("rna")) {
      return words.shiftLeft(encodeNarrow(lower, this.keptFinite(value, TF32), TF32, this.rounding), TF32_DROPPED_BITS);
    }
    // Ties go away from zero in integer arithmetic, which treats a NaN as it does an infinity.
    const step = 1 << TF32_DROPPED_BITS;
    const ifFinite = (bits: Value): Value => words.notEqual(words.and(bits, F32_INFINITY), F32_INFINITY);
    const rounded = words.and(words.add(value, words.and(ifFinite(value), step / 2)), -step);
    return lower.has("satfinite") ? words.choose(ifFinite(rounded), rounded, words.subtract(rounded, step)) : rounded;
  }
}

function convertAndPack(lower: Lowerer, [a, b, c]: readonly Operand[]): Value {
  const integers = new Integers(lower, "s32");
  const width = PTX_TYPES[lower.type].bits;
  return [a, b].reduce(
    (packed, operand) => {
      const field = integers.clamp(lower.read(operand), width, isSigned(lower.type));
      return integers.insert(field, integers.shiftLeft(packed, width), 0, width);
    },
    integers.value(c ? lower.read(c) : 0),
  );
}

function cvt(lower: Lowerer): void {
  const [destination, ...sources] = lower.operands;
  const lacking = lower.instruction.types.find((type) => !isRunnable(type));
  if (lacking) lower.unsupported(`.${lacking}`);
  if (lower.has("rs")) lower.unsupported(".rs");
  lower.write(destination, lower.has("pack") ? convertAndPack(lower, sources) : new Conversion(lower).result(sources));
}

export const conversion: Lowerings = { cvt };
