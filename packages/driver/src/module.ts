import {
  type BackendImage,
  type BackendKernel,
  type BackendModule,
  type LaunchRequest,
  layoutParameters,
  type ModuleRequest,
} from "@ptxkit/backend";
import type { CheckedModule } from "@ptxkit/parser";
import { cu, getHandle, getInteger, succeedsUnless } from "./calls.ts";
import { expectOutput, type OutputSink } from "./device-output.ts";
import type { DriverImage } from "./image.ts";
import { compile } from "./jit.ts";
import { DriverKernel, type KernelHost, readParameterLayout } from "./kernel.ts";
import { type Lease, Owned, type Owner } from "./ownership.ts";
import type { PrimaryContext } from "./primary-context.ts";
import { stringAt } from "./raw/library.ts";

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

  constructor(
    owner: Owner,
    request: ModuleRequest,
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
    try {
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

  bindImage(name: string, image: BackendImage): void {
    this.enter();
    (image as DriverImage).bind(this.handle, name);
    const previous = this.held.get(name);
    this.held.set(name, (image as DriverImage).lease.share());
    previous?.drop();
  }

  prepareLaunch(_request: LaunchRequest): PrimaryContext {
    if (this.mayPrint) expectOutput(this.enter(), this.stdout);
    return this.enter();
  }
}
