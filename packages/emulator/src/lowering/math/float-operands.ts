// How an instruction's floating-point operands become f32 or f64 values, and how its results go back.

import type { Operand, PtxType } from "@ptxkit/parser";
import { Rounding } from "../../abi/floats.ts";
import type { Value } from "../../ir/ir.ts";
import { convert } from "../../primitives/convert.ts";
import { float32 } from "../../primitives/float32.ts";
import type { Lowerer, Lowering } from "../lowerer.ts";
import { Floats } from "./floats.ts";
import {
  decodeNarrow,
  encodeNarrow,
  F16,
  narrowFormatOf,
  normalAsF32,
  packCodes,
  unpackCodes,
} from "./narrow-floats.ts";

const ROUNDINGS = {
  rn: Rounding.nearest,
  rz: Rounding.zero,
  rm: Rounding.down,
  rp: Rounding.up,
  rni: Rounding.nearest,
  rzi: Rounding.zero,
  rmi: Rounding.down,
  rpi: Rounding.up,
};

const F16_MIN_NORMAL = normalAsF32(F16, 1 << F16.fractionBits);
/** The least f32 that rounds up to that in 11 bits. */
const F16_FLUSH_LIMIT = F16_MIN_NORMAL - (1 << (22 - F16.fractionBits));

export function roundingOf(lower: Lowerer): Rounding | undefined {
  return lower.pick(ROUNDINGS);
}

/** An sm_1x module flushes f32 subnormals without being asked. */
export function flushesSubnormals(lower: Lowerer): boolean {
  return lower.has("ftz") || lower.module.target.sm < 20;
}

/** On a device with no f64 unit, an f64 keeps its format in registers and memory but is computed with as an f32. */
export function isDemoted(lower: Lowerer, type: PtxType): boolean {
  return type === "f64" && lower.model.demotesF64;
}

/** The arithmetic for operands of `type`. Narrow formats are flushed as they are read and written instead. */
export function floatsFor(lower: Lowerer, type: PtxType, rounding = roundingOf(lower)): Floats {
  const flush = !narrowFormatOf(type) && flushesSubnormals(lower);
  return new Floats(lower, { wide: type === "f64" && !isDemoted(lower, type), rounding, flush });
}

/** An operand's elements, lowest first. */
export function readFloats(lower: Lowerer, operand: Operand, type: PtxType): Value[] {
  const value = lower.readBits(operand);
  const format = narrowFormatOf(type);
  if (format) {
    // `.xorsign` reads the sign even of a NaN.
    const codes = unpackCodes(lower, value, type, format);
    const elements = codes.map((code) => decodeNarrow(lower, code, format, lower.has("xorsign")));
    if (format !== F16 || !lower.has("ftz")) return elements;
    return elements.map((element) => lower.emit(float32.flushBelowF32, element, F16_MIN_NORMAL));
  }
  if (isDemoted(lower, type)) return [lower.emit(convert.f64ToF32, value)];
  return type === "f32x2" ? value.map((word) => [word]) : [value];
}

function packFloats(lower: Lowerer, elements: readonly Value[], type: PtxType): Value {
  const format = narrowFormatOf(type);
  if (!format) return isDemoted(lower, type) ? lower.emit(convert.f32ToF64, elements[0]) : elements.flat();
  const flush = format === F16 && lower.has("ftz");
  // The special function unit cuts its result off.
  const rounding = lower.has("approx") ? Rounding.zero : Rounding.nearest;
  const codes = elements.map((element) => {
    const kept = flush ? lower.emit(float32.flushBelowF32, element, F16_FLUSH_LIMIT) : element;
    return encodeNarrow(lower, kept, format, rounding);
  });
  return packCodes(lower, codes, format);
}

/** What one element of a result is, given the same element of each source. */
export type FloatOperation = (floats: Floats, sources: Value[], lower: Lowerer) => Value;

/**
 * Applies `operation` to each element, then `.sat` or `.relu`. A narrow format is computed in f32 and
 * rounded again, which is harmless unless the operation is fused: that must pass `Rounding.odd`.
 */
export function applyToElements(lower: Lowerer, operation: FloatOperation, narrowRounding = Rounding.nearest): Value {
  const operands = lower.operands.slice(1);
  // In a mixed-precision form, all sources but the last have the second type.
  const [type, leadingType = type] = lower.instruction.types;
  const sources = operands.map((operand, index) =>
    readFloats(lower, operand, index < operands.length - 1 ? leadingType : type),
  );
  const floats = floatsFor(lower, type, narrowFormatOf(type) ? narrowRounding : roundingOf(lower));
  const results = sources[0].map((_, element) => {
    const result = operation(
      floats,
      sources.map((source) => source[element]),
      lower,
    );
    if (lower.has("sat")) return floats.saturate(result);
    return lower.has("relu") ? floats.rectify(result) : result;
  });
  return packFloats(lower, results, type);
}

export function elementwise(operation: FloatOperation): Lowering {
  return (lower) => lower.write(lower.operands[0], applyToElements(lower, operation));
}
