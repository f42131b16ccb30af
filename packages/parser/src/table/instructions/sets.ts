// Choices and gates that several families share.

export const UNSIGNED = "u16|u32|u64";
export const SIGNED = "s16|s32|s64";
export const INTEGER = `${UNSIGNED}|${SIGNED}`;
export const BITS = "b16|b32|b64";
export const SCALAR = `${BITS}|${INTEGER}|f32|f64`;
export const WORD = "u32|s32";
export const SIZE = "u64|u32";

export const ROUNDING = "rn|rz|rm|rp";
export const SCOPE = "cta|cluster|gpu|sys";
export const SHARED_CTA = "shared|shared::cta";
export const SHARED = `${SHARED_CTA}|shared::cluster`;
export const COMPLETE_TX = "mbarrier::complete_tx::bytes";
export const CACHE_HINT = "{.L2::cache_hint}";
export const CACHE_POLICY = "policy:b64 if .L2::cache_hint";
export const PREFETCH_SIZE = "{.L2::64B|L2::128B|L2::256B}";

export const FTZ_GATE = { ".ftz": "1.4" };
export const SPACE_GATES = {
  ".shared::cta": "7.8",
  ".shared::cluster .cluster": "7.8 sm_90",
  ".param::entry .param::func": "8.3",
};
export const CACHE_GATES = {
  ".L2::64B .L2::128B": "7.4 sm_75",
  ".L2::256B .L2::cache_hint": "7.4 sm_80",
};

/** The families with tensor memory, and those with the narrowest float types. */
export const TENSOR_MEMORY_TARGETS = "sm_100f sm_110f";
export const NARROW_FLOAT_TARGETS = `${TENSOR_MEMORY_TARGETS} sm_120f`;

/** Turns "a|b" into the gate key ".a .b". */
export function anyOf(choices: string): string {
  return `.${choices.replaceAll("|", " .")}`;
}
