import type { Family, FormDefinition } from "../definition.ts";
import { BULK, MULTICAST_MASK } from "./async-copy.ts";
import { CACHE_HINT, CACHE_POLICY, COMPLETE_TX, NARROW_FLOAT_TARGETS, SCOPE, TENSOR_MEMORY_TARGETS } from "./sets.ts";

const LATER_MODES = `8.6 ${TENSOR_MEMORY_TARGETS}`;
const CTA_GROUP = "{.cta_group::1|cta_group::2}";
const RANKS = [1, 2, 3, 4, 5];

/** A way to walk a tensor: its modifiers, its `[map, {coordinates}]`, and the operand that it adds. */
interface Walk {
  readonly modifiers: string;
  readonly tensor: string;
  readonly extra: string;
}

function walk(rank: number, mode: string, offsets = 0, coordinates = rank): Walk {
  return {
    modifiers: `.${rank}d${mode}`,
    tensor: `[map:tensormap, coordinates:s32*${coordinates}]`,
    extra: offsets > 0 ? `, offsets:u16*${offsets}` : "",
  };
}

const tiles = (): Walk[] => RANKS.map((rank) => walk(rank, "{.tile}"));
const loads = (): Walk[] => [
  ...tiles(),
  walk(2, ".tile::gather4", 0, 5),
  ...RANKS.slice(2).flatMap((rank) => [walk(rank, ".im2col", rank - 2), walk(rank, ".im2col::w|im2col::w::128", 2)]),
];
const stores = (): Walk[] => [...tiles(), ...RANKS.slice(2).map((rank) => walk(rank, ".im2col_no_offs"))];

function copiesIn({ modifiers, tensor, extra }: Walk): FormDefinition[] {
  const tail = `global${modifiers}.${COMPLETE_TX}${CTA_GROUP}${CACHE_HINT} [to], ${tensor}, [mbar:shared]${extra}`;
  return [
    [
      `cp.async.bulk.tensor.shared::cluster{.multicast::cluster}.${tail}, ${MULTICAST_MASK}, ${CACHE_POLICY}`,
      BULK,
      { ".tile::gather4 .im2col::w": LATER_MODES },
    ],
    [
      `cp.async.bulk.tensor.shared::cta.${tail}, ${CACHE_POLICY}`,
      "8.6 sm_90",
      { ".tile::gather4 .im2col::w": "sm_100" },
    ],
  ];
}

function copyOut(head: string, { modifiers, tensor }: Walk): string {
  return `${head}${modifiers}.global.shared::cta.bulk_group${CACHE_HINT} ${tensor}, [from], ${CACHE_POLICY}`;
}

const replacing = (fields: string, rest: string): string =>
  `tensormap.replace.tile.${fields}{.global|shared::cta}.b1024.${rest}`;

export const TENSOR_COPY: Family = {
  title: "Tensor maps and tensor copies",
  instructions: {
    "cp.async.bulk.tensor": {
      summary: "Starts copying a tile of a tensor between global and shared memory.",
      since: BULK,
      gates: { ".tile::scatter4 .im2col::w::128 .cta_group::1 .cta_group::2": LATER_MODES },
      forms: () => [
        ...loads().flatMap(copiesIn),
        ...[...stores(), walk(2, ".tile::scatter4", 0, 5)].map((store) => copyOut("cp.async.bulk.tensor", store)),
      ],
    },
    "cp.reduce.async.bulk.tensor": {
      summary: "Starts combining a tile in shared memory into a tensor, element by element.",
      since: BULK,
      forms: () =>
        stores().map((store) => copyOut("cp.reduce.async.bulk.tensor.add|min|max|inc|dec|and|or|xor", store)),
    },
    "cp.async.bulk.prefetch.tensor": {
      summary: "Hints that a tile of a tensor will be read soon.",
      since: BULK,
      gates: { ".tile::gather4 .im2col::w .im2col::w::128": LATER_MODES },
      forms: () =>
        loads().map(
          ({ modifiers, tensor, extra }) =>
            `cp.async.bulk.prefetch.tensor${modifiers}.L2.global${CACHE_HINT} ${tensor}${extra}, ${CACHE_POLICY}`,
        ),
    },
    "tensormap.replace": {
      summary: "Changes one field of a tensor map.",
      since: `8.3 sm_90a ${NARROW_FLOAT_TARGETS}`,
      gates: { ".swizzle_atomicity": `8.6 ${NARROW_FLOAT_TARGETS}` },
      forms: [
        replacing("global_address", "b64 [a], value:2"),
        replacing("rank", "b32 [a], value:2"),
        replacing("box_dim|global_dim|element_stride", "b32 [a], #axis:u32(0..4), value:2"),
        replacing("global_stride", "b64 [a], #axis:u32(0..4), value:2"),
        replacing("elemtype|interleave_layout|swizzle_mode|swizzle_atomicity|fill_mode", "b32 [a], #value:2(0..15)"),
      ],
    },
    "tensormap.cp_fenceproxy": {
      summary: "Copies a tensor map from shared to global memory, and makes it visible to tensor copies.",
      since: "8.3 sm_90",
      forms: [
        `tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.${SCOPE}.sync.aligned ` +
          "[to], [from], #size:u32(128)",
      ],
    },
  },
};
