// Random elements, drawn so as to show how a matrix unit aligns, cuts off and rounds.

import { PTX_TYPES, type PtxType } from "@ptxkit/parser";
import type { Random } from "../random-kernels/random.ts";

export type Role = "a" | "b" | "c";

export interface Regime {
  readonly name: string;
  /** The usual exponent of a product, given the accumulator's exponent bias. */
  readonly exponent?: (bias: number) => number;
  /** How far an element's exponent strays. */
  readonly spread: number;
  readonly zeros?: number;
  readonly specials?: number;
  readonly fraction?: "short" | "half" | "full";
  /** A is subnormal and B is large. */
  readonly lopsided?: boolean;
  /** All factors but the first of each line are this much smaller in exponent, so they only break ties. */
  readonly drop?: number;
}

export const REGIMES: readonly Regime[] = [
  { name: "exact", spread: 1, fraction: "short" },
  { name: "close", spread: 1 },
  { name: "spread", spread: 6 },
  { name: "few terms", spread: 6, zeros: 0.7 },
  { name: "zeros", spread: 1, zeros: 0.95, fraction: "short" },
  { name: "carries", spread: 0, fraction: "full" },
  { name: "subnormal sums", exponent: (bias) => -bias - 4, spread: 3, zeros: 0.2 },
  { name: "underflow", exponent: (bias) => -bias - 18, spread: 4, zeros: 0.4 },
  { name: "overflow", exponent: (bias) => bias - 4, spread: 2 },
  { name: "subnormal factors", spread: 3, zeros: 0.3, lopsided: true },
  { name: "specials", spread: 2, zeros: 0.2, specials: 0.03 },
  { name: "ties", spread: 2, zeros: 0.4, fraction: "half", drop: 13 },
  { name: "subnormal ties", exponent: (bias) => -bias - 9, spread: 1, zeros: 0.4, fraction: "short", drop: 11 },
  { name: "any", spread: 1024, zeros: 0.3 },
];

const EXPONENT_BITS: Partial<Record<PtxType, number>> = { f16: 5, bf16: 8, tf32: 8, e4m3: 4, e5m2: 5, f32: 8, f64: 11 };

export interface Population {
  readonly regime: Regime;
  readonly role: Role;
  /** Of A, of B, and of the accumulator. */
  readonly types: Readonly<Record<Role, PtxType>>;
}

function biasOf(type: PtxType): number {
  return 2 ** ((EXPONENT_BITS[type] ?? 1) - 1) - 1;
}

function usualExponent({ regime, types }: Population, role: Role): number {
  const population = { regime, types, role };
  if (role === "c") return usualExponent(population, "a") + usualExponent(population, "b");
  const bias = biasOf(types[role]);
  if (regime.lopsided) return role === "a" ? -bias - 2 : bias - 3;
  const wanted = Math.round((regime.exponent?.(biasOf(types.c)) ?? 0) / 2);
  return Math.min(Math.max(wanted, -bias - 2), bias);
}

/** The bits of a float of `width` bits; for an f64, its high word. */
function floatBits(random: Random, population: Population, width: number, usual: number): number {
  const { regime, role, types } = population;
  const bias = biasOf(types[role]);
  const unit = 2 ** (width - 1 - (EXPONENT_BITS[types[role]] ?? 0));
  const sign = regime.fraction !== "full" && random.chance(0.5) ? 2 ** (width - 1) : 0;
  const special = (2 * bias + 1) * unit;
  if (random.chance(regime.zeros ?? 0)) return sign;
  if (random.chance(regime.specials ?? 0)) return sign + special + random.pick([0, 0, unit - 1, random.below(unit)]);

  const fractions = {
    short: (random.below(2) * unit) / 2,
    half: Math.floor((random.below(32) * unit) / 32),
    full: unit - 1 - random.below(unit / 32),
  };
  const fraction = regime.fraction ? fractions[regime.fraction] : random.below(unit);
  const spread = Math.min(regime.spread * (role === "c" ? 2 : 1), bias + 2);
  const field = Math.min(bias + usual + random.below(2 * spread + 1) - spread, 2 * bias);
  return sign + (field > 0 ? field * unit + fraction : Math.floor((unit + fraction) / 2 ** (1 - field)));
}

/** Half of the accumulators are close to overflowing. */
function integerBits(random: Random, role: Role): number {
  if (role !== "c" || random.chance(0.5)) return random.word();
  return 2 ** 31 + ((random.word() | 0) >> (12 + random.below(14)));
}

/** `count` words of packed elements. The words of an f64 come low first. */
export function drawWords(random: Random, population: Population, count: number): Uint32Array {
  const { regime, role, types } = population;
  const words = new Uint32Array(count);
  if (!(types[role] in EXPONENT_BITS)) return words.map(() => integerBits(random, role));

  const { bits } = PTX_TYPES[types[role]];
  const width = Math.min(bits, 32);
  const usual = usualExponent(population, role);
  for (let index = 0; index < count; index++) {
    if (bits === 64) index++;
    for (let at = 0; at < 32; at += width) {
      const leads = role === "c" || (at === 0 && index % 4 === 0);
      words[index] |= floatBits(random, population, width, usual - (leads ? 0 : (regime.drop ?? 0))) << at;
    }
    const isPlain = regime.fraction === "short" || (words[index] & 0xfffff) === 0;
    if (bits === 64 && !isPlain) words[index - 1] = random.word();
  }
  return words;
}
