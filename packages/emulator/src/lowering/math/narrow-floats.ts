// The formats narrower than f32. Lowerings compute with them as f32 values, which hold each of them exactly.

import type { PtxType } from "@ptxkit/parser";
import { Rounding } from "../../abi/floats.ts";
import type { Value } from "../../ir/ir.ts";
import { bits } from "../../primitives/bits.ts";
import { convert } from "../../primitives/convert.ts";
import type { Emitter } from "../emitter.ts";
import { Integers, packHalves } from "./integers.ts";

export interface NarrowFormat {
  readonly exponentBits: number;
  readonly fractionBits: number;
  /** The bits of its largest number. */
  readonly largest: number;
}

export const F16: NarrowFormat = { exponentBits: 5, fractionBits: 10, largest: 0x7bff };
export const BF16: NarrowFormat = { exponentBits: 8, fractionBits: 7, largest: 0x7f7f };
export const TF32: NarrowFormat = { exponentBits: 8, fractionBits: 10, largest: 0x3fbff };
const E4M3: NarrowFormat = { exponentBits: 4, fractionBits: 3, largest: 0x7e };
const E2M3: NarrowFormat = { exponentBits: 2, fractionBits: 3, largest: 0x1f };
const E3M2: NarrowFormat = { exponentBits: 3, fractionBits: 2, largest: 0x1f };
const E2M1: NarrowFormat = { exponentBits: 2, fractionBits: 1, largest: 0x7 };
const E5M2: NarrowFormat = { exponentBits: 5, fractionBits: 2, largest: 0x7b };

const FORMATS: Partial<Record<PtxType, NarrowFormat>> = {
  f16: F16,
  f16x2: F16,
  bf16: BF16,
  bf16x2: BF16,
  e4m3x2: E4M3,
  e5m2x2: E5M2,
  e2m3x2: E2M3,
  e3m2x2: E3M2,
  e2m1x2: E2M1,
};

export function narrowFormatOf(type: PtxType): NarrowFormat | undefined {
  return FORMATS[type];
}

export function isPair(type: PtxType): boolean {
  return type.endsWith("x2");
}

export function widthOf(format: NarrowFormat): number {
  return 1 + format.exponentBits + format.fractionBits;
}

/** Where the second of a pair starts: a 6-bit format is padded to a byte. */
function strideOf(format: NarrowFormat): number {
  return 2 ** Math.ceil(Math.log2(widthOf(format)));
}

/** The bits of 1.0. */
export function oneOf({ exponentBits, fractionBits }: NarrowFormat): number {
  return (2 ** (exponentBits - 1) - 1) << fractionBits;
}

/** The f32 bits of a positive normal number of the format. */
export function normalAsF32(format: NarrowFormat, code: number): number {
  return ((code - oneOf(format)) << (23 - format.fractionBits)) + 0x3f800000;
}

/** The codes in a word of `type`, lowest first, each alone in a word. */
export function unpackCodes(lower: Emitter, word: Value, type: PtxType, format: NarrowFormat): Value[] {
  const words = new Integers(lower, "u32");
  return (isPair(type) ? [0, strideOf(format)] : [0]).map((position) => words.extract(word, position, widthOf(format)));
}

export function packCodes(lower: Emitter, [low, high]: readonly Value[], format: NarrowFormat): Value {
  if (high === undefined) return low;
  const stride = strideOf(format);
  return stride === 16 ? packHalves(lower, low, high) : new Integers(lower, "u32").insert(high, low, stride, stride);
}

/** A NaN stays some NaN; with `keepPayload`, the same one. */
export function decodeNarrow(lower: Emitter, code: Value, format: NarrowFormat, keepPayload = false): Value {
  if (format === BF16) return lower.emit(bits.shiftLeftBy32, code, 16);
  if (format === F16 && !keepPayload) return lower.emit(convert.f16ToF32, code);
  return lower.emit(convert.narrowToF32, code, format.exponentBits, format.fractionBits, format.largest);
}

export function encodeNarrow(lower: Emitter, value: Value, format: NarrowFormat, rounding: Rounding): Value {
  if (rounding === Rounding.nearest && format === F16) return lower.emit(convert.f32ToF16, value);
  if (rounding === Rounding.nearest && format === BF16) return lower.emit(convert.f32ToBf16, value);
  return lower.emit(convert.f32ToNarrow, value, format.exponentBits, format.fractionBits, format.largest, rounding);
}
