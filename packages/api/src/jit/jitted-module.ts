import { type BackendModule, CudaException, type DeviceModel, describeValue, invalidValue } from "@ptxkit/backend";
import type { CheckedModule, Variable } from "@ptxkit/parser";
import { DeviceBuffer } from "../device-buffer.ts";
import { type CudaImage, CudaSampler, CudaSurface, CudaTexture } from "../images.ts";
import { findByName, readableName } from "../producers/cxx-names.ts";
import type { ContextCore } from "../runtime/context-core.ts";
import { Lease } from "../runtime/lease.ts";
import { Owner } from "../runtime/owner.ts";
import { checkInstance } from "../validation.ts";
import type { JitResult } from "./jit-result.ts";
import { JittedFunction } from "./jitted-function.ts";

/** @internal What is known of a module besides the backend's handle. */
export interface ModuleFacts {
  /** At least the header and the signatures. Absent for a binary. */
  readonly declared: CheckedModule | undefined;
  /** Whose limits its launches keep to. */
  readonly model: DeviceModel;
  readonly account: Omit<JitResult, "module">;
}

type ReferenceType = "texref" | "samplerref" | "surfref";

function isReference({ type, space }: Variable, wanted: ReferenceType): boolean {
  return type === wanted || (wanted === "texref" && space === "tex");
}

function isData(variable: Variable): boolean {
  return (variable.space === "global" || variable.space === "const") && !variable.type.endsWith("ref");
}

/** A loaded module. Disposing it ends its functions and variables. */
export class JittedModule extends Owner {
  /** After tuning. */
  readonly ptx: string;
  readonly jitResult: JitResult;
  /** Every entry, in order. */
  readonly functions: readonly JittedFunction[];
  /** @internal */
  readonly facts: ModuleFacts;
  readonly #lease: Lease<BackendModule>;
  readonly #functionsByName: ReadonlyMap<string, JittedFunction>;
  readonly #variablesByName: ReadonlyMap<string, Variable>;
  /** The variables whose memory the lease knows of. */
  readonly #handedOut = new Set<string>();
  readonly #boundImages = new Map<string, CudaImage>();

  /** @internal */
  constructor(core: ContextCore, loaded: BackendModule, facts: ModuleFacts) {
    super();
    const variables = facts.declared?.variables.filter(isData) ?? [];
    this.#lease = new Lease(
      core,
      loaded,
      variables.reduce((sum, { byteSize }) => sum + byteSize, 0),
    );
    this.facts = facts;
    this.ptx = facts.account.ptx;
    this.jitResult = { ...facts.account, module: this };
    const declarations = new Map(facts.declared?.functions.map((declaration) => [declaration.name, declaration]));
    this.functions = loaded.kernels.map(
      (kernel) => new JittedFunction(core, this, kernel, declarations.get(kernel.name)),
    );
    this.#functionsByName = new Map(this.functions.map((entry) => [entry.name, entry]));
    this.#variablesByName = new Map(facts.declared?.variables.map((variable) => [variable.name, variable]));
  }

  /** The driver's CUmodule, or the emulator's number for it. */
  get handle(): bigint {
    return this.use().handle;
  }

  /** An entry by its name in the PTX or in C++ (`scan::blocks`, `fft<8>`). Without a name, the only entry. */
  getFunction(name?: string): JittedFunction {
    this.use();
    if (name === undefined) return this.#onlyFunction();
    return this.#functionsByName.get(name) ?? findByName(name, this.functions, "entry");
  }

  /** A `.global` or `.const` variable, by its name in the PTX or in C++. */
  getGlobal(name: string): DeviceBuffer {
    const exactName = this.#nameInPtx(name, isData, "variable");
    const range = this.use().findGlobal(exactName);
    if (!range) throw new CudaException("CUDA_ERROR_NOT_FOUND", `the module has no variable ${describeValue(name)}`);
    if (!this.#handedOut.has(exactName)) this.#lease.ranges.push(range);
    this.#handedOut.add(exactName);
    return new DeviceBuffer(this.#lease, range, false);
  }

  /** Binds a `.texref` or `.tex`. */
  bindTexture(name: string, texture: CudaTexture): void {
    this.#bind(name, "texref", checkInstance(texture, CudaTexture, "the texture", "one from createTexture"));
  }

  /** Binds a `.surfref`. */
  bindSurface(name: string, surface: CudaSurface): void {
    this.#bind(name, "surfref", checkInstance(surface, CudaSurface, "the surface", "one from createSurface"));
  }

  /** Binds a `.samplerref`, in place of the state that its initialiser gave it. */
  bindSampler(name: string, sampler: CudaSampler): void {
    this.#bind(name, "samplerref", checkInstance(sampler, CudaSampler, "the sampler", "one from createSampler"));
  }

  dispose(): void {
    this.#boundImages.clear();
    this.#lease.release();
  }

  /** @internal */
  use(): BackendModule {
    return this.#lease.use("the module");
  }

  /** @internal */
  checkLaunchable(): void {
    this.use();
    if (this.#boundImages.size === 0) return;
    for (const [name, image] of this.#boundImages) image.use(`the image bound to ${name}`);
  }

  #onlyFunction(): JittedFunction {
    if (this.functions.length === 1) return this.functions[0];
    if (this.functions.length === 0) throw new CudaException("CUDA_ERROR_NOT_FOUND", "the module has no entry");
    const names = this.functions.map(({ name }) => readableName(name)).join(", ");
    throw invalidValue(`the module has ${this.functions.length} entries, so name one: ${names}`);
  }

  #nameInPtx(name: string, isOfKind: (variable: Variable) => boolean, kind: string): string {
    const { declared } = this.facts;
    const exact = this.#variablesByName.get(name);
    if (!declared || (exact && isOfKind(exact))) return name;
    return findByName(name, declared.variables.filter(isOfKind), kind).name;
  }

  #bind(name: string, type: ReferenceType, image: CudaImage): void {
    const exactName = this.#nameInPtx(name, (variable) => isReference(variable, type), `.${type}`);
    this.use().bindImage(exactName, image.use("the image", this.#lease.core));
    this.#boundImages.set(exactName, image);
  }
}
