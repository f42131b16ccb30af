import { type Dim3Like, describeValue, invalidValue, toDim3, volume, WARP_SIZE } from "@ptxkit/backend";
import type { Dim3 } from "@ptxkit/parser";
import type { Argument, ResultOf } from "../arguments/kernel-argument.ts";
import { DeviceBuffer } from "../device-buffer.ts";
import type { JittedFunction } from "../jit/jitted-function.ts";
import { ASYNC_LAUNCH_OPTIONS, type AsyncLaunchConfig, type LaunchConfig } from "../launch/config.ts";
import type { KernelResult } from "../launch/kernel-result.ts";
import { checkFlag, checkInteger, checkOptions, countOf } from "../validation.ts";

/** What Triton writes beside a kernel's PTX. Other keys are ignored. */
export interface TritonMetadata {
  readonly num_warps: number;
  readonly shared?: number;
  readonly num_ctas?: number;
  readonly cluster_dims?: readonly number[];
  readonly launch_cooperative_grid?: boolean;
  readonly global_scratch_size?: number | null;
  readonly profile_scratch_size?: number | null;
}

type FromMetadata = "block" | "sharedBytes" | "cluster" | "cooperative";

const FROM_METADATA: readonly string[] = ["block", "sharedBytes", "cluster", "cooperative"] satisfies FromMetadata[];
const TRITON_OPTIONS = new Set([...ASYNC_LAUNCH_OPTIONS].filter((name) => !FROM_METADATA.includes(name)));

/** Each of these that the metadata has stands for one more pointer after the kernel's own parameters. */
const SCRATCH_KEYS = ["global_scratch_size", "profile_scratch_size"] as const;

function parseMetadata(metadata: TritonMetadata | string): TritonMetadata {
  let parsed: unknown = metadata;
  try {
    if (typeof metadata === "string") parsed = JSON.parse(metadata.replace(/^\uFEFF/, ""));
  } catch (error) {
    throw invalidValue(`Triton's metadata is not JSON: ${(error as Error).message}`);
  }
  if (typeof parsed === "object" && parsed !== null && "num_warps" in parsed) return parsed as TritonMetadata;
  throw invalidValue(`Triton's metadata is an object with num_warps; got ${describeValue(parsed)} without it`);
}

/** What the metadata settles of a launch. */
export interface TritonPlan {
  readonly config: { block: number; sharedBytes: number; cluster?: Dim3; cooperative: boolean };
  /** The bytes that each block needs behind each hidden pointer. */
  readonly scratchSizes: readonly number[];
  blocksFor(programs: Dim3Like): Dim3;
}

export function planTritonLaunch(metadata: TritonMetadata | string): TritonPlan {
  const facts = parseMetadata(metadata);
  const blocks = checkInteger(facts.num_ctas ?? 1, "num_ctas", 1);
  const stated = toDim3(facts.cluster_dims ?? 1, "cluster_dims");
  const perProgram = volume(stated) === blocks ? stated : { x: blocks, y: 1, z: 1 };
  return {
    config: {
      block: WARP_SIZE * checkInteger(facts.num_warps, "num_warps", 1),
      sharedBytes: checkInteger(facts.shared ?? 0, "shared", 0),
      cluster: blocks > 1 ? perProgram : undefined,
      cooperative: checkFlag(facts.launch_cooperative_grid, "launch_cooperative_grid"),
    },
    scratchSizes: SCRATCH_KEYS.filter((key) => key in facts).map((key) => checkInteger(facts[key] ?? 0, key, 0)),
    blocksFor(programs) {
      const { x, y, z } = toDim3(programs, "grid");
      return { x: x * perProgram.x, y: y * perProgram.y, z: z * perProgram.z };
    },
  };
}

/** A Triton kernel, launched as in Python with a grid and its own arguments. The metadata gives the rest. */
export class TritonKernel {
  readonly entry: JittedFunction;
  readonly #plan: TritonPlan;

  /** `kernel` is a JittedFunction or a JittedKernel, and `metadata` the JSON file's text or its contents. */
  constructor(kernel: JittedFunction | { readonly entry: JittedFunction }, metadata: TritonMetadata | string) {
    this.#plan = planTritonLaunch(metadata);
    this.entry = "entry" in kernel ? kernel.entry : kernel;
  }

  launch<Args extends readonly Argument[]>(
    config: Omit<LaunchConfig, FromMetadata>,
    args: Args,
  ): KernelResult<ResultOf<Args>> {
    return this.#complete(config, args, (full, all) => this.entry.launcher.launch(full, all, false));
  }

  async launchAsync<Args extends readonly Argument[]>(
    config: Omit<AsyncLaunchConfig, FromMetadata>,
    args: Args,
  ): Promise<KernelResult<ResultOf<Args>>> {
    return this.#complete(config, args, (full, all) => this.entry.launcher.launchAsync(full, all));
  }

  run<Args extends readonly Argument[]>(grid: Dim3Like, ...args: Args): KernelResult<ResultOf<Args>> {
    return this.launch({ grid }, args);
  }

  invoke<Args extends readonly Argument[]>(grid: Dim3Like, ...args: Args): ResultOf<Args> {
    return this.#complete({ grid }, args, (full, all) => this.entry.launcher.launch<ResultOf<Args>>(full, all, true))
      .result;
  }

  #complete<Result>(
    config: Omit<LaunchConfig, FromMetadata>,
    args: readonly Argument[],
    start: (config: LaunchConfig, args: readonly Argument[]) => Result,
  ): Result {
    checkOptions(config, TRITON_OPTIONS, "the launch config of a Triton kernel");
    const ownCount = this.entry.params.length - this.#plan.scratchSizes.length;
    if (args?.length !== ownCount) {
      const takes = `${this.entry.name} takes ${countOf(ownCount, "argument")}; got ${args?.length ?? 0}`;
      throw invalidValue(`${takes}. Leave out what Triton compiled in: constexprs, and integers that were 1`);
    }
    const grid = this.#plan.blocksFor(config.grid);
    const scratch: DeviceBuffer[] = [];
    try {
      for (const size of this.#plan.scratchSizes)
        scratch.push(DeviceBuffer.allocate(this.entry.core, size * volume(grid)));
      return start({ ...config, ...this.#plan.config, grid }, [...args, ...scratch]);
    } finally {
      for (const buffer of scratch) buffer.dispose();
    }
  }
}
