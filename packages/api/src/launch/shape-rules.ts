import {
  AXES,
  CudaException,
  computeOccupancy,
  type DeviceModel,
  type Dim3Like,
  formatDim3,
  invalidValue,
  type KernelAttributes,
  sameDim3,
  toDim3,
  volume,
} from "@ptxkit/backend";
import type { Dim3, TuningDirectives } from "@ptxkit/parser";
import { checkInteger } from "../validation.ts";

function invalidCluster(message: string): CudaException {
  return new CudaException("CUDA_ERROR_INVALID_CLUSTER_SIZE", message);
}

/** The launch shapes that one kernel allows on one device. Checked here, they fail alike on both backends. */
export class ShapeRules {
  readonly #name: string;
  readonly #model: DeviceModel;
  readonly #tuning: TuningDirectives;
  readonly #attributes: KernelAttributes;

  constructor(name: string, model: DeviceModel, tuning: TuningDirectives, attributes: KernelAttributes) {
    this.#name = name;
    this.#model = model;
    this.#tuning = tuning;
    this.#attributes = attributes;
    const { localSizeBytes } = attributes;
    if (localSizeBytes > model.maxLocalBytesPerThread) {
      throw invalidValue(
        `${name} needs ${localSizeBytes} bytes of local memory; ${this.#allows(model.maxLocalBytesPerThread)}`,
      );
    }
  }

  grid(value: Dim3Like): Dim3 {
    const grid = toDim3(value, "grid");
    this.#checkAxes(grid, this.#model.maxGrid, "grid");
    return grid;
  }

  block(value: Dim3Like | undefined): Dim3 {
    const { reqntid, maxntid } = this.#tuning;
    const block = value === undefined ? reqntid : toDim3(value, "block");
    if (!block) throw invalidValue(`the launch needs a block: ${this.#name} has no .reqntid to take one from`);
    if (reqntid && !sameDim3(block, reqntid)) {
      throw invalidValue(`block is ${formatDim3(block)}; .reqntid of ${this.#name} requires ${formatDim3(reqntid)}`);
    }
    const threads = volume(block);
    if (threads > this.#model.maxThreadsPerBlock) {
      throw invalidValue(`${describeBlock(block)}; ${this.#allows(this.#model.maxThreadsPerBlock)} threads per block`);
    }
    this.#checkAxes(block, this.#model.maxBlock, "block");
    if (maxntid && threads > volume(maxntid)) {
      throw invalidValue(`${describeBlock(block)}; .maxntid of ${this.#name} allows at most ${volume(maxntid)}`);
    }
    const { maxThreadsPerBlock, numRegs } = this.#attributes;
    if (threads > maxThreadsPerBlock) {
      const limit = `with ${numRegs} registers each, ${this.#name} can have at most ${maxThreadsPerBlock}`;
      throw new CudaException("CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", `${describeBlock(block)}; ${limit}`);
    }
    return block;
  }

  sharedBytes(value: number | undefined): number {
    if (value === undefined) return 0;
    const dynamic = checkInteger(value, "sharedBytes", 0);
    const fixed = this.#attributes.sharedSizeBytes;
    const limit = this.#model.maxSharedBytesPerBlock;
    if (dynamic + fixed <= limit) return dynamic;
    const need = `sharedBytes is ${dynamic}${fixed > 0 ? `, and ${this.#name} declares ${fixed} more` : ""}`;
    throw invalidValue(`${need}; ${this.#allows(limit)} bytes of shared memory per block`);
  }

  cluster(value: Dim3Like | undefined, grid: Dim3): Dim3 | undefined {
    const { reqnctapercluster: required, explicitcluster, maxclusterrank } = this.#tuning;
    const cluster = value === undefined ? required : toDim3(value, "cluster");
    if (!cluster) {
      if (explicitcluster) throw invalidCluster(`the launch needs a cluster: ${this.#name} has .explicitcluster`);
      return undefined;
    }
    const given = `cluster is ${formatDim3(cluster)}`;
    const { maxBlocksPerCluster, arch } = this.#model;
    if (maxBlocksPerCluster === 0) throw invalidCluster(`${given}, but ${arch} has no clusters: they need sm_90`);
    if (required && !sameDim3(cluster, required)) {
      throw invalidCluster(`${given}; .reqnctapercluster of ${this.#name} requires ${formatDim3(required)}`);
    }
    if (volume(cluster) > maxBlocksPerCluster) {
      throw invalidCluster(`${given}; ${this.#allows(maxBlocksPerCluster)} blocks per cluster`);
    }
    if (maxclusterrank && volume(cluster) > maxclusterrank) {
      throw invalidCluster(`${given}; .maxclusterrank of ${this.#name} allows at most ${maxclusterrank} blocks`);
    }
    if (AXES.some((axis) => grid[axis] % cluster[axis] !== 0)) {
      throw invalidCluster(`${given}, which does not divide the grid, ${formatDim3(grid)}`);
    }
    return cluster;
  }

  /** Leaves registers out, because only a GPU knows them: its driver may refuse a smaller grid still. */
  checkCooperative(grid: Dim3, block: Dim3, dynamicSharedBytes: number): void {
    const model = this.#model;
    if (!model.supportsCooperativeLaunch) {
      throw new CudaException("CUDA_ERROR_NOT_SUPPORTED", `${model.arch} has no cooperative launches: they need sm_60`);
    }
    const sharedBytes = dynamicSharedBytes + this.#attributes.sharedSizeBytes;
    const occupancy = computeOccupancy(model, { threadsPerBlock: volume(block), registersPerThread: 0, sharedBytes });
    const resident = occupancy.blocksPerMultiprocessor * model.multiprocessorCount;
    if (volume(grid) <= resident) return;
    const message = `a cooperative launch needs all ${volume(grid)} blocks resident at once; ${this.#allows(resident)}`;
    throw new CudaException("CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE", message);
  }

  #checkAxes(size: Dim3, limit: Dim3, what: string): void {
    if (size.x <= limit.x && size.y <= limit.y && size.z <= limit.z) return;
    const axis = AXES.find((name) => size[name] > limit[name]) ?? "x";
    throw invalidValue(`${what}.${axis} is ${size[axis]}; ${this.#allows(limit[axis])}`);
  }

  #allows(limit: number): string {
    return `${this.#model.arch} allows at most ${limit}`;
  }
}

function describeBlock(block: Dim3): string {
  return `block ${formatDim3(block)} has ${volume(block)} threads`;
}
