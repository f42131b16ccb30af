import { AllocationKind, Image, ImageKind } from "../generated/abi";
import { allocationOf } from "./addressing";

/** The record that a handle names, or null. */
export function imageOf(handle: u32): Image {
  const allocation = allocationOf(handle);
  return Image.at(allocation.kind === AllocationKind.image ? allocation.flat : 0);
}

export function isOfKind(image: Image, kind: ImageKind): bool {
  return image.address !== 0 && image.kind === kind;
}

export function texelBytes(image: Image): u32 {
  return image.channels * image.channelBytes;
}

/** A pointer to the start of a row. */
export function rowOf(image: Image, y: u32, z: u32): u64 {
  return image.texels + <u64>((z * image.height + y) * image.width * texelBytes(image));
}

/** An axis that the image lacks has one texel. */
export function extentsOf(image: Image): v128 {
  return i32x4(image.width, image.height, image.depth, 1);
}
