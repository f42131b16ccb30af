import type { Resource } from "@ptxkit/backend";
import type { StructField } from "../arguments/struct.ts";
import { DataError, within } from "../data/data-error.ts";
import { type ElementType, elementSize, toElement } from "../data/elements.ts";
import {
  type Argument,
  byValue,
  type CudaContext,
  type DeviceBuffer,
  type JittedFunction,
  type JittedModule,
  type LaunchConfig,
  struct,
} from "../index.ts";
import { dataViewOf } from "../values/element-types.ts";
import { scalar } from "../values/scalars.ts";
import { type CaseFolder, contentsOf } from "./contents.ts";
import type { Case, CaseArgument, CaseData, CaseImage, CaseLaunch, CasePointers } from "./format.ts";

export interface PreparedLaunch {
  readonly kernel: JittedFunction;
  readonly config: LaunchConfig;
  readonly args: readonly Argument[];
}

/** A case on a device, ready to launch: a fresh module, and fresh memory that holds the case's data. */
export class CaseSetup implements Resource {
  readonly module: JittedModule;
  readonly launches: readonly PreparedLaunch[];
  readonly #context: CudaContext;
  readonly #case: Case;
  readonly #owned: Resource[] = [];
  readonly #buffers = new Map<string, { readonly type: ElementType; readonly buffer: DeviceBuffer }>();
  readonly #images = new Map<string, Argument>();
  readonly #copyBacks: (() => void)[] = [];

  constructor(context: CudaContext, testCase: Case, folder: CaseFolder) {
    this.#context = context;
    this.#case = testCase;
    try {
      const { file, image } = folder.readPtx(testCase);
      this.module = this.#own(context.loadModule(image, { file }));
      this.#createBuffers(folder);
      for (const [name, data] of testCase.globals ?? []) {
        within(`globals.${name}`, () => this.module.getGlobal(name).write(this.#contents(data, folder)));
      }
      for (const [name, image] of testCase.images ?? []) this.#createImage(name, image);
      this.launches = (testCase.launches ?? []).map((launch) => this.#prepare(launch));
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  /** The case file's checks have made sure of the name. */
  buffer(name: string): { readonly type: ElementType; readonly buffer: DeviceBuffer } {
    const found = this.#buffers.get(name);
    if (!found) throw new DataError(`no buffer is named ${name}`);
    return found;
  }

  copySurfacesBack(): void {
    for (const copyBack of this.#copyBacks) copyBack();
  }

  dispose(): void {
    for (const resource of this.#owned.splice(0).reverse()) resource.dispose();
  }

  #own<T extends Resource>(resource: T): T {
    this.#owned.push(resource);
    return resource;
  }

  #createBuffers(folder: CaseFolder): void {
    const buffers = this.#case.buffers ?? [];
    for (const [name, data] of buffers) {
      const buffer = data.uninitialized
        ? this.#context.alloc((data.count ?? 0) * elementSize(data.type))
        : this.#context.upload(within(`buffers.${name}`, () => contentsOf(data, folder)));
      this.#buffers.set(name, { type: data.type, buffer: this.#own(buffer) });
    }
    // A buffer may point at a later one, so pointers are written once all have an address.
    for (const [name, data] of buffers) {
      if (data.pointers) within(`buffers.${name}`, () => this.buffer(name).buffer.write(this.#contents(data, folder)));
    }
  }

  #contents(data: CaseData, folder: CaseFolder): Uint8Array {
    return this.#withPointers(contentsOf(data, folder), data.pointers);
  }

  #withPointers(plain: Uint8Array, pointers: CasePointers | undefined): Uint8Array {
    if (!pointers) return plain;
    const bytes = plain.slice();
    for (const { at, buffer, offset = 0, size = 8 } of pointers) {
      if (at + size > bytes.length) throw new DataError(`a pointer at ${at} does not fit in ${bytes.length} bytes`);
      const address = this.buffer(buffer).buffer.address + BigInt(offset);
      if (size === 8) dataViewOf(bytes).setBigUint64(at, address, true);
      else dataViewOf(bytes).setUint32(at, Number(BigInt.asUintN(32, address)), true);
    }
    return bytes;
  }

  #createImage(name: string, image: CaseImage): void {
    const { kind, size, channels, filter, address, normalizedCoords, normalizedRead } = image;
    const isBound = !this.#case.launches?.some(({ args }) => mentions(args ?? [], name));
    if (kind === "sampler") {
      const sampler = this.#own(this.#context.createSampler({ filter, address }));
      if (isBound) this.module.bindSampler(name, sampler);
      this.#images.set(name, sampler);
      return;
    }
    const { type, buffer } = this.buffer(image.buffer ?? "");
    if (kind === "surface") {
      const surface = this.#own(this.#context.createSurface({ buffer, type, size: size ?? [], channels }));
      if (isBound) this.module.bindSurface(name, surface);
      this.#copyBacks.push(() => surface.copyTo(buffer));
      this.#images.set(name, surface);
    } else {
      const options = { buffer, type, size, channels, filter, address, normalizedCoords, normalizedRead };
      const texture = this.#own(this.#context.createTexture(options));
      if (isBound) this.module.bindTexture(name, texture);
      this.#images.set(name, texture);
    }
  }

  #prepare({ entry, grid, block, cluster, cooperative, sharedBytes, args = [] }: CaseLaunch): PreparedLaunch {
    return {
      kernel: this.module.getFunction(entry),
      config: { grid, block, cluster, cooperative, sharedBytes },
      args: args.map((argument) => this.#argument(argument)),
    };
  }

  #argument(argument: CaseArgument): Argument {
    if (argument === null || typeof argument === "number") return argument;
    if (typeof argument === "string") return this.#images.get(argument) ?? this.buffer(argument).buffer;
    if ("buffer" in argument) {
      const { buffer } = this.buffer(argument.buffer);
      const { offset = 0 } = argument;
      return offset >= 0 && offset <= buffer.byteLength ? buffer.view(offset) : buffer.address + BigInt(offset);
    }
    if ("struct" in argument) {
      return struct(argument.struct.map((field) => this.#argument(field) as StructField));
    }
    if ("hex" in argument) {
      const bytes = Uint8Array.from(argument.hex.match(/../g) ?? [], (digits) => Number.parseInt(digits, 16));
      return byValue(this.#withPointers(bytes, argument.pointers));
    }
    const [[type, value]] = Object.entries(argument) as [ElementType, unknown][];
    return scalar(type, toElement(type, value));
  }
}

function mentions(args: readonly CaseArgument[], name: string): boolean {
  return args.some((argument) => {
    const isStruct = typeof argument === "object" && argument !== null && "struct" in argument;
    return isStruct ? mentions(argument.struct, name) : argument === name;
  });
}
