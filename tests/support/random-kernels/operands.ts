// Operand values that reach the corners of arithmetic: ties, cancellation, overflow, subnormals and NaNs.

import { PTX_TYPES, type PtxType } from "@ptxkit/parser";
import { Random } from "./random.ts";

export const OPERAND_KINDS = ["integer", "integer64", "f16", "bf16", "f32", "f64"] as const;
export type OperandKind = (typeof OPERAND_KINDS)[number];

/** Every operand lies in a slot of this size. A 16-bit float has a second one beside it, for the pair types. */
export const SLOT_BYTES = 8;
/** How many related operands are drawn at once. */
export const COLUMNS = 4;

export function kindOf(type: PtxType): OperandKind {
  const float = OPERAND_KINDS.find((kind) => type.startsWith(kind));
  return float ?? (PTX_TYPES[type].bits === 64 ? "integer64" : "integer");
}

const MAX_EXPONENT = { f16: 15, bf16: 127, f32: 127, f64: 1023 };
const PRECISION = { f16: 11, bf16: 8, f32: 24, f64: 53 };
type FloatKind = keyof typeof PRECISION;

/** Where some format or integer type ends. */
const EDGE_EXPONENTS = [7, 8, 15, 16, 23, 31, 32, 52, 63, 64, 127, -6, -9, -14, -16, -24, -126, -133, -149];
const SPECIAL_FLOATS = [0, 1, 0.5, 2, Number.POSITIVE_INFINITY];

/** A table, because `**` would take most of the time. */
const POWERS = Float64Array.from({ length: 2200 }, (_, index) => 2 ** (index - 1100));
const twoTo = (exponent: number): number => POWERS[exponent + 1100];

const scratch = new DataView(new ArrayBuffer(8));

function randomDouble(random: Random, kind: FloatKind): number {
  const top = MAX_EXPONENT[kind];
  const sign = random.chance(0.5) ? -1 : 1;
  const style = random.below(16);
  if (style === 0) return sign * random.pick(SPECIAL_FLOATS);
  let exponent = random.below(12) - 6;
  if (style < 3) exponent = random.below(2 * top) - top;
  else if (style < 5) exponent = random.pick(EDGE_EXPONENTS) + random.below(3) - 1;
  else if (style === 5) exponent = 2 - top - random.below(PRECISION[kind] + 1);
  else if (style === 6) exponent = top - random.below(2);
  else if (style === 7) exponent = random.below(64) - 32;

  let significand = 1 + random.word() / 2 ** 32 + (random.word() >>> 12) / 2 ** 52;
  if (random.chance(0.5)) {
    // A short significand, or its neighbour, makes exact results and ties likely.
    const scale = twoTo(random.below(PRECISION[kind]));
    significand = Math.round(significand * scale) / scale + (random.below(3) - 1) * twoTo(1 - PRECISION[kind]);
  }
  return sign * significand * twoTo(exponent);
}

function relatedDoubles(random: Random, kind: FloatKind): number[] {
  const row = [randomDouble(random, kind), randomDouble(random, kind), randomDouble(random, kind)];
  const nearOne = 1 + (random.below(5) - 2) * twoTo(-PRECISION[kind]);
  const edge = twoTo(random.chance(0.7) ? 1 - MAX_EXPONENT[kind] : MAX_EXPONENT[kind]);
  const style = random.below(16);
  if (style === 0) row[1] = row[0] * nearOne;
  else if (style === 1) row[1] = -row[0] * nearOne;
  else if (style === 2) row[1] = (edge / row[0]) * nearOne;
  else if (style === 3) row[1] = (row[0] / edge) * nearOne;
  if (random.chance(0.2)) row[2] = -row[0] * row[1] * nearOne;
  return row;
}

function randomWord(random: Random): number {
  const style = random.below(8);
  if (style === 0) return random.below(72);
  if (style === 1) return -random.below(72);
  if (style === 2) return (random.chance(0.5) ? 1 : -1) * twoTo(random.below(33)) + random.below(3) - 1;
  if (style === 3) return (random.word() >> random.below(32)) << random.below(32);
  if (style === 4) return random.word() >> random.below(32);
  return random.word();
}

/** Writes a float, or now and then any NaN. */
function writeFloat(view: DataView, at: number, kind: FloatKind, value: number, random: Random): void {
  const isNan = Number.isNaN(value) || random.chance(0.02);
  if (kind === "f64") {
    scratch.setFloat64(0, value, true);
    view.setUint32(at, isNan ? random.word() : scratch.getUint32(0, true), true);
    view.setUint32(at + 4, isNan ? random.word() | 0x7ff00000 : scratch.getUint32(4, true), true);
  } else if (kind === "f32") {
    if (isNan) view.setUint32(at, randomWord(random) | 0x7f800000, true);
    else view.setFloat32(at, value, true);
  } else if (kind === "bf16") {
    scratch.setFloat32(0, value);
    view.setUint16(at, isNan ? random.word() | 0x7f80 : scratch.getUint16(0), true);
  } else {
    // Scaled so, the exponent of an f32 is that of the f16.
    scratch.setFloat32(0, Math.min(Math.abs(value), 2 ** 16) * 2 ** -112);
    const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
    view.setUint16(at, isNan ? random.word() | 0x7c00 : sign | (scratch.getUint32(0) >>> 13), true);
  }
}

function writeIntegers(views: readonly DataView[], at: number, random: Random): void {
  for (const [column, view] of views.entries()) {
    const repeats = column > 0 && random.chance(0.1);
    const low = repeats ? views[0].getUint32(at, true) + random.below(3) - 1 : randomWord(random);
    const ownHigh = random.chance(0.25) ? low >> 31 : randomWord(random);
    view.setUint32(at, low, true);
    view.setUint32(at + 4, repeats ? views[0].getUint32(at + 4, true) : ownHigh, true);
  }
}

/** `COLUMNS` arrays of `count` slots; floats fill three. A smaller count gives the start of the same arrays. */
export function operandColumns(kind: OperandKind, count: number): Uint8Array[] {
  const random = new Random(kind);
  const views = Array.from({ length: COLUMNS }, () => new DataView(new ArrayBuffer(count * SLOT_BYTES)));
  for (let at = 0; at < count * SLOT_BYTES; at += SLOT_BYTES) {
    if (kind === "integer" || kind === "integer64") {
      writeIntegers(views, at, random);
      continue;
    }
    for (const offset of PRECISION[kind] < 16 ? [0, 2] : [0]) {
      const row = relatedDoubles(random, kind);
      for (let column = 0; column < row.length; column++)
        writeFloat(views[column], at + offset, kind, row[column], random);
    }
  }
  return views.map((view) => new Uint8Array(view.buffer));
}
