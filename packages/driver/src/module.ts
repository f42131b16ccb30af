import {
  type BackendImage,
  type BackendKernel,
  type BackendModule,
  CudaException,
  type LaunchRequest,
  layoutParameters,
  type ModuleRequest,
} from "@ptxkit/backend";
import type { CheckedModule } from "@ptxkit/parser";
import { cu, getHandle, getInteger, succeedsUnless } from "./calls.ts";
import { expectOutput, type OutputSink } from "./device-output.ts";
import { type DriverImage, findReference } from "./image.ts";
import { compile } from "./jit.ts";
import { DriverKernel, type KernelHost, readParameterLayout } from "./kernel.ts";
import { type Lease, Owned, type Owner } from "./ownership.ts";
import type { PrimaryContext } from "./primary-context.ts";
import { stringAt } from "./raw/library.ts";
import { ReferenceBinder } from "./references/binder.ts";
import type { Pairing } from "./references/rewrite.ts";

/** A request whose PTX has been made fit for the driver. */
export interface PreparedRequest extends ModuleRequest {
  readonly pairings?: readonly Pairing[];
}

export type GlobalVariable = NonNullable<ReturnType<BackendModule["findGlobal"]>>;

function findDriverGlobal(module: bigint, name: string): GlobalVariable | undefined {
  const [address, size] = [new BigUint64Array(1), new BigUint64Array(1)];
  if (name === "" || name.includes("\0")) return undefined;
  if (!succeedsUnless("CUDA_ERROR_NOT_FOUND", "cuModuleGetGlobal_v2", address, size, module, name)) return undefined;
  return { address: address[0], byteLength: Number(size[0]) };
}

function entryNames(module: bigint): string[] {
  const functions = new BigUint64Array(getInteger("cuModuleGetFunctionCount", module));
  if (functions.length > 0) cu.cuModuleEnumerateFunctions(functions, functions.length, module);
  return Array.from(functions, (handle) => stringAt(getHandle("cuFuncGetName", handle))).sort();
}

/** The driver is asked only where the checker cannot say: before CUDA 12.4 it lists neither kernels nor parameters. */
function findKernels(host: KernelHost, module: bigint, checked: CheckedModule | undefined): DriverKernel[] {
  const entries = checked?.functions.filter(({ isEntry, body }) => isEntry && body);
  const names = entries?.map(({ name }) => name) ?? entryNames(module);
  return names.map((name, index) => {
    const handle = getHandle("cuModuleGetFunction", module, name);
    const layout = entries ? layoutParameters(entries[index]) : readParameterLayout(handle);
    return new DriverKernel(host, name, handle, layout);
  });
}

function unload(handle: bigint, held: Map<string, Lease>): void {
  cu.cuModuleUnload(handle);
  for (const lease of held.values()) lease.drop();
}

export class DriverModule extends Owned implements BackendModule, KernelHost {
  readonly handle: bigint;
  infoLog: string;
  readonly kernels: readonly BackendKernel[];
  /** What lives as long as the module does: each bound image, under the name of its reference. */
  protected readonly held: Map<string, Lease>;
  private readonly mayPrint: boolean;
  private readonly isChecked: boolean;
  private readonly binder?: ReferenceBinder;

  constructor(
    owner: Owner,
    request: PreparedRequest,
    private readonly stdout: OutputSink,
  ) {
    const primary = owner.enter();
    const { handle, infoLog } = primary.withRoom(compile.bind(undefined, request.image, request));
    const held = new Map<string, Lease>();
    super(owner, "module", unload.bind(undefined, handle, held));
    this.handle = handle;
    this.infoLog = infoLog;
    this.held = held;
    this.mayPrint = typeof request.image !== "string" || request.image.includes("vprintf");
    this.isChecked = request.checked !== undefined;
    try {
      this.binder = request.pairings && new ReferenceBinder(owner, handle, request.pairings);
      this.kernels = findKernels(this, handle, request.checked);
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  findGlobal(name: string): GlobalVariable | undefined {
    this.enter();
    return findDriverGlobal(this.handle, name);
  }

  bindImage(name: string, backendImage: BackendImage): void {
    this.enter();
    const image = backendImage as DriverImage;
    const { kind } = image.descriptor;
    const reference = findReference(this.handle, name, kind === "surface");
    // The API has looked the name up in checked PTX, and the driver drops a reference that no kernel uses.
    if (reference !== undefined) image.bind(reference);
    else if (!this.isChecked) throw new CudaException("CUDA_ERROR_NOT_FOUND", `the module has no ${kind} "${name}"`);
    this.binder?.set(name, image);
    const previous = this.held.get(name);
    this.held.set(name, image.lease.share());
    previous?.drop();
  }

  prepareLaunch(kernel: BackendKernel, request: LaunchRequest): PrimaryContext {
    if (this.mayPrint) expectOutput(this.enter(), this.stdout);
    const primary = this.enter();
    this.binder?.bindFor(kernel, request.parameters);
    return primary;
  }
}
