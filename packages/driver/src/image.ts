// Textures and surfaces, as objects and bound to a module's references.

import { type BackendImage, type ImageDescriptor, invalidValue } from "@ptxkit/backend";
import { PTX_TYPES } from "@ptxkit/parser";
import { cu, getHandle, succeedsUnless } from "./calls.ts";
import { Owned, type Owner } from "./ownership.ts";
import * as C from "./raw/constants.ts";
import { encodeStruct } from "./raw/structs.ts";

const FORMATS = {
  u8: C.CU_AD_FORMAT_UNSIGNED_INT8,
  u16: C.CU_AD_FORMAT_UNSIGNED_INT16,
  u32: C.CU_AD_FORMAT_UNSIGNED_INT32,
  s8: C.CU_AD_FORMAT_SIGNED_INT8,
  s16: C.CU_AD_FORMAT_SIGNED_INT16,
  s32: C.CU_AD_FORMAT_SIGNED_INT32,
  f16: C.CU_AD_FORMAT_HALF,
  f32: C.CU_AD_FORMAT_FLOAT,
};

const ADDRESS_MODES = {
  wrap: C.CU_TR_ADDRESS_MODE_WRAP,
  clamp: C.CU_TR_ADDRESS_MODE_CLAMP,
  mirror: C.CU_TR_ADDRESS_MODE_MIRROR,
  border: C.CU_TR_ADDRESS_MODE_BORDER,
};

const FILTER_MODES = { point: C.CU_TR_FILTER_MODE_POINT, linear: C.CU_TR_FILTER_MODE_LINEAR };

/** How a texture is read. */
export interface Sampling {
  readonly filter: ImageDescriptor["filter"];
  /** For each of three axes. */
  readonly addressModes: readonly ImageDescriptor["addressMode"][];
  readonly normalizedCoords: boolean;
}

export function samplingOf({ filter, addressMode, normalizedCoords }: ImageDescriptor): Sampling {
  return { filter, addressModes: [addressMode, addressMode, addressMode], normalizedCoords };
}

/** Undefined when the module has none of that name, or no kernel uses it. */
export function findReference(module: bigint, name: string, isSurface: boolean): bigint | undefined {
  const reference = new BigUint64Array(1);
  const find = isSurface ? "cuModuleGetSurfRef" : "cuModuleGetTexRef";
  return succeedsUnless("CUDA_ERROR_NOT_FOUND", find, reference, module, name) ? reference[0] : undefined;
}

function setSampling(reference: bigint, sampling: Sampling, normalizedRead: boolean): void {
  for (const [axis, mode] of sampling.addressModes.entries()) {
    cu.cuTexRefSetAddressMode(reference, axis, ADDRESS_MODES[mode]);
  }
  cu.cuTexRefSetFilterMode(reference, FILTER_MODES[sampling.filter]);
  cu.cuTexRefSetFlags(reference, textureFlags(normalizedRead, sampling.normalizedCoords));
}

function textureFlags(normalizedRead: boolean, normalizedCoords: boolean): number {
  return (normalizedRead ? 0 : C.CU_TRSF_READ_AS_INTEGER) | (normalizedCoords ? C.CU_TRSF_NORMALIZED_COORDINATES : 0);
}

function createArray({ kind, type, channels }: ImageDescriptor, size: readonly number[]): bigint {
  const [Width, Height = 0, Depth = 0] = size;
  const Flags = kind === "surface" ? C.CUDA_ARRAY3D_SURFACE_LDST : 0;
  const fields = { Width, Height, Depth, Format: FORMATS[type], NumChannels: channels, Flags };
  return getHandle("cuArray3DCreate_v2", encodeStruct("CUDA_ARRAY3D_DESCRIPTOR", fields));
}

function copyTexels(image: ImageDescriptor, array: bigint, direction: "in" | "out", memory: bigint): void {
  const [width, Height = 1, Depth = 1] = image.size ?? [0];
  const WidthInBytes = (width * image.channels * PTX_TYPES[image.type].bits) / 8;
  const [packed, tiled] = [C.CU_MEMORYTYPE_DEVICE, C.CU_MEMORYTYPE_ARRAY];
  const source =
    direction === "in"
      ? { srcMemoryType: packed, srcDevice: memory, srcPitch: WidthInBytes, srcHeight: Height }
      : { srcMemoryType: tiled, srcArray: array };
  const destination =
    direction === "in"
      ? { dstMemoryType: tiled, dstArray: array }
      : { dstMemoryType: packed, dstDevice: memory, dstPitch: WidthInBytes, dstHeight: Height };
  cu.cuMemcpy3D_v2(encodeStruct("CUDA_MEMCPY3D", { ...source, ...destination, WidthInBytes, Height, Depth }));
}

function describeResource(image: ImageDescriptor, array: bigint | undefined): Uint8Array {
  if (array !== undefined) {
    return encodeStruct("CUDA_RESOURCE_DESC", { resType: C.CU_RESOURCE_TYPE_ARRAY, "res.array.hArray": array });
  }
  return encodeStruct("CUDA_RESOURCE_DESC", {
    resType: C.CU_RESOURCE_TYPE_LINEAR,
    "res.linear.devPtr": image.address,
    "res.linear.format": FORMATS[image.type],
    "res.linear.numChannels": image.channels,
    "res.linear.sizeInBytes": image.byteLength,
  });
}

function createObject(image: ImageDescriptor, array: bigint | undefined): bigint {
  const resource = describeResource(image, array);
  if (image.kind === "surface") return getHandle("cuSurfObjectCreate", resource);
  const addressMode = ADDRESS_MODES[image.addressMode];
  const sampling = encodeStruct("CUDA_TEXTURE_DESC", {
    "addressMode[0]": addressMode,
    "addressMode[1]": addressMode,
    "addressMode[2]": addressMode,
    filterMode: FILTER_MODES[image.filter],
    flags: textureFlags(image.normalizedRead, image.normalizedCoords),
  });
  return getHandle("cuTexObjectCreate", resource, sampling, null);
}

function destroy(kind: ImageDescriptor["kind"], handle: bigint | undefined, array: bigint | undefined): void {
  if (handle !== undefined) (kind === "surface" ? cu.cuSurfObjectDestroy : cu.cuTexObjectDestroy)(handle);
  if (array !== undefined) cu.cuArrayDestroy(array);
}

/** The driver reuses the numbers of destroyed objects, so this holds no more than were ever alive at once. */
const imagesByHandle = new Map<string, WeakRef<DriverImage>>();

function handleKey({ primary }: Owner, kind: ImageDescriptor["kind"], handle: bigint): string {
  return `${primary.device.ordinal} ${kind} ${handle}`;
}

export class DriverImage extends Owned implements BackendImage {
  /** The image that a kernel's argument stands for. */
  static withHandle(owner: Owner, kind: ImageDescriptor["kind"], handle: bigint): DriverImage | undefined {
    return imagesByHandle.get(handleKey(owner, kind, handle))?.deref();
  }

  static create(owner: Owner, descriptor: ImageDescriptor): DriverImage {
    const primary = owner.enter();
    const { kind, size, address } = descriptor;
    const array = size && primary.withRoom(() => createArray(descriptor, size));
    try {
      if (array !== undefined) copyTexels(descriptor, array, "in", address);
      primary.synchronize();
      return new DriverImage(owner, descriptor, createObject(descriptor, array), array);
    } catch (error) {
      primary.retire(destroy.bind(undefined, kind, undefined, array));
      throw error;
    }
  }

  private constructor(
    owner: Owner,
    readonly descriptor: ImageDescriptor,
    readonly handle: bigint,
    private readonly array: bigint | undefined,
  ) {
    super(owner, descriptor.kind, destroy.bind(undefined, descriptor.kind, handle, array));
    imagesByHandle.set(handleKey(owner, descriptor.kind, handle), new WeakRef(this));
  }

  copyTo(address: bigint): void {
    const primary = this.enter();
    const { descriptor, array } = this;
    if (array !== undefined) copyTexels(descriptor, array, "out", address);
    else cu.cuMemcpyDtoDAsync_v2(address, descriptor.address, descriptor.byteLength, 0n);
    primary.synchronize();
  }

  /** Points a module's reference at this image. */
  bind(reference: bigint, sampling = samplingOf(this.descriptor)): void {
    this.enter();
    const { descriptor, array } = this;
    if (descriptor.kind === "surface") {
      cu.cuSurfRefSetArray(reference, array ?? 0n, 0);
      return;
    }
    cu.cuTexRefSetFormat(reference, FORMATS[descriptor.type], descriptor.channels);
    if (array !== undefined) {
      cu.cuTexRefSetArray(reference, array, C.CU_TRSA_OVERRIDE_FORMAT);
    } else if (getHandle("cuTexRefSetAddress_v2", reference, descriptor.address, descriptor.byteLength) !== 0n) {
      throw invalidValue("a texture over linear memory must start at a multiple of the device's texture alignment");
    }
    setSampling(reference, sampling, descriptor.normalizedRead);
  }
}
