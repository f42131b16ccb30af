import {
  type BackendKernel,
  computeOccupancy,
  type Dim3Like,
  type KernelAttributes,
  type Occupancy,
  toDim3,
  volume,
} from "@ptxkit/backend";
import type { CheckedFunction, TuningDirectives } from "@ptxkit/parser";
import { ArgumentPacker } from "../arguments/packer.ts";
import {
  type KernelParameter,
  type ParameterSlot,
  slotsOfBinary,
  slotsOfDeclaration,
} from "../arguments/parameters.ts";
import { Launchable } from "../launch/launchable.ts";
import { Launcher } from "../launch/launcher.ts";
import { ShapeRules } from "../launch/shape-rules.ts";
import { readableName } from "../producers/cxx-names.ts";
import type { ContextCore } from "../runtime/context-core.ts";
import { checkInteger } from "../validation.ts";
import type { JittedModule } from "./jitted-module.ts";
import { tighten } from "./tuning.ts";

/** One entry of a loaded module. */
export class JittedFunction extends Launchable implements KernelAttributes {
  /** As in the PTX, mangled or not. */
  readonly name: string;
  readonly module: JittedModule;
  /** @internal */
  readonly core: ContextCore;
  /** @internal */
  readonly kernel: BackendKernel;
  readonly #declaration: CheckedFunction | undefined;
  #slots: readonly ParameterSlot[] | undefined;
  #attributes: KernelAttributes | undefined;
  #launcher: Launcher | undefined;

  /** @internal */
  constructor(
    core: ContextCore,
    module: JittedModule,
    kernel: BackendKernel,
    declaration: CheckedFunction | undefined,
  ) {
    super();
    this.name = kernel.name;
    this.module = module;
    this.core = core;
    this.kernel = kernel;
    this.#declaration = declaration;
  }

  /** The driver's CUfunction, or the emulator's number for it. */
  get handle(): bigint {
    this.module.use();
    return this.kernel.handle;
  }

  get params(): readonly KernelParameter[] {
    return this.#parameterSlots.map(({ label: _label, numberRule: _numberRule, ...parameter }) => parameter);
  }

  /** The seven attributes in one object. */
  get attributes(): KernelAttributes {
    this.module.use();
    this.#attributes ??= this.#readAttributes();
    return this.#attributes;
  }

  get maxThreadsPerBlock(): number {
    return this.attributes.maxThreadsPerBlock;
  }

  /** Static shared memory. */
  get sharedSizeBytes(): number {
    return this.attributes.sharedSizeBytes;
  }

  get constSizeBytes(): number {
    return this.attributes.constSizeBytes;
  }

  get localSizeBytes(): number {
    return this.attributes.localSizeBytes;
  }

  /** On the emulator, an estimate from liveness. */
  get numRegs(): number {
    return this.attributes.numRegs;
  }

  /** The SM number that the PTX targets. */
  get ptxVersion(): number {
    return this.attributes.ptxVersion;
  }

  /** The SM number that it was compiled for. */
  get binaryVersion(): number {
    return this.attributes.binaryVersion;
  }

  /** How many such blocks a multiprocessor holds at once. `block` defaults to the largest that the kernel allows. */
  occupancy(block: Dim3Like = this.maxThreadsPerBlock, dynamicSharedBytes = 0): Occupancy {
    const { backend } = this.core;
    // A GPU runs the code on itself, whatever the target.
    return computeOccupancy(backend.name === "emulator" ? this.module.facts.model : backend.device, {
      threadsPerBlock: volume(toDim3(block, "block")),
      registersPerThread: this.numRegs,
      sharedBytes: this.sharedSizeBytes + checkInteger(dynamicSharedBytes, "dynamicSharedBytes", 0),
    });
  }

  /** @internal */
  get launcher(): Launcher {
    this.module.checkLaunchable();
    this.#launcher ??= this.#createLauncher();
    return this.#launcher;
  }

  get #parameterSlots(): readonly ParameterSlot[] {
    this.#slots ??= this.#declaration ? slotsOfDeclaration(this.#declaration) : slotsOfBinary(this.kernel);
    return this.#slots;
  }

  /** With the tuning that the module's version could not spell. */
  get #tuning(): TuningDirectives {
    return tighten(this.#declaration?.tuning ?? {}, this.module.jitResult.tuning);
  }

  #readAttributes(): KernelAttributes {
    const { attributes } = this.kernel;
    const bound = this.#tuning.reqntid ?? this.#tuning.maxntid;
    const limits = [attributes.maxThreadsPerBlock, this.module.facts.model.maxThreadsPerBlock];
    return Object.freeze({ ...attributes, maxThreadsPerBlock: Math.min(...limits, ...(bound ? [volume(bound)] : [])) });
  }

  #createLauncher(): Launcher {
    const { model, declared } = this.module.facts;
    const name = readableName(this.name);
    const rules = new ShapeRules(name, model, this.#tuning, this.attributes);
    const packer = new ArgumentPacker(this.core, name, this.#parameterSlots, declared?.addressSize ?? 64);
    return new Launcher(this.core, this.kernel, rules, packer);
  }
}
