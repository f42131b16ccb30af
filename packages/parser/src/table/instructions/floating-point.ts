import type { Family, FormDefinition, InstructionDefinition } from "../definition.ts";
import { FTZ_GATE, ROUNDING } from "./sets.ts";

const PAIRS = "8.6 sm_100";
/** Before PTX 1.4 an instruction did not say how it rounds. */
const UNSTATED = "until 1.3";

const basic = (opcode: string, summary: string): InstructionDefinition => ({
  summary,
  gates: FTZ_GATE,
  forms: [
    [`${opcode}{.${ROUNDING}}{.ftz}{.sat}.f32 d, a, b`, "1.0", { ".rm .rp": "2.0 sm_20" }],
    [`${opcode}{.${ROUNDING}}.f64 d, a, b`, "1.0", { ".rm .rp": "sm_13" }],
    [`${opcode}{.${ROUNDING}}{.ftz}.f32x2 d, a, b`, PAIRS],
  ],
});

const sign = (opcode: string, summary: string): InstructionDefinition => ({
  summary,
  gates: FTZ_GATE,
  forms: [`${opcode}{.ftz}.f32 d, a`, `${opcode}.f64 d, a`],
});

const extremum = (opcode: string, summary: string): InstructionDefinition => ({
  summary,
  gates: { ...FTZ_GATE, ".NaN": "7.0 sm_80", ".xorsign": "7.2 sm_86" },
  forms: [
    `${opcode}{.ftz}{.NaN}{.xorsign.abs}.f32 d, a, b`,
    [`${opcode}{.ftz}{.NaN}{.abs}.f32 d, a, b, c`, "8.8 sm_100"],
    `${opcode}.f64 d, a, b`,
  ],
});

/** The forms that div, rcp and sqrt share. */
const exactOrApproximate = (opcode: string, operands: string): FormDefinition[] => [
  [`${opcode}.approx{.ftz}.f32 ${operands}`, "1.4"],
  [`${opcode}.${ROUNDING}{.ftz}.f32 ${operands}`, "2.0 sm_20"],
  [`${opcode}.${ROUNDING}.f64 ${operands}`, "1.0", { ".rz .rm .rp": "2.0 sm_20" }],
  [`${opcode}.f32|f64 ${operands}`, UNSTATED],
];

const approximation = (opcode: string, summary: string): InstructionDefinition => ({
  summary,
  forms: [
    [`${opcode}.approx{.ftz}.f32 d, a`, "1.4"],
    [`${opcode}.f32 d, a`, UNSTATED],
  ],
});

export const FLOATING_POINT: Family = {
  title: "Floating point",
  instructions: {
    testp: {
      summary: "Tests which class of float a value belongs to.",
      since: "2.0 sm_20",
      forms: ["testp.finite|infinite|number|notanumber|normal|subnormal.f32|f64 d:pred, a"],
    },
    copysign: { summary: "Gives b with the sign of a.", since: "2.0 sm_20", forms: ["copysign.f32|f64 d, a, b"] },
    add: basic("add", "Adds two floats."),
    sub: basic("sub", "Subtracts the float b from a."),
    mul: basic("mul", "Multiplies two floats."),
    fma: {
      summary: "Computes a * b + c with a single rounding.",
      forms: [
        [`fma.${ROUNDING}{.ftz}{.sat}.f32 d, a, b, c`, "2.0 sm_20"],
        [`fma.${ROUNDING}.f64 d, a, b, c`, "1.4", { ".rm .rp": "sm_13" }],
        [`fma.${ROUNDING}{.ftz}.f32x2 d, a, b, c`, PAIRS],
      ],
    },
    mad: {
      summary: "Computes a * b + c: fused, but for f32 on sm_1x, which truncates the product.",
      gates: FTZ_GATE,
      forms: [
        [`mad.${ROUNDING}{.ftz}{.sat}.f32 d, a, b, c`, "2.0 sm_20"],
        [`mad.${ROUNDING}.f64 d, a, b, c`, "1.0", { ".rm .rp": "sm_13" }],
        ["mad{.ftz}{.sat}.f32 d, a, b, c", "until 3.1 sm_13"],
        ["mad.f64 d, a, b, c", UNSTATED],
      ],
    },
    div: {
      summary: "Divides two floats, exactly rounded or approximately.",
      forms: [...exactOrApproximate("div", "d, a, b"), ["div.full{.ftz}.f32 d, a, b", "1.4"]],
    },
    abs: sign("abs", "Gives a float's magnitude."),
    neg: sign("neg", "Negates a float."),
    min: extremum("min", "Picks the smaller float."),
    max: extremum("max", "Picks the larger float."),
    rcp: {
      summary: "Computes 1 / a.",
      gates: { ".rn": "1.4" },
      forms: [...exactOrApproximate("rcp", "d, a"), ["rcp.approx.ftz.f64 d, a", "2.1 sm_20"]],
    },
    sqrt: { summary: "Computes a square root.", forms: exactOrApproximate("sqrt", "d, a") },
    rsqrt: {
      summary: "Approximates 1 / sqrt(a).",
      forms: [
        ["rsqrt.approx{.ftz}.f32 d, a", "1.4"],
        ["rsqrt.approx{.ftz}.f64 d, a", "1.4", { ".ftz": "4.0 sm_20" }],
        ["rsqrt.f32|f64 d, a", UNSTATED],
      ],
    },
    sin: approximation("sin", "Approximates the sine of an angle in radians."),
    cos: approximation("cos", "Approximates the cosine of an angle in radians."),
    lg2: approximation("lg2", "Approximates the logarithm to base 2."),
    ex2: approximation("ex2", "Approximates 2 to the power a."),
    tanh: { summary: "Approximates the hyperbolic tangent.", since: "7.0 sm_75", forms: ["tanh.approx.f32 d, a"] },
  },
};
