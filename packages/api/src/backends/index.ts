// The only place that chooses between the concrete backends.

import { type Backend, type DeviceInfo, deviceModel } from "@ptxkit/backend";
import { createEmulatorBackend } from "@ptxkit/emulator";
import * as cuda from "#driver";
import { CudaContext } from "../context.ts";
import { type CheckedContextOptions, type ContextOptions, checkContextOptions } from "../context-options.ts";
import { Leaks } from "../runtime/leaks.ts";
import { createTracer } from "../trace.ts";

export { findUnsupported } from "@ptxkit/emulator";

export interface CudaDriver {
  /** Loads the driver, or throws a CudaException that says why it cannot and what to do. */
  ensure(): void;
  /** Whether there is a driver, and a device. */
  readonly isAvailable: boolean;
  /** The CUDA version that the driver supports, such as "13.0". */
  readonly version: string;
  readonly devices: readonly DeviceInfo[];
}

/** The machine's CUDA driver. Nothing is loaded until it is first asked about. */
export const CudaDriver: CudaDriver = cuda.CudaDriver;

function createBackend({ backend, device, trace: _, ...options }: CheckedContextOptions): Backend {
  const usesGpu = backend === "cuda" || (backend === "auto" && CudaDriver.isAvailable);
  return usesGpu ? cuda.createCudaBackend({ device, stdout: options.stdout }) : createEmulatorBackend(options);
}

export function createContext(options: ContextOptions = {}): CudaContext {
  const checked = checkContextOptions(options);
  const tracer = createTracer(checked.trace);
  const backend = createBackend(checked);
  const arch = backend.name === "emulator" && checked.arch !== undefined ? deviceModel(checked.arch) : undefined;
  return new CudaContext(backend, { arch, tracer, leaks: checked.reportLeaks ? new Leaks() : undefined });
}
