import { type BackendImage, type ImageDescriptor, invalidValue, type TexelType } from "@ptxkit/backend";
import { checkBuffer, DeviceBuffer, toBytes } from "./device-buffer.ts";
import type { ContextCore } from "./runtime/context-core.ts";
import { Lease } from "./runtime/lease.ts";
import { Owner } from "./runtime/owner.ts";
import { checkChoice, checkFlag, checkInteger, checkOptions } from "./validation.ts";
import {
  type ArrayType,
  ELEMENT_TYPES,
  type ElementTypeLike,
  elementTypeOf,
  toElementType,
} from "./values/element-types.ts";

export interface SurfaceOptions {
  /** The texels, rows packed. They are copied, unless a texture has no `size` and this is a DeviceBuffer. */
  readonly buffer: DeviceBuffer | ArrayBufferView;
  /** Of one channel. Needed for a DeviceBuffer. */
  readonly type?: ElementTypeLike;
  /** Width, then height and depth. A texture without one is linear memory. */
  readonly size?: readonly number[];
  readonly channels?: 1 | 2 | 4;
}

export interface SamplerOptions {
  readonly filter?: ImageDescriptor["filter"];
  readonly address?: ImageDescriptor["addressMode"];
  readonly normalizedCoords?: boolean;
}

export interface TextureOptions extends SurfaceOptions, SamplerOptions {
  /** Reads 8-bit and 16-bit integers as floats from 0, or -1, to 1. */
  readonly normalizedRead?: boolean;
}

const SURFACE_OPTIONS = new Set(["buffer", "type", "size", "channels"]);
const SAMPLER_OPTIONS = new Set(["filter", "address", "normalizedCoords"]);
const TEXTURE_OPTIONS = new Set([...SURFACE_OPTIONS, ...SAMPLER_OPTIONS, "normalizedRead"]);
const TEXEL_TYPES: readonly TexelType[] = ["u8", "s8", "u16", "s16", "u32", "s32", "f16", "f32"];

type ImageFormat = Omit<ImageDescriptor, "address">;

function texelTypeOf({ buffer, type }: SurfaceOptions): TexelType {
  if (type !== undefined) return checkChoice(toElementType(type, "type"), "type", TEXEL_TYPES);
  const inferred = ArrayBuffer.isView(buffer) ? elementTypeOf(buffer) : undefined;
  if (inferred) return checkChoice(inferred, "the element type of buffer", TEXEL_TYPES);
  throw invalidValue('an image needs the type of its texels, such as type: "f32"');
}

function countTexels(size: readonly number[]): number {
  if (!Array.isArray(size) || size.length < 1 || size.length > 3) {
    throw invalidValue("an image's size is [width], [width, height] or [width, height, depth]");
  }
  return size.reduce((count, extent, axis) => count * checkInteger(extent, `size[${axis}]`, 1), 1);
}

function checkSampling({ type, filter, normalizedRead }: ImageFormat): void {
  const { kind, byteSize } = ELEMENT_TYPES[type];
  if (normalizedRead && kind !== "float" && byteSize > 2) {
    throw invalidValue(`normalizedRead is for 8-bit and 16-bit integers; the texels are ${type}`);
  }
  if (filter === "linear" && kind !== "float" && !normalizedRead) {
    throw invalidValue(`linear filtering gives floats, so ${type} texels need normalizedRead`);
  }
}

function formatOf(kind: ImageDescriptor["kind"], options: TextureOptions): ImageFormat {
  const { buffer, size } = options;
  const available = buffer instanceof DeviceBuffer ? buffer.byteLength : toBytes(buffer, "an image's buffer").length;
  const type = texelTypeOf(options);
  const channels = checkChoice(options.channels ?? 1, "channels", [1, 2, 4] as const);
  const texelSize = ELEMENT_TYPES[type].byteSize * channels;
  if (size === undefined && kind === "surface") throw invalidValue("a surface needs a size");
  const texels = size === undefined ? Math.max(1, Math.floor(available / texelSize)) : countTexels(size);
  const byteLength = texels * texelSize;
  if (byteLength > available) {
    throw invalidValue(`the image needs ${byteLength} bytes (${texels} x ${texelSize}); its buffer has ${available}`);
  }
  const format: ImageFormat = {
    kind,
    type,
    channels,
    byteLength,
    size: size && [...size],
    filter: checkChoice(options.filter ?? "point", "filter", ["point", "linear"] as const),
    addressMode: checkChoice(options.address ?? "clamp", "address", ["clamp", "wrap", "mirror", "border"] as const),
    normalizedCoords: checkFlag(options.normalizedCoords, "normalizedCoords"),
    normalizedRead: checkFlag(options.normalizedRead, "normalizedRead"),
  };
  checkSampling(format);
  return format;
}

/** A texture, surface or sampler: pass it as an argument, or bind it to a module's reference. */
export abstract class CudaImage extends Owner {
  /** @internal */
  protected readonly lease: Lease<BackendImage>;
  /** @internal */
  protected readonly byteLength: number;
  /** The linear memory that the image reads in place. */
  readonly #memory: DeviceBuffer | undefined;
  readonly #ownsMemory: boolean;

  /** @internal */
  constructor(core: ContextCore, kind: ImageDescriptor["kind"], options: TextureOptions) {
    super();
    const format = formatOf(kind, options);
    const { buffer } = options;
    const texels = buffer instanceof DeviceBuffer ? buffer : DeviceBuffer.allocate(core, buffer.byteLength);
    this.byteLength = format.byteLength;
    this.#ownsMemory = texels !== buffer;
    try {
      texels.checkUsable("the image's buffer", core);
      if (!(buffer instanceof DeviceBuffer)) texels.write(buffer);
      const image = core.ledger.withRoom(() => core.backend.createImage({ ...format, address: texels.location }));
      this.lease = new Lease(core, image, format.size ? format.byteLength : 0);
      this.#memory = format.size ? undefined : texels;
    } finally {
      if (this.#ownsMemory && !this.#memory) texels.dispose();
    }
  }

  /** The object as a kernel takes it, also inside other data. */
  get handle(): bigint {
    const { handle } = this.use("the image");
    this.lease.core.pinned.add(this.lease);
    // Reading the address pins the memory behind the image as well.
    void this.#memory?.address;
    return handle;
  }

  /** @internal */
  use(what: string, core?: ContextCore): BackendImage {
    const image = this.lease.use(what, core);
    this.#memory?.checkUsable(`the memory behind ${what}`);
    return image;
  }

  dispose(): void {
    this.lease.release();
    if (this.#ownsMemory) this.#memory?.dispose();
  }
}

export class CudaTexture extends CudaImage {
  readonly kind = "texture";

  /** @internal */
  constructor(core: ContextCore, options: TextureOptions) {
    checkOptions(options, TEXTURE_OPTIONS, "the options of createTexture");
    super(core, "texture", options);
  }
}

/** How a `.samplerref` filters and addresses. To a backend it is a texture of one texel with that sampling state. */
export class CudaSampler extends CudaImage {
  readonly kind = "sampler";

  /** @internal */
  constructor(core: ContextCore, options: SamplerOptions) {
    checkOptions(options, SAMPLER_OPTIONS, "the options of createSampler");
    super(core, "texture", { ...options, buffer: new Float32Array(1), size: [1] });
  }
}

export class CudaSurface extends CudaImage {
  readonly kind = "surface";

  /** @internal */
  constructor(core: ContextCore, options: SurfaceOptions) {
    checkOptions(options, SURFACE_OPTIONS, "the options of createSurface");
    super(core, "surface", options);
  }

  /** Copies the texels, rows packed, to the start of `destination`, and returns that. */
  copyTo(destination: DeviceBuffer): DeviceBuffer {
    const image = this.use("the surface");
    checkBuffer(destination, "the destination").checkUsable("the destination", this.lease.core);
    destination.checkHolds(this.byteLength, "copy");
    this.lease.core.waitForStreams();
    image.copyTo(destination.location);
    return destination;
  }

  /** As `DeviceBuffer.read`. */
  read<Data extends ArrayBufferView = Uint8Array>(into?: ArrayType<Data> | Data): Data {
    const staging = DeviceBuffer.allocate(this.lease.core, this.byteLength);
    try {
      return this.copyTo(staging).read(into);
    } finally {
      staging.dispose();
    }
  }
}
