import type { Family, FormDefinition } from "../definition.ts";
import {
  anyOf,
  BITS,
  CACHE_GATES,
  CACHE_HINT,
  CACHE_POLICY,
  COMPLETE_TX,
  INTEGER,
  PREFETCH_SIZE,
  SCOPE,
  SHARED,
  SIZE,
  SPACE_GATES,
} from "./sets.ts";

const NARROW = "b8|b16|u8|u16|s8|s16";
const WORDS = "b32|u32|s32|f32";
const LONGS = "b64|u64|s64|f64";
const L1_EVICTION = "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate";
const L2_EVICTION = "L2::evict_normal|L2::evict_first|L2::evict_last";
const LOAD_CACHING = "ca|cg|cs|lu|cv";
const STORE_CACHING = "wb|cg|cs|wt";
const SHUFFLE = "up|down|bfly|idx";
const ADDRESSABLE = `global|const|local|${SHARED}|param|param::entry`;

const ACCESS_GATES = {
  ...SPACE_GATES,
  ...CACHE_GATES,
  generic: "2.0 sm_20",
  ".volatile": "1.1",
  [anyOf(`${LOAD_CACHING}|${STORE_CACHING}`)]: "2.0 sm_20",
  ".weak .relaxed .acquire .release": "6.0 sm_70",
  [anyOf(L1_EVICTION)]: "7.4 sm_70",
  ".mmio": "8.2 sm_70",
  ".b128": "8.3 sm_70",
  ".b128+.sys": "8.4",
  ".volatile+.local": "9.1",
};
const ADDRESSABLE_GATES = { ...SPACE_GATES, ".const": "3.1", ".param .param::entry": "7.7 sm_70" };

/** Every width of an access, up to 128 bits. */
function widths(head: string, operands: string): FormDefinition[] {
  return [
    `${head}{.v2|v4}.${WORDS}|${NARROW} ${operands}`,
    `${head}{.v2}.${LONGS} ${operands}`,
    `${head}.b128 ${operands}`,
  ];
}

/** The widths of global memory, which go up to 256 bits. */
function globalWidths(head: string, operands: string): FormDefinition[] {
  const wide = (types: string): FormDefinition => [`${head}{.${L2_EVICTION}}.${types} ${operands}`, "8.8 sm_100"];
  return [...widths(head, operands), wide(`v8.${WORDS}`), wide(`v4.${LONGS}`)];
}

const LOAD = `~d*v, [a], ${CACHE_POLICY}`;
const STORE = `[a], ~b*v, ${CACHE_POLICY}`;

export const DATA_MOVEMENT: Family = {
  title: "Data movement",
  instructions: {
    mov: {
      summary: "Copies a value, takes an address, or packs or unpacks a vector.",
      gates: { ".b128": "8.3 sm_70" },
      forms: [
        `mov.${BITS} d*v, &%a*v`,
        `mov.${INTEGER}|f32|f64|pred|b128 d, &%a`,
        `mov.v2|v4.${WORDS}|b16|u16|s16 d*v, %a*v`,
        `mov.v2.${LONGS} d*v, a*v`,
        ...["b16 b8*2", "b32 b16*2", "b32 b8*4", "b64 b32*2", "b64 b16*4", "b128 b64*2", "b128 b32*4"].flatMap(
          (row) => {
            const [whole, parts] = row.split(" ");
            return [`mov.${whole} d, %a:${parts}`, `mov.${whole} d:${parts}, %a`];
          },
        ),
      ],
    },
    shfl: {
      summary: "Reads a register of another lane, without synchronising.",
      since: "3.0 sm_30 until 6.3 sm_62",
      forms: [`shfl.${SHUFFLE}.b32 d{|p}, a, b, c`],
    },
    "shfl.sync": {
      summary: "Waits for the lanes of a mask, then reads a register of one of them.",
      since: "6.0 sm_30",
      forms: [`shfl.sync.${SHUFFLE}.b32 d{|p}, a, b, c, membermask:u32`],
    },
    prmt: {
      summary: "Picks four of the eight bytes of a and b.",
      since: "2.0 sm_20",
      forms: ["prmt.b32{.f4e|b4e|rc8|ecl|ecr|rc16} d, a, b, c"],
    },
    ld: {
      summary: "Loads from memory.",
      gates: ACCESS_GATES,
      forms: () => [
        ...globalWidths(`ld{.weak}{.global}{.${LOAD_CACHING}|${L1_EVICTION}}${CACHE_HINT}${PREFETCH_SIZE}`, LOAD),
        ...widths(`ld{.weak}.param|param::entry|param::func|const|local|${SHARED}{.${LOAD_CACHING}}`, LOAD),
        ...globalWidths(`ld.volatile{.global}${PREFETCH_SIZE}`, LOAD),
        ...widths(`ld.volatile.${SHARED}|local`, LOAD),
        ...globalWidths(`ld.relaxed|acquire.${SCOPE}{.global}{.${L1_EVICTION}}${CACHE_HINT}${PREFETCH_SIZE}`, LOAD),
        ...widths(`ld.relaxed|acquire.${SCOPE}.${SHARED}`, LOAD),
        `ld.mmio.relaxed.sys{.global}.${WORDS}|${LONGS}|${NARROW}|b128 ~d*v, [a]`,
      ],
    },
    "ld.global.nc": {
      summary: "Loads global memory that the kernel does not write, through the read-only cache.",
      since: "3.1 sm_32",
      gates: ACCESS_GATES,
      forms: () => globalWidths(`ld.global.nc{.ca|cg|cs|${L1_EVICTION}}${CACHE_HINT}${PREFETCH_SIZE}`, LOAD),
    },
    ldu: {
      summary: "Loads read-only global memory at an address that the whole warp shares.",
      since: "2.0 sm_20",
      gates: ACCESS_GATES,
      forms: () => widths("ldu{.global}", "~d*v, [a]"),
    },
    st: {
      summary: "Stores to memory.",
      gates: ACCESS_GATES,
      forms: () => [
        ...globalWidths(`st{.weak}{.global}{.${STORE_CACHING}|${L1_EVICTION}}${CACHE_HINT}`, STORE),
        ...widths(`st{.weak}.local|${SHARED}|param|param::func{.${STORE_CACHING}}`, STORE),
        ...globalWidths("st.volatile{.global}", STORE),
        ...widths(`st.volatile.${SHARED}|local`, STORE),
        ...globalWidths(`st.relaxed|release.${SCOPE}{.global}{.${L1_EVICTION}}${CACHE_HINT}`, STORE),
        ...widths(`st.relaxed|release.${SCOPE}.${SHARED}`, STORE),
        `st.mmio.relaxed.sys{.global}.${WORDS}|${LONGS}|${NARROW}|b128 [a], ~b*v`,
      ],
    },
    "st.async": {
      summary: "Starts a store, whose completion an mbarrier can count.",
      since: "8.1 sm_90",
      forms: [
        `st.async{.weak|cluster}{.shared::cluster}.${COMPLETE_TX}{.v2|v4}.${WORDS} [a], b*v, [mbar:shared]`,
        `st.async{.weak|cluster}{.shared::cluster}.${COMPLETE_TX}{.v2}.${LONGS} [a], b*v, [mbar:shared]`,
        [`st.async{.mmio}.release.sys|gpu{.global}.${WORDS}|${LONGS}|${NARROW} [a], b`, "8.7 sm_100"],
      ],
    },
    "st.bulk": {
      summary: "Zeroes a range of shared memory.",
      forms: [
        ["st.bulk{.weak}{.shared::cta} [a], size:u64(0..16777216 by 8), #value:u64(0)", "8.6 sm_100"],
        ["st.bulk{.weak}{.shared::cta} [a], size:u32(0..16777216 by 8), #value:u64(0)", "9.0 sm_100"],
      ],
    },
    prefetch: {
      summary: "Hints that an address will be read soon.",
      forms: [
        ["prefetch{.global|local}.L1|L2 [a]", "2.0 sm_20"],
        ["prefetch{.global}.L2::evict_last|L2::evict_normal [a]", "7.4 sm_80"],
        ["prefetch{.const|param}.tensormap [a]", "8.0 sm_90"],
      ],
    },
    prefetchu: {
      summary: "Hints that the whole warp will read an address soon.",
      since: "2.0 sm_20",
      forms: ["prefetchu.L1 [a]"],
    },
    applypriority: {
      summary: "Resets the eviction priority of a cache line.",
      since: "7.4 sm_80",
      forms: ["applypriority{.global}.L2::evict_normal [a], #size:u32(128)"],
    },
    discard: {
      summary: "Lets the cache drop a line without writing it back.",
      since: "7.4 sm_80",
      forms: ["discard{.global}.L2 [a], #size:u32(128)"],
    },
    createpolicy: {
      summary: "Makes a cache policy for .L2::cache_hint.",
      since: "7.4 sm_80",
      forms: () => {
        const priorities = `${L2_EVICTION}|L2::evict_unchanged{.L2::evict_first|L2::evict_unchanged}`;
        return [
          `createpolicy.range{.global}.${priorities}.b64 d:u64, [a], primary:u32, total:u32`,
          `createpolicy.fractional.${priorities}.b64 d:u64{, fraction:f32}`,
          "createpolicy.cvt.L2.b64 d:u64, property:u64",
        ];
      },
    },
    isspacep: {
      summary: "Tests whether a generic address lies in a state space.",
      since: "2.0 sm_20",
      gates: ADDRESSABLE_GATES,
      forms: [`isspacep.${ADDRESSABLE} d:pred, a:u64`, `isspacep.${ADDRESSABLE} d:pred, a:u32`],
    },
    cvta: {
      summary: "Converts an address in a state space to a generic one, or back with .to.",
      since: "2.0 sm_20",
      gates: ADDRESSABLE_GATES,
      forms: [`cvta.${ADDRESSABLE}.${SIZE} d, &a`, `cvta.to.${ADDRESSABLE}.${SIZE} d, a`],
    },
    mapa: {
      summary: "Gives the address of the same shared variable in another block of the cluster.",
      since: "7.8 sm_90",
      forms: [`mapa.shared::cluster.${SIZE} d, &a, rank:u32`, `mapa.${SIZE} d, a, rank:u32`],
    },
    getctarank: {
      summary: "Tells which block of the cluster a shared address belongs to.",
      since: "7.8 sm_90",
      forms: [`getctarank.shared::cluster.${SIZE} d:u32, &a`, `getctarank.${SIZE} d:u32, a`],
    },
  },
};
