import type { Family, FormDefinition } from "../definition.ts";
import { BITS, FTZ_GATE, INTEGER, SCALAR, SIGNED, UNSIGNED } from "./sets.ts";

const ORDER = "eq|ne|lt|le|gt|ge";
const FLOAT_ORDER = `${ORDER}|equ|neu|ltu|leu|gtu|geu|num|nan`;
const HALVES = "4.2 sm_53";
const BRAIN = "7.8 sm_90";

/** Which comparisons go with which source types. */
const SOURCES = [
  ["eq|ne", BITS],
  [ORDER, SIGNED],
  [`${ORDER}|lo|ls|hi|hs`, UNSIGNED],
  [`${FLOAT_ORDER}{.ftz}`, "f32"],
  [FLOAT_ORDER, "f64"],
];

/** A comparison, and the same combined with a predicate. */
function comparing(head: string, types: string, operands: string, since = "1.0"): FormDefinition[] {
  return [
    [`${head}.${types} ${operands}`, since],
    [`${head}.and|or|xor.${types} ${operands}, c:pred`, since],
  ];
}

const set = (test: string, types: string, since?: string): FormDefinition[] =>
  comparing(`set.${test}`, types, "d, a:2, b:2", since);
const setp = (test: string, type: string, results: string, since?: string): FormDefinition[] =>
  comparing(`setp.${test}`, type, `${results}, a, b`, since);

export const COMPARISON: Family = {
  title: "Comparison and selection",
  instructions: {
    set: {
      summary: "Compares a with b, and writes all ones or 1.0 for true and zero for false.",
      gates: FTZ_GATE,
      forms: () => [
        ...SOURCES.flatMap(([test, types]) => set(test, `u32|s32|f32.${types}`)),
        ...SOURCES.flatMap(([test, types]) => set(test, `f16.${types}`, HALVES)),
        ...SOURCES.flatMap(([test, types]) => set(test.replace("{.ftz}", ""), `bf16.${types}`, BRAIN)),
        ...set(`${FLOAT_ORDER}{.ftz}`, "f16.f16", HALVES),
        ...set(`${FLOAT_ORDER}{.ftz}`, "f16x2.f16x2", HALVES),
        ...set(`${FLOAT_ORDER}{.ftz}`, "u16|s16|u32|s32.f16", "6.5 sm_53"),
        ...set(`${FLOAT_ORDER}{.ftz}`, "u32|s32.f16x2", "6.5 sm_53"),
        ...set(FLOAT_ORDER, "bf16.f16|bf16", BRAIN),
        ...set(FLOAT_ORDER, "u16|s16|u32|s32.bf16", BRAIN),
        ...set(FLOAT_ORDER, "bf16x2|u32|s32.bf16x2", BRAIN),
      ],
    },
    setp: {
      summary: "Compares a with b into a predicate, and the opposite result into a second one.",
      gates: FTZ_GATE,
      forms: () => [
        ...SOURCES.flatMap(([test, types]) => setp(test, types, "_d:pred{|p}")),
        ...setp(`${FLOAT_ORDER}{.ftz}`, "f16", "_d:pred", HALVES),
        ...setp(`${FLOAT_ORDER}{.ftz}`, "f16x2", "d:pred|p", HALVES),
        ...setp(FLOAT_ORDER, "bf16", "d:pred", BRAIN),
        ...setp(FLOAT_ORDER, "bf16x2", "d:pred|p", BRAIN),
      ],
    },
    selp: { summary: "Picks a if the predicate holds, else b.", forms: [`selp.${SCALAR} d, a, b, c:pred`] },
    slct: {
      summary: "Picks a if c is zero or more, else b.",
      gates: FTZ_GATE,
      forms: [`slct.${SCALAR}.s32 d, a, b, c:2`, `slct{.ftz}.${SCALAR}.f32 d, a, b, c:2`],
    },
  },
};

export const LOGIC: Family = {
  title: "Logic and shifts",
  instructions: {
    and: { summary: "Keeps the bits that both operands have.", forms: [`and.${BITS}|pred d, a, b`] },
    or: { summary: "Keeps the bits that either operand has.", forms: [`or.${BITS}|pred d, a, b`] },
    xor: { summary: "Keeps the bits in which the operands differ.", forms: [`xor.${BITS}|pred d, a, b`] },
    not: { summary: "Inverts every bit.", forms: [`not.${BITS}|pred d, a`] },
    cnot: { summary: "Gives 1 for zero and 0 for anything else.", forms: [`cnot.${BITS} d, a`] },
    lop3: {
      summary: "Applies any bitwise function of three inputs, given as a truth table.",
      forms: [
        ["lop3.b32 _d, a, b, c, #table", "4.3 sm_50"],
        ["lop3.or|and.b32 _d|p, a, b, c, #table, q:pred", "8.2 sm_70"],
      ],
    },
    shf: {
      summary: "Shifts the 64 bits of b:a and keeps one half.",
      since: "3.1 sm_32",
      forms: ["shf.l|r.clamp|wrap.b32 d, a, b, c:u32"],
    },
    shl: { summary: "Shifts left, filling with zeros.", forms: [`shl.${BITS} d, a, b:u32`] },
    shr: {
      summary: "Shifts right, filling with the sign of a signed type.",
      forms: [`shr.${BITS}|${INTEGER} d, a, b:u32`],
    },
  },
};
