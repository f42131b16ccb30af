import type { Family, FormDefinition } from "../definition.ts";
import { NARROW_FLOAT_TARGETS, ROUNDING } from "./sets.ts";

const INTEGERS = ["u32", "s32", "u64", "s64", "u16", "s16", "u8", "s8"];
const FLOATS = ["f32", "f64", "f16", "bf16"];
const TO_INTEGRAL = "rni|rzi|rmi|rpi";
const FP8 = "e4m3x2|e5m2x2";
const FP6_AND_FP4 = "e2m3x2|e3m2x2|e2m1x2";
const NARROW_FLOATS = `8.6 ${NARROW_FLOAT_TARGETS}`;
const STOCHASTIC = "8.7 sm_100a sm_103a";
const SCALED = "9.1 sm_100a sm_103a sm_110a sm_120a sm_121a";
const SCALE = "scale:b16 if .scaled::n2::ue8m0";
const SATFINITE = { ".satfinite": "8.1" };

const bitsOf = (type: string): number => Number(type.replace(/\D+/, ""));

/** `.sat` is refused where every source value fits the destination. */
function betweenIntegers(to: string): FormDefinition[] {
  const fits = (from: string): boolean =>
    from[0] === to[0] ? bitsOf(from) <= bitsOf(to) : from[0] === "u" && bitsOf(from) < bitsOf(to);
  const clamped = INTEGERS.filter((from) => !fits(from));
  return [`cvt.${to}.${INTEGERS.join("|")} ~d, ~%a:2`, `cvt.sat.${to}.${clamped.join("|")} ~d, ~%a:2`];
}

/** A conversion between scalar types, of which at least one is a float. */
function scalar(rounding: string, to: string, from: string): FormDefinition {
  const pair = [to, from];
  const hasBrain = pair.includes("bf16");
  const flags = (pair.includes("f32") ? "{.ftz}" : "") + (hasBrain ? "" : "{.sat}");
  const syntax = `cvt${rounding}${flags}.${to}.${from} ${hasBrain ? "d, a:2" : "~d, ~a:2"}`;
  const flushedLater = from === "f32" ? ".ftz+.u64 .ftz+.s64 .ftz+.f64" : ".ftz+.u8 .ftz+.s8";
  if (!hasBrain) return [syntax, "1.0", { ".ftz": "1.4", [flushedLater]: "1.5" }];
  if (to === "f32") return [syntax, "7.1 sm_80", { ".ftz": "7.8 sm_90" }];
  return from === "f32" ? [syntax, "7.0 sm_80"] : [syntax, "7.8 sm_90"];
}

function betweenFloats(to: string, from: string): FormDefinition {
  if (to === from) return scalar(`{.${TO_INTEGRAL}}`, to, from);
  if (bitsOf(to) === bitsOf(from)) return scalar(`{.${ROUNDING}}`, to, from);
  if (bitsOf(to) < bitsOf(from)) return scalar(`.${ROUNDING}`, to, from);
  return scalar(from === "bf16" ? `{.${ROUNDING}}` : "", to, from);
}

export const CONVERSION: Family = {
  title: "Conversion",
  instructions: {
    cvt: {
      summary: "Converts a value from the second type to the first.",
      forms: () => [
        ...INTEGERS.flatMap(betweenIntegers),
        ...FLOATS.flatMap((float) => [
          scalar(`.${TO_INTEGRAL}`, INTEGERS.join("|"), float),
          scalar(`.${ROUNDING}`, float, INTEGERS.join("|")),
          ...FLOATS.map((from) => betweenFloats(float, from)),
        ]),
        ["cvt.rn|rz.relu{.satfinite}.f16|bf16.f32 d, a:2", "7.0 sm_80", SATFINITE],
        ["cvt.rn|rz.satfinite.f16.f32 ~d, ~a:2", "8.1 sm_70"],
        ["cvt.rn|rz.satfinite.bf16.f32 d, a:2", "8.1 sm_80"],
        ["cvt.rn|rz{.relu}{.satfinite}.f16x2|bf16x2.f32 d, a:2, b:2", "7.0 sm_80", SATFINITE],
        ["cvt.rna{.satfinite}.tf32.f32 d, a:2", "7.0 sm_80", SATFINITE],
        ["cvt.rn|rz{.satfinite}{.relu}.tf32.f32 d, a:2", "7.8 sm_90", { ".satfinite": "8.6 sm_100" }],
        ...["7.8 sm_90", "8.1 sm_89"].flatMap((since): FormDefinition[] => [
          [`cvt.rn.satfinite{.relu}.${FP8}.f32 d, a:2, b:2`, since],
          [`cvt.rn.satfinite{.relu}.${FP8}.f16x2 d, a:2`, since],
          [`cvt.rn{.relu}.f16x2.${FP8} d, a:2`, since],
        ]),
        [`cvt.rn.satfinite{.relu}.${FP6_AND_FP4}.f32 d, a:2, b:2`, NARROW_FLOATS],
        [`cvt.rn{.relu}.f16x2.${FP6_AND_FP4} d, a:2`, NARROW_FLOATS],
        ["cvt.rz|rp{.satfinite}.ue8m0x2.f32 d, a:2, b:2", NARROW_FLOATS],
        ["cvt.rz|rp{.satfinite}.ue8m0x2.bf16x2 d, a:2", NARROW_FLOATS],
        ["cvt.rn.bf16x2.ue8m0x2 d, a:2", NARROW_FLOATS],
        ["cvt.rs{.relu}{.satfinite}.f16x2|bf16x2.f32 d, a:2, b:2, rbits:b32", STOCHASTIC],
        ["cvt.rs{.relu}.satfinite.e4m3x4|e5m2x4|e2m3x4|e3m2x4|e2m1x4.f32 d, a:2*4, rbits:b32", STOCHASTIC],
        [`cvt.rn.satfinite{.relu}.${FP8}.bf16x2 d, a:2`, `9.1 ${NARROW_FLOAT_TARGETS}`],
        [`cvt.rn.satfinite{.relu}.${FP6_AND_FP4}.f16x2|bf16x2 d, a:2`, `9.1 ${NARROW_FLOAT_TARGETS}`],
        [`cvt.rn.satfinite{.relu}{.scaled::n2::ue8m0}.s2f6x2.f32 d, a:2, b:2, ${SCALE}`, SCALED],
        [`cvt.rn.satfinite{.relu}{.scaled::n2::ue8m0}.s2f6x2.bf16x2 d, a:2, ${SCALE}`, SCALED],
        [`cvt.rn{.satfinite}{.relu}{.scaled::n2::ue8m0}.bf16x2.s2f6x2 d, a:2, ${SCALE}`, SCALED],
      ],
    },
    "cvt.pack": {
      summary: "Clamps two integers to a narrow type and packs them into one word.",
      since: "6.5 sm_72",
      gates: { ".u4 .s4 .u2 .s2": "sm_75" },
      forms: [
        "cvt.pack.sat.u16|s16.s32 d:u32, a:2, b:2",
        "cvt.pack.sat.u8|s8|u4|s4|u2|s2.s32.b32 d:u32, a:2, b:2, c:3",
      ],
    },
  },
};
