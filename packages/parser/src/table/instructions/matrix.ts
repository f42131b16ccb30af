import { PTX_TYPES, type PtxType } from "../../types.ts";
import type { Family, FormDefinition, Gates } from "../definition.ts";
import { NARROW_FLOAT_TARGETS, ROUNDING, SHARED_CTA, SPACE_GATES } from "./sets.ts";

const LAYOUT = "row|col";
const AMPERE = "7.0 sm_80";
const FP8 = "e4m3|e5m2";
const FP8_TO_FP4 = `${FP8}|e3m2|e2m3|e2m1`;
const BLOCK_SCALED = "8.7 sm_120f";
const NARROW_LOADS = `8.6 ${NARROW_FLOAT_TARGETS}`;
const WARPGROUPS = "8.0 sm_90a";
const AND_GATE = { ".and": "7.1 sm_80" };

/** The register type that holds elements of a type; narrower integers and floats are packed into .b32. */
const HOLDERS: Readonly<Record<string, PtxType>> = {
  f16: "f16x2",
  bf16: "bf16x2",
  tf32: "tf32",
  f32: "f32",
  s32: "s32",
  f64: "f64",
};

/** The operand by which each of 32 threads holds its share of `elements` values. */
function fragment(name: string, types: string, elements: number): string {
  const type = types.split("|")[0] as PtxType;
  const holder = HOLDERS[type] ?? "b32";
  return `${name}:${holder}*${(elements * PTX_TYPES[type].bits) / 32 / PTX_TYPES[holder].bits}`;
}

function dimensionsOf(shape: string): number[] {
  return shape.split(/[mnk]/).slice(1).map(Number);
}

/** A multiplication: its shapes, the type of A and B, the types that C and D may have, and its gate. */
type Product = readonly [shapes: string, inputs: string, sums: string, since: string];

function eachShape(products: readonly Product[]): Product[] {
  return products.flatMap(([shapes, ...rest]) => shapes.split("|").map((shape): Product => [shape, ...rest]));
}

/** The modifiers that go with a type of input. */
function optionsFor(inputs: string): string {
  if (inputs === "b1") return ".xor|and.popc";
  if (inputs === "f64") return `{.${ROUNDING}}`;
  return /^[su]/.test(inputs) ? "{.satfinite}" : "";
}

const WMMA: readonly Product[] = [
  ["m16n16k16", "f16", "f16|f32", "6.0 sm_70"],
  ["m8n32k16|m32n8k16", "f16", "f16|f32", "6.1 sm_70"],
  ["m16n16k16|m8n32k16|m32n8k16", "s8", "s32", "6.3 sm_72"],
  ["m16n16k16|m8n32k16|m32n8k16", "u8", "s32", "6.3 sm_72"],
  ["m16n16k16|m8n32k16|m32n8k16", "bf16", "f32", AMPERE],
  ["m16n16k8", "tf32", "f32", AMPERE],
  ["m8n8k4", "f64", "f64", AMPERE],
  ["m8n8k32", "s4", "s32", "6.3 sm_75"],
  ["m8n8k32", "u4", "s32", "6.3 sm_75"],
  ["m8n8k128", "b1", "s32", "6.3 sm_75"],
];

const isSubByte = (type: string): boolean => PTX_TYPES[type as PtxType].bits < 8;

/** An f16 fragment of A or B is eight registers whatever the shape. */
function wmmaInput(name: string, type: string, elements: number): string {
  return fragment(name, type, type === "f16" ? 512 : elements);
}

/** `.aligned` was implied before PTX 6.3. */
function aligned(head: string, tail: string, since: string): FormDefinition[] {
  const current: FormDefinition = [`${head}.sync.aligned${tail}`, since, { ".aligned": "6.3" }];
  return /^6\.[01]/.test(since) ? [current, [`${head}.sync${tail}`, `${since} until 6.2`]] : [current];
}

function wmmaTransfer(
  head: string,
  layout: string,
  [shape, type, , since]: Product,
  operands: string,
): FormDefinition[] {
  return aligned(head, `.${layout}.${shape}{.global|${SHARED_CTA}}.${type} ${operands}{, stride:u32}`, since);
}

/** Each shape and type of an accumulator once, with the gate of the first product that has it. */
function wmmaAccumulators(): Product[] {
  const all = eachShape(WMMA).flatMap(([shape, , sums, since]) =>
    sums.split("|").map((type): Product => [shape, type, type, since]),
  );
  return all.filter(([shape, type], index) => all.findIndex((it) => it[0] === shape && it[1] === type) === index);
}

function wmmaLoads(): FormDefinition[] {
  const inputs = eachShape(WMMA).flatMap((product) => {
    const [shape, type] = product;
    const [m, n, k] = dimensionsOf(shape);
    return [
      ...wmmaTransfer("wmma.load.a", isSubByte(type) ? "row" : LAYOUT, product, `${wmmaInput("d", type, m * k)}, [a]`),
      ...wmmaTransfer("wmma.load.b", isSubByte(type) ? "col" : LAYOUT, product, `${wmmaInput("d", type, n * k)}, [a]`),
    ];
  });
  const sums = wmmaAccumulators().flatMap((it) =>
    wmmaTransfer("wmma.load.c", LAYOUT, it, `${accumulator("d", it[1], it[0])}, [a]`),
  );
  return [...inputs, ...sums];
}

function accumulator(name: string, type: string, shape: string): string {
  const [m, n] = dimensionsOf(shape);
  return fragment(name, type, m * n);
}

function pairsOf(sums: string): [string, string][] {
  return sums.split("|").flatMap((d) => sums.split("|").map((c): [string, string] => [d, c]));
}

function wmmaProducts([shape, type, sums, since]: Product): FormDefinition[] {
  const [m, n, k] = dimensionsOf(shape);
  const layouts = isSubByte(type) ? "row.col" : `${LAYOUT}.${LAYOUT}`;
  return pairsOf(sums).flatMap(([d, c]) => {
    const types = type === "f16" ? `${d}.${c}{.satfinite}` : `${d}.${type}.${type}.${c}${optionsFor(type)}`;
    const inputs = `${wmmaInput("a", type, m * k)}, ${wmmaInput("b", type, n * k)}`;
    const operands = `${accumulator("d", d, shape)}, ${inputs}, ${accumulator("c", c, shape)}`;
    return aligned("wmma.mma", `.${layouts}.${shape}.${types} ${operands}`, since);
  });
}

const DENSE: readonly Product[] = [
  ["m16n8k8", "f16", "f16|f32", "6.5 sm_75"],
  ["m16n8k16", "f16", "f16|f32", AMPERE],
  ["m16n8k8|m16n8k16", "bf16", "f32", AMPERE],
  ["m16n8k4|m16n8k8", "tf32", "f32", AMPERE],
  ["m16n8k32", FP8, "f32", "8.4 sm_89"],
  ["m16n8k32", FP8, "f16", "8.7 sm_89"],
  ["m16n8k16", FP8, "f16|f32", "8.7 sm_89"],
  ["m8n8k4", "f64", "f64", AMPERE],
  ["m16n8k4|m16n8k8|m16n8k16", "f64", "f64", "7.8 sm_90"],
  ["m8n8k16", "s8|u8", "s32", "6.5 sm_75"],
  ["m16n8k16|m16n8k32", "s8|u8", "s32", AMPERE],
  ["m8n8k32", "s4|u4", "s32", "6.5 sm_75"],
  ["m16n8k32|m16n8k64", "s4|u4", "s32", AMPERE],
  ["m8n8k128", "b1", "s32", "7.0 sm_75"],
  ["m16n8k128|m16n8k256", "b1", "s32", AMPERE],
];

const SPARSE: readonly Product[] = [
  ["m16n8k16|m16n8k32", "f16", "f16|f32", "7.1 sm_80"],
  ["m16n8k16|m16n8k32", "bf16", "f32", "7.1 sm_80"],
  ["m16n8k8|m16n8k16", "tf32", "f32", "7.1 sm_80"],
  ["m16n8k64", FP8, "f32", "8.4 sm_89"],
  ["m16n8k32|m16n8k64", "s8|u8", "s32", "7.1 sm_80"],
  ["m16n8k64|m16n8k128", "s4|u4", "s32", "7.1 sm_80"],
];

/** The selector picks the threads of each group of four that hold the metadata; a longer row needs more of them. */
function sparsity(inputs: string, k: number): string {
  const { bits } = PTX_TYPES[inputs.split("|")[0] as PtxType];
  const holders = (k * bits) / (bits < 16 ? 128 : 256);
  return `, =metadata:b32, #selector:u32(0..${Math.max(4 / holders, 1) - 1})`;
}

/** A sparse A holds half of its elements, and two more operands say which. */
function mmaOperands(shape: string, inputs: string, sum: string, isSparse: boolean): string {
  const [m, n, k] = dimensionsOf(shape);
  const a = fragment("a", inputs, isSparse ? (m * k) / 2 : m * k);
  const b = fragment("b", inputs, n * k);
  const operands = `${accumulator("d", sum, shape)}, ${a}, ${b}, ${accumulator("c", sum, shape)}`;
  return isSparse ? operands + sparsity(inputs, k) : operands;
}

function mmaForms(head: string, products: readonly Product[], isSparse: boolean): FormDefinition[] {
  return eachShape(products).flatMap(([shape, inputs, sums, since]) =>
    sums.split("|").map((sum): FormDefinition => {
      const types = `${sum}.${inputs}.${inputs}.${sum}${optionsFor(inputs)}`;
      return [`${head}.sync.aligned.${shape}.row.col.${types} ${mmaOperands(shape, inputs, sum, isSparse)}`, since];
    }),
  );
}

/** Four groups of eight threads each compute a product of their own. */
function quadPairForms(): FormDefinition[] {
  return ["f16.f16", "f32.f16", "f32.f32"].map((sums) => {
    const [d, c] = sums.split(".");
    const operands = `${fragment("d", d, 256)}, a:f16x2*2, b:f16x2*2, ${fragment("c", c, 256)}`;
    return [`mma.sync.aligned.m8n8k4.${LAYOUT}.${LAYOUT}.${d}.f16.f16.${c} ${operands}`, "6.4 sm_70"];
  });
}

/** The forms with a `.kind`. Sparsity doubles k. */
function narrowForms(head: string, isSparse: boolean): FormDefinition[] {
  const scaled = (k: number, kind: string, inputs: string, scale: string, since = BLOCK_SCALED): FormDefinition => {
    const shape = `m16n8k${isSparse ? 2 * k : k}`;
    const scales = "scaleA:b32, selectA:u16*2, scaleB:b32, selectB:u16*2";
    const operands = `${mmaOperands(shape, inputs, "f32", isSparse)}, ${scales}`;
    return [
      `${head}.sync.aligned.${shape}.row.col.block_scale.${kind}.f32.${inputs}.${inputs}.f32.${scale} ${operands}`,
      since,
    ];
  };
  const fourBit = isSparse ? "8.7 sm_120a sm_121a" : BLOCK_SCALED;
  return [
    ...mmaForms(
      `${head}.kind::f8f6f4`,
      [[isSparse ? "m16n8k64" : "m16n8k32", FP8_TO_FP4, "f16|f32", BLOCK_SCALED]],
      isSparse,
    ),
    scaled(32, "kind::mxf8f6f4{.scale_vec::1X}", FP8_TO_FP4, "ue8m0"),
    scaled(64, "kind::mxf4{.scale_vec::2X}", "e2m1", "ue8m0", fourBit),
    scaled(64, "kind::mxf4nvf4.scale_vec::2X", "e2m1", "ue8m0", fourBit),
    scaled(64, "kind::mxf4nvf4.scale_vec::4X", "e2m1", "ue4m3", fourBit),
    scaled(64, "kind::mxf4nvf4.scale_vec::4X", "e2m1", "ue8m0", fourBit.replace("8.7", "9.1")),
  ];
}

const PACKED_BYTES = "b8x16.b6x16_p32|b4x16_p64";

export const WARP_MATRIX: Family = {
  title: "Warp matrix operations",
  instructions: {
    "wmma.load": { summary: "Loads a warp's fragment of a matrix.", gates: SPACE_GATES, forms: wmmaLoads },
    "wmma.store": {
      summary: "Stores a warp's fragment of a result matrix.",
      gates: SPACE_GATES,
      forms: () =>
        wmmaAccumulators().flatMap((it) =>
          wmmaTransfer("wmma.store.d", LAYOUT, it, `[a], ${accumulator("c", it[1], it[0])}`),
        ),
    },
    "wmma.mma": {
      summary: "Computes A * B + C on a warp's fragments.",
      gates: { ...AND_GATE, ".f16+.satfinite .f32+.satfinite": "until 6.4" },
      forms: () => eachShape(WMMA).flatMap(wmmaProducts),
    },
    mma: {
      summary: "Computes A * B + C across a warp, with a fixed layout of elements in registers.",
      gates: AND_GATE,
      forms: () => [...mmaForms("mma", DENSE, false), ...quadPairForms(), ...narrowForms("mma", false)],
    },
    "mma.sp": {
      summary: "Computes A * B + C across a warp, where half of A is zero and is not stored.",
      gates: { ".sp::ordered_metadata": "8.5" },
      forms: () => [
        ...mmaForms("mma.sp|sp::ordered_metadata", SPARSE, true),
        ...narrowForms("mma.sp::ordered_metadata", true),
      ],
    },
    ldmatrix: {
      summary: "Loads small matrices from shared memory into the layout that mma wants.",
      gates: SPACE_GATES,
      forms: [
        [`ldmatrix.sync.aligned.m8n8.x1|x2|x4{.trans}{.${SHARED_CTA}}.b16 d:b32*x, [a]`, "6.5 sm_75"],
        [`ldmatrix.sync.aligned.m8n16.x1|x2|x4{.${SHARED_CTA}}.${PACKED_BYTES} d:b32*x, [a]`, NARROW_LOADS],
        ...[1, 2].flatMap((count) =>
          ["b8", PACKED_BYTES].map(
            (type): FormDefinition => [
              `ldmatrix.sync.aligned.m16n16.x${count}.trans{.${SHARED_CTA}}.${type} d:b32*${2 * count}, [a]`,
              NARROW_LOADS,
            ],
          ),
        ),
      ],
    },
    stmatrix: {
      summary: "Stores small matrices from mma's layout to shared memory.",
      forms: [
        [`stmatrix.sync.aligned.m8n8.x1|x2|x4{.trans}{.${SHARED_CTA}}.b16 [a], =b:b32*x`, "7.8 sm_90"],
        [`stmatrix.sync.aligned.m16n8.x1|x2|x4.trans{.${SHARED_CTA}}.b8 [a], =b:b32*x`, NARROW_LOADS],
      ],
    },
    movmatrix: {
      summary: "Transposes an 8 by 8 matrix held across the warp.",
      since: "7.8 sm_75",
      forms: ["movmatrix.sync.aligned.m8n8.trans.b16 d:b32, =a:b32"],
    },
  },
};

const SCALES = ", #scaleA:s32(1|-1), #scaleB:s32(1|-1)";
const MIXED_SIGNS: Gates = { ".s8+.u8": "8.4" };

/** The k of a dense product, its types, and the operands that follow scaleD. */
const WARPGROUP_PRODUCTS = [
  { k: 16, inputs: "f16", sums: "f16|f32", tail: SCALES, transposes: true },
  { k: 16, inputs: "bf16", sums: "f32", tail: SCALES, transposes: true },
  { k: 8, inputs: "tf32", sums: "f32", tail: SCALES },
  { k: 32, inputs: FP8, sums: "f16|f32", tail: SCALES },
  { k: 32, inputs: "s8|u8", sums: "s32", tail: "" },
  { k: 256, inputs: "b1", sums: "s32", tail: "" },
];

function warpgroupForms(isSparse: boolean): FormDefinition[] {
  const head = `wgmma.mma_async${isSparse ? ".sp" : ""}.sync.aligned`;
  const widths = Array.from({ length: 32 }, (_, index) => 8 * (index + 1));
  const products = WARPGROUP_PRODUCTS.filter(({ inputs }) => !isSparse || inputs !== "b1");
  return products.flatMap(({ k, inputs, sums, tail, transposes }) => {
    const options = inputs === "b1" ? ".and.popc" : optionsFor(inputs);
    const [transposeA, transposeB] = ["A", "B"].map((name) => (transposes ? `, #transpose${name}:u32(0|1)` : ""));
    const allowed = sums === "s32" ? widths.filter((n) => n <= 32 || n % 16 === 0) : widths;
    return sums.split("|").flatMap((sum) =>
      allowed.flatMap((n) => {
        const shape = `m64n${n}k${isSparse ? 2 * k : k}`;
        const start = `${head}.${shape}.${sum}.${inputs}.${inputs}${options} ${fragment("d", sum, 16 * n)}`;
        const middle = `b:u64${isSparse ? sparsity(inputs, 2 * k) : ""}, scaleD:pred${tail}`;
        return [
          `${start}, a:u64, ${middle}${transposeA}${transposeB}`,
          `${start}, ${fragment("a", inputs, 16 * k)}, ${middle}${transposeB}`,
        ];
      }),
    );
  });
}

export const WARPGROUP_MATRIX: Family = {
  title: "Warpgroup matrix operations",
  instructions: {
    "wgmma.mma_async": {
      summary: "Starts D = A * B + D across four warps, with B in shared memory.",
      since: WARPGROUPS,
      gates: MIXED_SIGNS,
      forms: () => warpgroupForms(false),
    },
    "wgmma.mma_async.sp": {
      summary: "Starts D = A * B + D across four warps, where half of A is zero and is not stored.",
      since: "8.2 sm_90a",
      gates: MIXED_SIGNS,
      forms: () => warpgroupForms(true),
    },
    "wgmma.fence": {
      summary: "Orders earlier register accesses before the wgmma operations that follow.",
      since: WARPGROUPS,
      forms: ["wgmma.fence.sync.aligned"],
    },
    "wgmma.commit_group": {
      summary: "Closes a group of the wgmma operations started so far.",
      since: WARPGROUPS,
      forms: ["wgmma.commit_group.sync.aligned"],
    },
    "wgmma.wait_group": {
      summary: "Waits until at most the given number of wgmma groups are pending.",
      since: WARPGROUPS,
      forms: ["wgmma.wait_group.sync.aligned #groups:u32"],
    },
  },
};
