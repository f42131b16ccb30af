import type { Family, InstructionDefinition } from "../definition.ts";
import { INTEGER, SIGNED, WORD } from "./sets.ts";

const LONG = "u32|s32|u64|s64";
const PACKED = "8.0 sm_90";
const WIDE_CARRY = { ".u64 .s64": "4.3 sm_20" };
/** ptxas takes a 64-bit operation that only reads the carry wherever it takes a 32-bit one. */
const WIDE_CARRY_OUT = { ".cc+.u64 .cc+.s64": "4.3 sm_20" };

const extremum = (opcode: string, summary: string): InstructionDefinition => ({
  summary,
  forms: [
    `${opcode}.${INTEGER} d, a, b`,
    [`${opcode}.relu.s32|s16x2 d, a, b`, PACKED],
    [`${opcode}.u16x2|s16x2 d, a, b`, PACKED],
  ],
});

export const INTEGER_ARITHMETIC: Family = {
  title: "Integer arithmetic",
  instructions: {
    add: {
      summary: "Adds two integers.",
      forms: [`add.${INTEGER} d, a, b`, "add.sat.s32 d, a, b", ["add.u16x2|s16x2 d, a, b", PACKED]],
    },
    sub: { summary: "Subtracts b from a.", forms: [`sub.${INTEGER} d, a, b`, "sub.sat.s32 d, a, b"] },
    mul: {
      summary: "Multiplies two integers, keeping the low half, the high half or all of the product.",
      forms: [`mul.lo|hi.${INTEGER} d, a, b`, "mul.wide.u16|u32|s16|s32 d:wide, a, b"],
    },
    mad: {
      summary: "Multiplies a by b and adds c to the chosen part of the product.",
      forms: [
        `mad.lo|hi.${INTEGER} d, a, b, c`,
        "mad.wide.u16|u32|s16|s32 d:wide, a, b, c:wide",
        "mad.hi.sat.s32 d, a, b, c",
      ],
    },
    mul24: { summary: "Multiplies two 24-bit integers.", forms: [`mul24.lo|hi.${WORD} d, a, b`] },
    mad24: {
      summary: "Multiplies two 24-bit integers and adds c.",
      forms: [`mad24.lo|hi.${WORD} d, a, b, c`, "mad24.hi.sat.s32 d, a, b, c"],
    },
    sad: { summary: "Adds the distance between a and b to c.", forms: [`sad.${INTEGER} d, a, b, c`] },
    div: { summary: "Divides a by b, rounding towards zero.", forms: [`div.${INTEGER} d, a, b`] },
    rem: { summary: "Gives the remainder of a divided by b.", forms: [`rem.${INTEGER} d, a, b`] },
    abs: { summary: "Gives an integer's magnitude.", forms: [`abs.${SIGNED} d, a`] },
    neg: { summary: "Negates an integer.", forms: [`neg.${SIGNED} d, a`] },
    min: extremum("min", "Picks the smaller integer."),
    max: extremum("max", "Picks the larger integer."),
    popc: { summary: "Counts the bits that are set.", since: "2.0 sm_20", forms: ["popc.b32|b64 d:u32, a"] },
    clz: {
      summary: "Counts the zeros above the highest set bit.",
      since: "2.0 sm_20",
      forms: ["clz.b32|b64 d:u32, a"],
    },
    bfind: {
      summary: "Finds the highest bit that differs from the sign.",
      since: "2.0 sm_20",
      forms: [`bfind{.shiftamt}.${LONG} d:u32, a`],
    },
    fns: {
      summary: "Finds the n-th set bit, counting up or down from a base.",
      since: "6.0 sm_30",
      forms: ["fns.b32 d, mask, base, offset:s32"],
    },
    brev: { summary: "Reverses the order of the bits.", since: "2.0 sm_20", forms: ["brev.b32|b64 d, a"] },
    bfe: {
      summary: "Extracts a bit field and extends it by the type's sign.",
      since: "2.0 sm_20",
      forms: [`bfe.${LONG} d, a, position:u32(0..255), length:u32(0..255)`],
    },
    bfi: {
      summary: "Inserts the low bits of a as a field of b.",
      since: "2.0 sm_20",
      forms: ["bfi.b32|b64 d, a, b, position:u32(0..255), length:u32(0..255)"],
    },
    szext: {
      summary: "Extends the low b bits of a by the type's sign.",
      since: "7.6 sm_70",
      forms: [`szext.clamp|wrap.${WORD} d, a, b:u32`],
    },
    bmsk: {
      summary: "Makes a mask of b bits that starts at bit a.",
      since: "7.6 sm_70",
      forms: ["bmsk.clamp|wrap.b32 d:u32, a:u32, b:u32"],
    },
    dp4a: {
      summary: "Adds the dot product of four byte pairs to c.",
      since: "5.0 sm_61",
      forms: ["dp4a.u32.u32 d, a, b, c", `dp4a.s32.${WORD} d, a, b:2, c`, "dp4a.u32.s32 d:s32, a, b:2, c:s32"],
    },
    dp2a: {
      summary: "Adds the dot product of two half-words and two bytes to c.",
      since: "5.0 sm_61",
      forms: [
        "dp2a.lo|hi.u32.u32 d, a, b, c",
        `dp2a.lo|hi.s32.${WORD} d, a, b:2, c`,
        "dp2a.lo|hi.u32.s32 d:s32, a, b:2, c:s32",
      ],
    },
    "add.cc": {
      summary: "Adds, and sets the carry flag.",
      since: "1.2",
      gates: WIDE_CARRY,
      forms: [`add.cc.${LONG} d, a, b`],
    },
    addc: {
      summary: "Adds with the carry flag.",
      since: "1.2",
      gates: WIDE_CARRY_OUT,
      forms: [`addc{.cc}.${LONG} d, a, b`],
    },
    "sub.cc": {
      summary: "Subtracts, and records the borrow in the carry flag.",
      since: "1.3",
      gates: WIDE_CARRY,
      forms: [`sub.cc.${LONG} d, a, b`],
    },
    subc: {
      summary: "Subtracts with the borrow that the carry flag records.",
      since: "1.3",
      gates: WIDE_CARRY_OUT,
      forms: [`subc{.cc}.${LONG} d, a, b`],
    },
    "mad.cc": {
      summary: "Multiplies and adds, and sets the carry flag.",
      since: "3.0 sm_20",
      gates: WIDE_CARRY,
      forms: [`mad.lo|hi.cc.${LONG} d, a, b, c`],
    },
    madc: {
      summary: "Multiplies and adds with the carry flag.",
      since: "3.0 sm_20",
      gates: WIDE_CARRY_OUT,
      forms: [`madc.lo|hi{.cc}.${LONG} d, a, b, c`],
    },
  },
};
