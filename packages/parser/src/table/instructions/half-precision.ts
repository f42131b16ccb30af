import type { Family, FormDefinition, InstructionDefinition } from "../definition.ts";
import { ROUNDING } from "./sets.ts";

const HALF = "f16|f16x2";
const BRAIN = "bf16|bf16x2";
const MIXED = "8.6 sm_100";

const basic = (opcode: string): FormDefinition[] => [
  [`${opcode}{.rn}{.ftz}{.sat}.${HALF} d, a, b`, "4.2 sm_53"],
  [`${opcode}{.rn}.${BRAIN} d, a, b`, "7.8 sm_90"],
];

const mixed = (opcode: string): FormDefinition => [`${opcode}{.${ROUNDING}}{.sat}.f32.f16|bf16 d, a:2, c`, MIXED];

const sign = (opcode: string, since: string): FormDefinition[] => [
  [`${opcode}{.ftz}.${HALF} d, a`, since],
  [`${opcode}.${BRAIN} d, a`, "7.0 sm_80"],
];

const extremum = (opcode: string, summary: string): InstructionDefinition => ({
  summary,
  since: "7.0 sm_80",
  gates: { ".xorsign": "7.2 sm_86" },
  forms: [`${opcode}{.ftz}{.NaN}{.xorsign.abs}.${HALF} d, a, b`, `${opcode}{.NaN}{.xorsign.abs}.${BRAIN} d, a, b`],
});

export const HALF_PRECISION: Family = {
  title: "Half and mixed precision",
  instructions: {
    add: { summary: "Adds 16-bit floats, singly or in pairs.", forms: [...basic("add"), mixed("add")] },
    sub: { summary: "Subtracts 16-bit floats, singly or in pairs.", forms: [...basic("sub"), mixed("sub")] },
    mul: { summary: "Multiplies 16-bit floats, singly or in pairs.", forms: basic("mul") },
    fma: {
      summary: "Computes a * b + c on 16-bit floats with a single rounding.",
      forms: [
        [`fma.rn{.ftz}{.sat|relu}.${HALF} d, a, b, c`, "4.2 sm_53", { ".relu": "7.0 sm_80" }],
        [`fma.rn{.relu}.${BRAIN} d, a, b, c`, "7.0 sm_80"],
        [`fma.rn.oob{.relu}.${HALF}|${BRAIN} d, a, b, c`, "8.1 sm_90"],
        [`fma.${ROUNDING}{.sat}.f32.f16|bf16 d, a:2, b:2, c`, MIXED],
      ],
    },
    neg: { summary: "Negates 16-bit floats.", forms: sign("neg", "6.0 sm_53") },
    abs: { summary: "Gives the magnitude of 16-bit floats.", forms: sign("abs", "6.5 sm_53") },
    min: extremum("min", "Picks the smaller 16-bit float."),
    max: extremum("max", "Picks the larger 16-bit float."),
    tanh: {
      summary: "Approximates the hyperbolic tangent of 16-bit floats.",
      forms: [
        [`tanh.approx.${HALF} d, a`, "7.0 sm_75"],
        [`tanh.approx.${BRAIN} d, a`, "7.8 sm_90"],
      ],
    },
    ex2: {
      summary: "Approximates 2 to the power of 16-bit floats.",
      forms: [
        [`ex2.approx.${HALF} d, a`, "7.0 sm_75"],
        [`ex2.approx.ftz.${BRAIN} d, a`, "7.8 sm_90"],
      ],
    },
  },
};
