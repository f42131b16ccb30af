import {
  type BackendKernel,
  type BackendLaunch,
  type BackendStream,
  CudaException,
  deviceModel,
  formatDim3,
  invalidValue,
  type LaunchRequest,
  type SteppedLaunch,
} from "@ptxkit/backend";
import type { Argument } from "../arguments/kernel-argument.ts";
import type { ArgumentPacker, Arguments, PackedArguments } from "../arguments/packer.ts";
import type { ContextCore } from "../runtime/context-core.ts";
import { WorkQueue } from "../runtime/work-queue.ts";
import { CudaStream } from "../streams.ts";
import { checkFlag, checkInstance, checkOptionalFunction, checkOptions } from "../validation.ts";
import { ASYNC_LAUNCH_OPTIONS, type AsyncLaunchConfig, LAUNCH_OPTIONS, type LaunchConfig } from "./config.ts";
import { KernelResult, soleOutput } from "./kernel-result.ts";
import type { ShapeRules } from "./shape-rules.ts";

const NO_ARGUMENTS: readonly Argument[] = [];

/** A copy, so that a caller can reuse the list. */
function listOfArguments(args: Arguments): readonly Argument[] {
  return Array.isArray(args) ? args.slice() : NO_ARGUMENTS;
}

function checkProfile(profile: LaunchConfig["profile"]): LaunchRequest["profile"] {
  if (!Array.isArray(profile)) return checkFlag(profile, "profile");
  if (profile.length === 0)
    throw invalidValue('profile must be true, or name device models such as ["sm_10", "sm_90"]');
  return profile.map(deviceModel);
}

/** Settles as `finished` does, or sooner with the signal's reason. */
function untilAborted(finished: Promise<void>, launch: BackendLaunch, signal: AbortSignal | undefined): Promise<void> {
  if (!signal) return finished;
  return new Promise((resolve, reject) => {
    const abort = () => {
      reject(signal.reason);
      launch.cancel();
    };
    signal.addEventListener("abort", abort, { once: true });
    if (signal.aborted) abort();
    finished.finally(() => signal.removeEventListener("abort", abort)).then(resolve, reject);
  });
}

/** Takes one kernel's launches from the caller's config and arguments to the backend, and back. */
export class Launcher {
  readonly #core: ContextCore;
  readonly #kernel: BackendKernel;
  readonly #rules: ShapeRules;
  readonly #packer: ArgumentPacker;

  constructor(core: ContextCore, kernel: BackendKernel, rules: ShapeRules, packer: ArgumentPacker) {
    this.#core = core;
    this.#kernel = kernel;
    this.#rules = rules;
    this.#packer = packer;
  }

  /** With `needsResult`, arguments that give no one result are refused before anything runs. */
  launch<Result>(config: LaunchConfig, args: Arguments, needsResult: boolean): KernelResult<Result> {
    checkOptions(config, LAUNCH_OPTIONS, "the launch config");
    const queue = CudaStream.queueOf(config.stream, this.#core);
    // Earlier work may still be copying back into these very arguments.
    if (!queue) this.#core.waitForStreams();
    const packed = this.#packer.pack(args);
    const request = this.request(config, packed, false);
    if (needsResult) soleOutput(packed.outputs);

    const stream = queue?.enqueue();
    const { transfers } = packed;
    let launch: BackendLaunch;
    try {
      launch = this.#start(request, packed, stream);
      transfers?.download(stream);
    } finally {
      transfers?.dispose();
    }
    if (!queue) {
      transfers?.scatter();
    } else if (transfers?.hasNestedDownloads) {
      queue.whenFinished(() => transfers.scatter());
    }
    this.#trace(request, queue ? undefined : launch);
    return new KernelResult(launch, listOfArguments(args), packed.outputs, queue);
  }

  async launchAsync<Result>(config: AsyncLaunchConfig, args: Arguments): Promise<KernelResult<Result>> {
    checkOptions(config, ASYNC_LAUNCH_OPTIONS, "the launch config");
    const { signal } = config;
    checkOptionalFunction(config.onProgress, "onProgress");
    if (signal !== undefined) checkInstance(signal, AbortSignal, "signal", "an AbortSignal").throwIfAborted();
    const callersQueue = CudaStream.queueOf(config.stream, this.#core);
    const packed = this.#packer.pack(args);
    const request = this.request(config, packed, true);
    const list = listOfArguments(args);

    const queue = this.#core.openAsyncQueue(callersQueue);
    try {
      const launch = this.#start(request, packed, queue.enqueue());
      callersQueue?.follow(queue);
      await untilAborted(queue.synchronizeAsync(), launch, signal);
      await this.#copyBackAsync(packed);
      this.#trace(request, launch);
      return new KernelResult(launch, list, packed.outputs);
    } finally {
      packed.transfers?.dispose();
      queue.close();
    }
  }

  /** Uploads the arguments, and stops before the first instruction. Their memory lasts as long as the context. */
  startStepped(config: LaunchConfig, args: Arguments): SteppedLaunch {
    if (!this.#kernel.startStepped) {
      throw new CudaException("CUDA_ERROR_NOT_SUPPORTED", 'stepping needs backend: "emulator"; on a GPU, use cuda-gdb');
    }
    const packed = this.#packer.pack(args);
    const request = this.request(config, packed, false);
    this.#upload(packed, undefined);
    return this.#kernel.startStepped(request);
  }

  /** Checks the config, and makes the backend's request of it. */
  request(config: AsyncLaunchConfig, packed: PackedArguments, timed: boolean): LaunchRequest {
    const rules = this.#rules;
    const grid = rules.grid(config.grid);
    const block = rules.block(config.block);
    const sharedBytes = rules.sharedBytes(config.sharedBytes);
    const cluster = rules.cluster(config.cluster, grid);
    const cooperative = checkFlag(config.cooperative, "cooperative");
    if (cooperative) rules.checkCooperative(grid, block, sharedBytes);
    const profile = checkProfile(config.profile);
    if (profile && this.#core.backend.name !== "emulator") {
      throw new CudaException(
        "CUDA_ERROR_NOT_SUPPORTED",
        'profile needs backend: "emulator"; on a GPU, use Nsight Compute',
      );
    }
    const { bytes: parameters, pointers } = packed;
    const { onProgress } = config;
    return { grid, block, cluster, sharedBytes, cooperative, parameters, pointers, profile, onProgress, timed };
  }

  #start(request: LaunchRequest, packed: PackedArguments, stream: BackendStream | undefined): BackendLaunch {
    this.#upload(packed, stream);
    return this.#kernel.launch(request, stream);
  }

  #upload(packed: PackedArguments, stream: BackendStream | undefined): void {
    packed.transfers?.upload(stream, (address, place) => this.#packer.writeAddress(address, place, packed));
  }

  /** Starts only once the kernel has succeeded, so that a failed or aborted launch leaves the arrays as they were. */
  async #copyBackAsync({ transfers }: PackedArguments): Promise<void> {
    if (!transfers?.hasDownloads) return;
    const queue = new WorkQueue(this.#core, true);
    try {
      transfers.download(queue.enqueue());
      await queue.synchronizeAsync();
      transfers.scatter();
    } finally {
      queue.close();
    }
  }

  #trace({ grid, block, sharedBytes }: LaunchRequest, finished: BackendLaunch | undefined): void {
    const trace = this.#core.settings.tracer?.run;
    if (!trace) return;
    const shape = `grid ${formatDim3(grid)}, block ${formatDim3(block)}, ${sharedBytes} dynamic shared bytes`;
    const outcome = finished ? `${finished.wallTimeMs.toFixed(3)} ms (${finished.engine})` : "queued";
    trace(`launch ${this.#kernel.name}: ${shape}: ${outcome}`);
  }
}
