import type { Family, FormDefinition } from "../definition.ts";
import { CACHE_GATES, CACHE_HINT, CACHE_POLICY, COMPLETE_TX, SCOPE, SHARED, SPACE_GATES } from "./sets.ts";

const VECTORS = "8.1 sm_90";
const LONG_ADD = {
  ".u64 .b64": "1.2 sm_12",
  ".shared+.u64 .shared+.b64 .shared::cta+.u64 .shared::cta+.b64": "2.0 sm_20",
};
const LONG_OTHERS = { ".u64 .s64 .b64": "3.1 sm_32" };

const GATES = {
  ...SPACE_GATES,
  ...CACHE_GATES,
  ".global": "sm_11",
  ".shared .shared::cta": "1.2 sm_12",
  generic: "2.0 sm_20",
  ".cta .gpu .sys": "5.0 sm_60",
  ".relaxed .acquire .release .acq_rel": "6.0 sm_70",
  ".b128+.sys": "8.4",
};

/** The operations that atom and red share. `result` is atom's first operand. */
function reductions(head: string, result: string, since: string): FormDefinition[] {
  const scalar = `${head}{.global|${SHARED}}${CACHE_HINT}`;
  const vector = `${head}{.global}${CACHE_HINT}`;
  const operands = `${result && `${result}, `}[a], b, ${CACHE_POLICY}`;
  const vectors = `${result && `${result}*v, `}[a], b*v, ${CACHE_POLICY}`;
  return [
    [`${scalar}.add.u32|s32|u64 ${operands}`, since, LONG_ADD],
    [`${scalar}.inc|dec.u32 ${operands}`, since],
    [`${scalar}.min|max.u32|s32|u64|s64 ${operands}`, since, LONG_OTHERS],
    [`${scalar}.and|or|xor.b32|b64 ${operands}`, since, LONG_OTHERS],
    [`${scalar}.add.f32 ${operands}`, "2.0 sm_20"],
    [`${scalar}.add.f64 ${operands}`, "5.0 sm_60"],
    [`${scalar}.add.noftz.f16x2 ${operands}`, "6.2 sm_60"],
    [`${scalar}.add.noftz.f16 ${operands}`, "6.3 sm_70"],
    [`${scalar}.add.noftz.bf16|bf16x2 ${operands}`, "7.8 sm_90"],
    [`${vector}.add.v2|v4.f32 ${vectors}`, VECTORS],
    [`${vector}.add|min|max.noftz.v2|v4|v8.f16|bf16 ${vectors}`, VECTORS],
    [`${vector}.add|min|max.noftz.v2|v4.f16x2|bf16x2 ${vectors}`, VECTORS],
  ];
}

const ATOM = `atom{.relaxed|acquire|release|acq_rel}{.${SCOPE}}`;
const WIDE_SWAPS = { ...LONG_ADD, ".b16": "6.3 sm_70", ".b128": "8.3 sm_90" };

export const ATOMICS: Family = {
  title: "Atomics",
  instructions: {
    atom: {
      summary: "Updates memory in one indivisible step, and returns the value that it held.",
      gates: GATES,
      forms: () => [
        ...reductions(ATOM, "_d", "1.0"),
        [`${ATOM}{.global|${SHARED}}${CACHE_HINT}.exch.b32|b64|b128 _d, [a], b, ${CACHE_POLICY}`, "1.0", WIDE_SWAPS],
        [`${ATOM}{.global|${SHARED}}.cas.b32|b64|b16|b128 _d, [a], b, c`, "1.0", WIDE_SWAPS],
      ],
    },
    red: {
      summary: "Updates memory in one indivisible step, and returns nothing.",
      gates: GATES,
      forms: () => reductions(`red{.relaxed|release}{.${SCOPE}}`, "", "1.2"),
    },
    "red.async": {
      summary: "Starts an atomic update, whose completion an mbarrier can count.",
      since: "8.1 sm_90",
      forms: [
        ...["inc|dec.u32", "min|max.u32|s32", "and|or|xor.b32", "add.u32|s32|u64"].map(
          (operation) =>
            `red.async.relaxed.cluster{.shared::cluster}.${COMPLETE_TX}.${operation} [a], b, [mbar:shared]`,
        ),
        ["red.async{.mmio}.release.sys|gpu{.global}.add.u32|s32|u64|s64 [a], b", "8.7 sm_100"],
      ],
    },
  },
};
