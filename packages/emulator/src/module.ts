import { type BackendImage, type BackendModule, CudaException, type DeviceModel } from "@ptxkit/backend";
import type { CheckedModule, Variable } from "@ptxkit/parser";
import { AllocationKind } from "./abi/index.ts";
import { EmulatedKernel } from "./kernel.ts";
import { isImageReference } from "./lowering/handles.ts";
import { functionAddress, type LoadedModule } from "./lowering/kernel-scope.ts";
import type { TaggedAllocation } from "./runtime/allocations.ts";
import type { Machine } from "./runtime/machine.ts";
import type { Queue } from "./runtime/streams.ts";

export interface ModuleSettings {
  readonly machine: Machine;
  readonly queue: Queue;
  readonly model: DeviceModel;
  readonly maxRegisters: number | undefined;
  /** Gives each module and kernel of a context a number of its own. */
  nextHandle(): bigint;
}

const STORED_SPACES: ReadonlySet<Variable["space"]> = new Set(["global", "const", "tex"]);

/** A module whose variables are in memory. Its kernels are lowered when first needed. */
export class EmulatedModule implements BackendModule, LoadedModule {
  readonly handle: bigint;
  readonly model: DeviceModel;
  readonly infoLog: string;
  readonly kernels: readonly EmulatedKernel[];
  private readonly storage = new Map<Variable, TaggedAllocation>();
  /** Where a function's variable has the name of another, the first. */
  private readonly byName = new Map<string, Variable>();

  constructor(
    readonly module: CheckedModule,
    private readonly settings: ModuleSettings,
  ) {
    this.handle = settings.nextHandle();
    this.model = settings.model;
    this.infoLog = demotionWarning(module, settings.model);
    this.kernels = module.functions
      .filter(({ isEntry, body }) => isEntry && body)
      .map((entry) => new EmulatedKernel(this, entry, settings));
    try {
      this.createVariables();
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  addressOf(variable: Variable): bigint {
    return this.storage.get(variable)?.address ?? 0n;
  }

  findGlobal(name: string): TaggedAllocation | undefined {
    const variable = this.byName.get(name);
    return variable && this.storage.get(variable);
  }

  bindImage(name: string, image: BackendImage): void {
    const variable = this.byName.get(name);
    const reference = variable && isImageReference(variable) && this.storage.get(variable);
    if (!reference)
      throw new CudaException("CUDA_ERROR_NOT_FOUND", `the module has no texture, sampler or surface named ${name}`);
    this.settings.queue.drain();
    this.settings.machine.heap.set(reference.start, 0, Number(image.handle));
  }

  dispose(): void {
    const { machine, queue } = this.settings;
    queue.afterPendingWork(() => {
      for (const allocation of this.storage.values()) machine.allocations.free(allocation);
    });
  }

  private createVariables(): void {
    const { allocations, heap } = this.settings.machine;
    const variables = [...this.module.variables, ...this.module.functions.flatMap(({ body }) => body?.variables ?? [])];
    for (const variable of new Set(variables.filter(({ space }) => STORED_SPACES.has(space)))) {
      const { space, name, byteSize, alignment, initializer } = variable;
      const kind = space === "const" ? AllocationKind.constant : AllocationKind.global;
      const allocation = allocations.allocate(byteSize, kind, { label: `${space} variable ${name}`, alignment });
      this.storage.set(variable, allocation);
      if (!this.byName.has(name)) this.byName.set(name, variable);
      heap.bytes.fill(0, allocation.start, allocation.start + byteSize);
      if (initializer) heap.bytes.set(initializer.bytes, allocation.start);
    }

    for (const [{ initializer }, { start }] of this.storage) {
      for (const { symbol, addend, shift, byteOffset, byteSize } of initializer?.addresses ?? []) {
        const base = symbol.kind === "function" ? BigInt(functionAddress(this.module, symbol)) : this.addressOf(symbol);
        const value = BigInt.asUintN(this.module.addressSize, base + BigInt(addend)) >> BigInt(shift);
        for (let index = 0; index < byteSize; index++) {
          heap.bytes[start + byteOffset + index] = Number(BigInt.asUintN(8, value >> BigInt(8 * index)));
        }
      }
    }
  }
}

function demotionWarning({ file, target, functions }: CheckedModule, model: DeviceModel): string {
  if (!model.demotesF64 || target.mapF64ToF32) return "";
  const instructions = functions.flatMap(({ body }) => body?.instructions ?? []);
  const first = instructions.find(({ types }) => types.includes("f64"));
  if (!first) return "";
  const advice = "add map_f64_to_f32 to .target if that is meant, or use sm_13";
  return `${file}:${first.position.line}: warning: ${model.arch} has no f64 unit, so f64 runs as f32; ${advice}\n`;
}
