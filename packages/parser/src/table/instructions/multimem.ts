import type { Family, FormDefinition } from "../definition.ts";
import { BULK_SIZE, BYTE_MASK, GLOBAL_REDUCTIONS } from "./async-copy.ts";
import { SCOPE } from "./sets.ts";

const MULTIMEM = "8.1 sm_90";
const FP8_GATE = "8.6 sm_100f sm_110f sm_120a sm_121a";

/** An access is 32 to 128 bits wide. */
const HALVES = [".v2|v4|v8.f16|bf16", "{.v2|v4}.f16x2|bf16x2"];
const FP8 = [".v4|v8.e4m3|e5m2", ".v2|v4|v8.e4m3x2|e5m2x2", "{.v2|v4}.e4m3x4|e5m2x4"];
const FLOATS = ["{.v2|v4}.f32", ".f64"];
const INTEGER_REDUCTIONS = [".add.u32|s32|u64", ".min|max.u32|s32|u64|s64", ".and|or|xor.b32|b64"];

function loads(head: string): FormDefinition[] {
  const load = (types: string): string => `${head}{.global}${types} d*v, [a]`;
  return [
    ...INTEGER_REDUCTIONS.map(load),
    ...FLOATS.map((types) => load(`.add${types}`)),
    ...HALVES.flatMap((types) => [load(`.add{.acc::f32}${types}`), load(`.min|max${types}`)]),
    ...FP8.flatMap((types) => [load(`.add{.acc::f16}${types}`), load(`.min|max${types}`)]).map(
      (form): FormDefinition => [form, FP8_GATE],
    ),
  ];
}

function stores(head: string): FormDefinition[] {
  const store = (types: string): string => `${head}{.global}${types} [a], b*v`;
  return [
    ...[".b32|b64|u32|u64|s32|s64", ...FLOATS, ...HALVES].map(store),
    ...FP8.map((types): FormDefinition => [store(types), FP8_GATE]),
  ];
}

export const MULTIMEM_ACCESS: Family = {
  title: "Multimem",
  instructions: {
    "multimem.ld_reduce": {
      summary: "Loads an address from every device that shares it, and reduces the values.",
      since: MULTIMEM,
      gates: { ".acc::f32": "8.2" },
      forms: () => [...loads("multimem.ld_reduce{.weak}"), ...loads(`multimem.ld_reduce.relaxed|acquire.${SCOPE}`)],
    },
    "multimem.st": {
      summary: "Stores to an address on every device that shares it.",
      since: MULTIMEM,
      forms: () => [...stores("multimem.st{.weak}"), ...stores(`multimem.st.relaxed|release.${SCOPE}`)],
    },
    "multimem.red": {
      summary: "Updates an address on every device that shares it.",
      since: MULTIMEM,
      forms: () =>
        [...INTEGER_REDUCTIONS, ...[...FLOATS, ...HALVES].map((types) => `.add${types}`)].map(
          (operation) => `multimem.red{.relaxed|release.${SCOPE}}{.global}${operation} [a], b*v`,
        ),
    },
    "multimem.cp.async.bulk": {
      summary: "Starts copying shared memory to every device that shares an address.",
      since: "9.1 sm_90",
      gates: { ".cp_mask": "sm_100" },
      forms: [
        `multimem.cp.async.bulk.global.shared::cta.bulk_group{.cp_mask} [to], [from], ${BULK_SIZE}, ${BYTE_MASK}`,
      ],
    },
    "multimem.cp.reduce.async.bulk": {
      summary: "Starts combining shared memory into every device that shares an address.",
      since: "9.1 sm_90",
      forms: () =>
        GLOBAL_REDUCTIONS.map(
          (operation) =>
            `multimem.cp.reduce.async.bulk.global.shared::cta.bulk_group.${operation} [to], [from], ${BULK_SIZE}`,
        ),
    },
  },
};
