// Each GPU generation as data. docs/device-models.md says where the figures come from.

import type { Dim3 } from "@ptxkit/parser";
import { describeValue, invalidValue } from "./errors.ts";

export const WARP_SIZE = 32;

/**
 * How a warp's global accesses become transactions.
 * "ordered-half-warp" (1.0, 1.1): lane k must touch word k of an aligned segment.
 * "segmented-half-warp" (1.2, 1.3): one shrinking transaction per segment touched.
 * "cache-line" (2.x): one per 128-byte line. "sector" (later): one per 32-byte sector.
 */
export type CoalescingRule = "ordered-half-warp" | "segmented-half-warp" | "cache-line" | "sector";

export interface DeviceModel {
  /** Such as "sm_90". */
  readonly arch: string;
  /** Such as 90. */
  readonly sm: number;
  /** Of a typical card of the generation. */
  readonly multiprocessorCount: number;

  readonly maxThreadsPerBlock: number;
  readonly maxBlock: Dim3;
  readonly maxGrid: Dim3;
  /** The portable limit; 0 where there are no clusters. */
  readonly maxBlocksPerCluster: number;
  /** For variables with a size in the PTX. */
  readonly maxStaticSharedBytes: number;
  /** Static and dynamic together. */
  readonly maxSharedBytesPerBlock: number;
  readonly maxLocalBytesPerThread: number;
  /** Per bank, where the PTX names banks. */
  readonly maxConstBytes: number;
  readonly maxParameterBytes: number;
  readonly maxRegistersPerThread: number;
  readonly supportsCooperativeLaunch: boolean;

  /** `mad.f32` cuts its product to 23 fraction bits before it adds. */
  readonly truncatesMad: boolean;
  /** There is no f64 unit: f64 instructions run as f32. */
  readonly demotesF64: boolean;

  readonly coalescing: CoalescingRule;
  /** 16 banks serve a half-warp and broadcast one word a pass; 32 serve a warp and broadcast any number. */
  readonly sharedBanks: 16 | 32;

  readonly maxWarpsPerMultiprocessor: number;
  readonly maxBlocksPerMultiprocessor: number;
  readonly registersPerMultiprocessor: number;
  readonly registerAllocation: "block" | "warp";
  readonly registerUnit: number;
  readonly warpGranularity: number;
  readonly sharedBytesPerMultiprocessor: number;
  readonly sharedUnit: number;
  /** What the system keeps of a multiprocessor's shared memory for each resident block. */
  readonly reservedSharedBytesPerBlock: number;
}

type Figures = Omit<DeviceModel, "arch" | "sm">;

const KIB = 1024;

const sharedKib = (perMultiprocessor: number, perBlock: number) => ({
  sharedBytesPerMultiprocessor: perMultiprocessor * KIB,
  maxSharedBytesPerBlock: perBlock * KIB,
});
const resident = (warps: number, blocks: number) => ({
  maxWarpsPerMultiprocessor: warps,
  maxBlocksPerMultiprocessor: blocks,
});

const G80: Figures = {
  multiprocessorCount: 16,
  maxThreadsPerBlock: 512,
  maxBlock: { x: 512, y: 512, z: 64 },
  maxGrid: { x: 65535, y: 65535, z: 1 },
  maxBlocksPerCluster: 0,
  maxStaticSharedBytes: 16 * KIB,
  maxLocalBytesPerThread: 16 * KIB,
  maxConstBytes: 64 * KIB,
  maxParameterBytes: 256,
  maxRegistersPerThread: 124,
  supportsCooperativeLaunch: false,
  truncatesMad: true,
  demotesF64: true,
  coalescing: "ordered-half-warp",
  sharedBanks: 16,
  ...resident(24, 8),
  registersPerMultiprocessor: 8192,
  registerAllocation: "block",
  registerUnit: 256,
  warpGranularity: 2,
  ...sharedKib(16, 16),
  sharedUnit: 512,
  reservedSharedBytesPerBlock: 0,
};

const GT200: Figures = {
  ...G80,
  multiprocessorCount: 30,
  demotesF64: false,
  coalescing: "segmented-half-warp",
  ...resident(32, 8),
  registersPerMultiprocessor: 16384,
  registerUnit: 512,
};

const FERMI: Figures = {
  ...GT200,
  multiprocessorCount: 15,
  maxThreadsPerBlock: 1024,
  maxBlock: { x: 1024, y: 1024, z: 64 },
  maxGrid: { x: 65535, y: 65535, z: 65535 },
  maxStaticSharedBytes: 48 * KIB,
  maxLocalBytesPerThread: 512 * KIB,
  maxParameterBytes: 4096,
  maxRegistersPerThread: 63,
  truncatesMad: false,
  coalescing: "cache-line",
  sharedBanks: 32,
  ...resident(48, 8),
  registersPerMultiprocessor: 32768,
  registerAllocation: "warp",
  registerUnit: 64,
  ...sharedKib(48, 48),
  sharedUnit: 128,
};

const KEPLER: Figures = {
  ...FERMI,
  maxGrid: { x: 2 ** 31 - 1, y: 65535, z: 65535 },
  maxRegistersPerThread: 255,
  coalescing: "sector",
  ...resident(64, 16),
  registersPerMultiprocessor: 65536,
  registerUnit: 256,
  warpGranularity: 4,
  sharedUnit: 256,
};

const MAXWELL: Figures = { ...KEPLER, ...resident(64, 32), ...sharedKib(64, 48) };
const PASCAL: Figures = { ...MAXWELL, supportsCooperativeLaunch: true };
const VOLTA: Figures = { ...PASCAL, maxParameterBytes: 32764, ...sharedKib(96, 96) };
const AMPERE: Figures = { ...VOLTA, ...sharedKib(164, 163), sharedUnit: 128, reservedSharedBytesPerBlock: KIB };
const GA10X: Figures = { ...AMPERE, multiprocessorCount: 82, ...resident(48, 16), ...sharedKib(100, 99) };
const HOPPER: Figures = { ...AMPERE, maxBlocksPerCluster: 8, ...sharedKib(228, 227) };
const THOR: Figures = { ...HOPPER, multiprocessorCount: 20, ...resident(48, 24) };
const GB20X: Figures = { ...THOR, ...sharedKib(100, 99) };

const FIGURES = {
  10: G80,
  11: G80,
  12: { ...GT200, multiprocessorCount: 12, demotesF64: true },
  13: GT200,
  20: FERMI,
  21: { ...FERMI, multiprocessorCount: 7 },
  30: { ...KEPLER, multiprocessorCount: 8, maxRegistersPerThread: 63 },
  32: { ...KEPLER, multiprocessorCount: 1 },
  35: KEPLER,
  37: { ...KEPLER, multiprocessorCount: 13, registersPerMultiprocessor: 131072, ...sharedKib(112, 48) },
  50: { ...MAXWELL, multiprocessorCount: 5 },
  52: { ...MAXWELL, multiprocessorCount: 16, ...sharedKib(96, 48) },
  53: { ...MAXWELL, multiprocessorCount: 2 },
  60: { ...PASCAL, multiprocessorCount: 56, warpGranularity: 2 },
  61: { ...PASCAL, multiprocessorCount: 20, ...sharedKib(96, 48) },
  62: { ...PASCAL, multiprocessorCount: 2 },
  70: { ...VOLTA, multiprocessorCount: 80 },
  72: { ...VOLTA, multiprocessorCount: 8 },
  75: { ...VOLTA, multiprocessorCount: 40, ...resident(32, 16), ...sharedKib(64, 64) },
  80: { ...AMPERE, multiprocessorCount: 108 },
  86: GA10X,
  87: { ...AMPERE, multiprocessorCount: 16, ...resident(48, 16) },
  88: GA10X,
  89: { ...GA10X, multiprocessorCount: 128, ...resident(48, 24) },
  90: { ...HOPPER, multiprocessorCount: 132 },
  100: { ...HOPPER, multiprocessorCount: 148 },
  101: THOR,
  103: { ...HOPPER, multiprocessorCount: 148 },
  110: THOR,
  120: { ...GB20X, multiprocessorCount: 170 },
  121: { ...GB20X, multiprocessorCount: 48 },
} satisfies Record<number, Figures>;

type SmNumber = keyof typeof FIGURES;

/** A GPU generation by its PTX name. */
export type HardwareIsa = `sm_${SmNumber}`;

/** Oldest first. */
export const DEVICE_MODELS: readonly DeviceModel[] = Object.entries(FIGURES).map(([sm, figures]) => ({
  arch: `sm_${sm}`,
  sm: Number(sm),
  ...figures,
}));

/** `HardwareIsa.SM_13` is "sm_13". */
export const HardwareIsa = Object.freeze(
  Object.fromEntries(DEVICE_MODELS.map(({ arch }) => [arch.toUpperCase(), arch])),
) as { readonly [Sm in SmNumber as `SM_${Sm}`]: `sm_${Sm}` };

/** The model of "sm_13". "sm_90a", "sm_100f" and "compute_75" name the device that runs them. */
export function deviceModel(arch: string): DeviceModel {
  const sm = typeof arch === "string" ? /^(?:sm|compute)_(\d+)[af]?$/.exec(arch)?.[1] : undefined;
  const model = DEVICE_MODELS.find((candidate) => candidate.sm === Number(sm));
  if (model) return model;
  const known = DEVICE_MODELS.map((candidate) => candidate.arch).join(", ");
  throw invalidValue(`${describeValue(arch)} is not a known architecture; choose from ${known}`);
}

/** For a real device, which may be one that we do not know: the latest model that is not later than it. */
export function nearestDeviceModel(sm: number): DeviceModel {
  const model = DEVICE_MODELS.findLast((candidate) => candidate.sm <= sm) ?? DEVICE_MODELS[0];
  return { ...model, arch: `sm_${sm}`, sm };
}

/** The H100 on which the conformance cases were recorded. */
export const DEFAULT_DEVICE_MODEL: DeviceModel = deviceModel("sm_90");
