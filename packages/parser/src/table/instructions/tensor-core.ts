import type { Family, FormDefinition } from "../definition.ts";
import { MULTICAST_MASK } from "./async-copy.ts";
import { TENSOR_MEMORY_TARGETS } from "./sets.ts";

const TCGEN05 = `8.6 ${TENSOR_MEMORY_TARGETS}`;
const EXACT_TARGETS = "sm_100a sm_103a sm_110a";
const GROUP = "cta_group::1|cta_group::2";
const COLUMNS = "columns:u32(32..512 by 32)";
const SPLIT = ", #offset:u32";
const USES = ["fill", "use", "lastuse", "discard"];

/** How many registers one repetition of each shape moves. */
const SHAPES = { "16x64b|32x32b": 1, "16x32bx2": 1, "16x128b": 2, "16x256b": 4 };
const REPEATS = [1, 2, 4, 8, 16, 32, 64, 128];

function transfers(form: (shape: string, registers: number, split: string) => string): string[] {
  return Object.entries(SHAPES).flatMap(([shape, each]) =>
    REPEATS.filter((repeat) => repeat * each <= 128).map((repeat) =>
      form(`sync.aligned.${shape}.x${repeat}`, repeat * each, shape === "16x32bx2" ? SPLIT : ""),
    ),
  );
}

function reducingLoads(): FormDefinition[] {
  return REPEATS.slice(1).flatMap((repeat) =>
    ["32x32b", "16x32bx2"].flatMap((shape) =>
      ["{.abs}{.NaN}.f32", ".u32|s32"].map((type): FormDefinition => {
        const operands = `d*${repeat}, d2, [a:tensor]${shape === "32x32b" ? "" : SPLIT}`;
        return [`tcgen05.ld.red.sync.aligned.${shape}.x${repeat}.min|max${type} ${operands}`, "8.8 sm_103f sm_110f"];
      }),
    ),
  );
}

const collectors = (...buffers: string[]): string =>
  `{.${buffers.flatMap((buffer) => USES.map((use) => `collector::${buffer}::${use}`)).join("|")}}`;

/** A comes from shared memory by descriptor, or from tensor memory. */
function sources(isSparse: boolean): [fromShared: string, fromTensor: string] {
  const rest = `b:u64${isSparse ? ", [metadata:tensor]" : ""}, descriptor:u32`;
  return [`[d:tensor], a:u64, ${rest}`, `[d:tensor], [a:tensor], ${rest}`];
}

function products(isSparse: boolean): FormDefinition[] {
  const head = `tcgen05.mma${isSparse ? ".sp" : ""}`;
  return sources(isSparse).flatMap((operands, index) => {
    const shift = index === 1 ? "{.ashift}" : "";
    const plain = [1, 2].flatMap((group) => {
      const tail = `${shift}${collectors("a")} ${operands}{, disabled:b32*${4 * group}}, accumulate:pred`;
      return [
        `${head}.cta_group::${group}.kind::f16|kind::tf32${tail}{, #scale:u32(0..15)}`,
        `${head}.cta_group::${group}.kind::f8f6f4|kind::i8${tail}`,
      ];
    });
    const scaled = [
      "kind::mxf8f6f4{.scale_vec::1X|block32}",
      "kind::mxf4{.scale_vec::2X|block32}",
      "kind::mxf4nvf4.scale_vec::2X|scale_vec::4X|block16|block32",
    ].map(
      (kind) =>
        `${head}.${GROUP}.block_scale.${kind}${collectors("a")} ${operands}, ` +
        "[scaleA:tensor], [scaleB:tensor], accumulate:pred",
    );
    return [...plain, ...scaled];
  });
}

function stationaryProducts(isSparse: boolean): string[] {
  const head = `tcgen05.mma.ws${isSparse ? ".sp" : ""}.cta_group::1.kind::f16|kind::tf32|kind::f8f6f4|kind::i8`;
  return sources(isSparse).map(
    (operands) => `${head}${collectors("b0", "b1", "b2", "b3")} ${operands}, accumulate:pred{, zeroed:u64}`,
  );
}

export const TENSOR_CORE: Family = {
  title: "Fifth-generation tensor cores",
  instructions: {
    "tcgen05.alloc": {
      summary: "Takes columns of tensor memory, and stores their address in shared memory.",
      since: TCGEN05,
      forms: [`tcgen05.alloc.${GROUP}.sync.aligned{.shared::cta}.b32 [a], ${COLUMNS}`],
    },
    "tcgen05.dealloc": {
      summary: "Gives columns of tensor memory back.",
      since: TCGEN05,
      forms: [`tcgen05.dealloc.${GROUP}.sync.aligned.b32 address:u32, ${COLUMNS}`],
    },
    "tcgen05.relinquish_alloc_permit": {
      summary: "Promises that the block will take no more tensor memory.",
      since: TCGEN05,
      forms: [`tcgen05.relinquish_alloc_permit.${GROUP}.sync.aligned`],
    },
    "tcgen05.ld": {
      summary: "Starts loading tensor memory into a warp's registers.",
      since: TCGEN05,
      forms: () => [
        ...transfers((shape, count, split) => `tcgen05.ld.${shape}{.pack::16b}.b32 d*${count}, [a:tensor]${split}`),
        ...reducingLoads(),
      ],
    },
    "tcgen05.st": {
      summary: "Starts storing a warp's registers to tensor memory.",
      since: TCGEN05,
      forms: () =>
        transfers((shape, count, split) => `tcgen05.st.${shape}{.unpack::16b}.b32 [a:tensor]${split}, b*${count}`),
    },
    "tcgen05.wait": {
      summary: "Waits for this thread's loads from, or stores to, tensor memory.",
      since: TCGEN05,
      forms: ["tcgen05.wait::ld|wait::st.sync.aligned"],
    },
    "tcgen05.cp": {
      summary: "Starts copying shared memory into tensor memory.",
      since: TCGEN05,
      forms: ["128x256b|4x256b|128x128b", "64x128b.warpx2::02_13|warpx2::01_23", "32x128b.warpx4"].map(
        (shape) => `tcgen05.cp.${GROUP}.${shape}{.b8x16.b6x16_p32|b4x16_p64} [a:tensor], descriptor:u64`,
      ),
    },
    "tcgen05.shift": {
      summary: "Starts moving the rows of a matrix in tensor memory down by one.",
      since: `8.6 ${EXACT_TARGETS}`,
      forms: [`tcgen05.shift.${GROUP}.down [a:tensor]`],
    },
    "tcgen05.mma": {
      summary: "Starts D = A * B + D, with D in tensor memory.",
      since: TCGEN05,
      gates: {
        ".kind::i8": "sm_100a sm_110a",
        ".kind::mxf4nvf4": "8.7",
        ".block16 .block32": "8.8",
        ".scale_vec::1X .scale_vec::2X .scale_vec::4X .sp+.kind::mxf4 .sp+.kind::mxf4nvf4": EXACT_TARGETS,
        scale: "sm_100f",
      },
      forms: () => [false, true].flatMap((isSparse) => [...products(isSparse), ...stationaryProducts(isSparse)]),
    },
    "tcgen05.fence": {
      summary: "Orders tensor core operations around a synchronisation of threads.",
      since: TCGEN05,
      forms: ["tcgen05.fence::before_thread_sync|fence::after_thread_sync"],
    },
    "tcgen05.commit": {
      summary: "Arrives at an mbarrier once this thread's tensor core operations are done.",
      since: TCGEN05,
      forms: [
        `tcgen05.commit.${GROUP}.mbarrier::arrive::one{.shared::cluster}{.multicast::cluster}.b64 ` +
          `[a], ${MULTICAST_MASK}`,
      ],
    },
  },
};
