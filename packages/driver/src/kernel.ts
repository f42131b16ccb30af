import {
  type BackendKernel,
  type BackendLaunch,
  type BackendStream,
  type KernelAttributes,
  type LaunchRequest,
  layoutSize,
} from "@ptxkit/backend";
import { bindingError, check, cu, getInteger, succeedsUnless } from "./calls.ts";
import { elapsedMs } from "./event-pool.ts";
import type { PrimaryContext } from "./primary-context.ts";
import { NULL_STREAM } from "./queue.ts";
import * as C from "./raw/constants.ts";
import { hostAddress, raw } from "./raw/library.ts";
import { encodeStruct, type StructValues } from "./raw/structs.ts";
import { queueOf } from "./stream.ts";

type ParameterLayout = BackendKernel["parameterLayout"];

/** Two events cost more than the launch between them, so only the start of a burst on a stream is timed unasked. */
const TIMED_LAUNCHES_PER_BURST = 4;

class DriverLaunch implements BackendLaunch {
  wallTimeMs = Number.NaN;
  readonly diagnostics = Object.freeze([]);
  readonly engine = "cuda";

  /** A GPU cannot take a launch back. */
  cancel(): void {}
}

const UNTIMED_LAUNCH = Object.freeze(new DriverLaunch());

/** What a kernel asks of its module. */
export interface KernelHost {
  /** Throws unless the launch may go ahead. */
  prepareLaunch(kernel: BackendKernel, request: LaunchRequest): PrimaryContext;
}

export function readParameterLayout(kernel: bigint): ParameterLayout {
  const layout = [];
  const [offset, size] = [new BigUint64Array(1), new BigUint64Array(1)];
  while (succeedsUnless("CUDA_ERROR_INVALID_VALUE", "cuFuncGetParamInfo", kernel, layout.length, offset, size)) {
    layout.push({ byteOffset: Number(offset[0]), byteSize: Number(size[0]) });
  }
  return layout;
}

export class DriverKernel implements BackendKernel {
  readonly attributes: KernelAttributes;
  /** Each launch copies its parameters here, where `parameterPointers` points. */
  private readonly parameters: Uint8Array;
  private readonly parameterPointers: BigUint64Array;
  private dynamicSharedLimit: number;

  constructor(
    private readonly host: KernelHost,
    readonly name: string,
    readonly handle: bigint,
    readonly parameterLayout: ParameterLayout,
  ) {
    const attribute = (id: number) => getInteger("cuFuncGetAttribute", id, handle);
    this.attributes = {
      maxThreadsPerBlock: attribute(C.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      sharedSizeBytes: attribute(C.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
      constSizeBytes: attribute(C.CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES),
      localSizeBytes: attribute(C.CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
      numRegs: attribute(C.CU_FUNC_ATTRIBUTE_NUM_REGS),
      ptxVersion: attribute(C.CU_FUNC_ATTRIBUTE_PTX_VERSION),
      binaryVersion: attribute(C.CU_FUNC_ATTRIBUTE_BINARY_VERSION),
    };
    this.dynamicSharedLimit = attribute(C.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    this.parameters = new Uint8Array(new ArrayBuffer(Math.max(layoutSize(parameterLayout), 1)));
    const base = hostAddress(this.parameters);
    this.parameterPointers = BigUint64Array.from([...parameterLayout.map((p) => base + BigInt(p.byteOffset)), 0n]);
  }

  launch(request: LaunchRequest, stream?: BackendStream): BackendLaunch {
    const primary = this.host.prepareLaunch(this, request);
    const queue = queueOf(stream);
    if (request.sharedBytes > this.dynamicSharedLimit) this.allowDynamicShared(request.sharedBytes);
    this.parameters.set(request.parameters);
    if (queue && queue.launches++ >= TIMED_LAUNCHES_PER_BURST && !request.timed) {
      this.enqueue(request, queue.use());
      return UNTIMED_LAUNCH;
    }

    const launch = new DriverLaunch();
    const { events } = primary;
    const handle = queue ? queue.use() : NULL_STREAM;
    const start = events.record(handle);
    const finish = (end: bigint) => {
      launch.wallTimeMs = elapsedMs(start, end);
      events.give(start);
    };
    try {
      this.enqueue(request, handle);
    } catch (error) {
      events.give(start);
      throw error;
    }
    if (queue) {
      queue.afterwards(finish);
    } else {
      const end = events.record(handle);
      try {
        primary.synchronize();
        finish(end);
      } finally {
        events.give(end);
      }
    }
    return launch;
  }

  private allowDynamicShared(byteLength: number): void {
    cu.cuFuncSetAttribute(this.handle, C.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, byteLength);
    this.dynamicSharedLimit = byteLength;
  }

  private enqueue(request: LaunchRequest, stream: bigint): void {
    if (request.cluster || request.cooperative) {
      this.enqueueWithAttributes(request, stream);
      return;
    }
    // The checked layer's generic wrapper would add a tenth to the cost of a launch.
    const { grid, block, sharedBytes } = request;
    let result: number;
    try {
      // biome-ignore format: one line for each group of arguments
      result = raw.cuLaunchKernel(
        this.handle,
        grid.x, grid.y, grid.z,
        block.x, block.y, block.z,
        sharedBytes, stream, this.parameterPointers, null,
      );
    } catch (cause) {
      throw bindingError("cuLaunchKernel", cause);
    }
    check("cuLaunchKernel", result);
  }

  private enqueueWithAttributes(request: LaunchRequest, stream: bigint): void {
    const { grid, block, cluster } = request;
    const attributes: StructValues<"CUlaunchAttribute">[] = [];
    if (request.cooperative) attributes.push({ id: C.CU_LAUNCH_ATTRIBUTE_COOPERATIVE, "value.cooperative": 1 });
    if (cluster) {
      attributes.push({
        id: C.CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
        "value.clusterDim.x": cluster.x,
        "value.clusterDim.y": cluster.y,
        "value.clusterDim.z": cluster.z,
      });
    }
    launchAttributes.set(encodeStruct("CUlaunchAttribute", ...attributes));
    const config = encodeStruct("CUlaunchConfig", {
      gridDimX: grid.x,
      gridDimY: grid.y,
      gridDimZ: grid.z,
      blockDimX: block.x,
      blockDimY: block.y,
      blockDimZ: block.z,
      sharedMemBytes: request.sharedBytes,
      hStream: stream,
      attrs: hostAddress(launchAttributes),
      numAttrs: attributes.length,
    });
    cu.cuLaunchKernelEx(config, this.handle, this.parameterPointers, null);
  }
}

/** Never collected, since the launch configuration holds only its address. */
const launchAttributes = encodeStruct("CUlaunchAttribute", {}, {});
