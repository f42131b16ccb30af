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

/** A Triton kernel, launched as in Python with a grid and its own arguments. The metadata gives the rest. */
export class TritonKernel {
  readonly entry: JittedFunction;
  readonly #config: Pick<LaunchConfig, FromMetadata>;
  readonly #blocksPerProgram: Dim3;
  /** The bytes that each block needs behind each hidden pointer. */
  readonly #scratchSizes: readonly number[];

  /** `kernel` is a JittedFunction or a JittedKernel, and `metadata` the JSON file's text or its contents. */
  constructor(kernel: JittedFunction | { readonly entry: JittedFunction }, metadata: TritonMetadata | string) {
    const facts = parseMetadata(metadata);
    this.entry = "entry" in kernel ? kernel.entry : kernel;
    const blocks = checkInteger(facts.num_ctas ?? 1, "num_ctas", 1);
    const stated = toDim3(facts.cluster_dims ?? 1, "cluster_dims");
    this.#blocksPerProgram = volume(stated) === blocks ? stated : { x: blocks, y: 1, z: 1 };
    this.#config = {
      block: WARP_SIZE * checkInteger(facts.num_warps, "num_warps", 1),
      sharedBytes: checkInteger(facts.shared ?? 0, "shared", 0),
      cluster: blocks > 1 ? this.#blocksPerProgram : undefined,
      cooperative: checkFlag(facts.launch_cooperative_grid, "launch_cooperative_grid"),
    };
    this.#scratchSizes = SCRATCH_KEYS.filter((key) => key in facts).map((key) => checkInteger(facts[key] ?? 0, key, 0));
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
    const ownCount = this.entry.params.length - this.#scratchSizes.length;
    if (args?.length !== ownCount) {
      const takes = `${this.entry.name} takes ${countOf(ownCount, "argument")}; got ${args?.length ?? 0}`;
      throw invalidValue(`${takes}. Leave out what Triton compiled in: constexprs, and integers that were 1`);
    }
    const programs = toDim3(config.grid, "grid");
    const { x, y, z } = this.#blocksPerProgram;
    const grid = { x: programs.x * x, y: programs.y * y, z: programs.z * z };
    const scratch: DeviceBuffer[] = [];
    try {
      for (const size of this.#scratchSizes) scratch.push(DeviceBuffer.allocate(this.entry.core, size * volume(grid)));
      return start({ ...config, ...this.#config, grid }, [...args, ...scratch]);
    } finally {
      for (const buffer of scratch) buffer.dispose();
    }
  }
}
