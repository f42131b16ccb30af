import {
  Access,
  AccessSurfaceImmediate,
  FaultKind,
  Image,
  ImageKind,
  Operation,
  OutOfRange,
  Reduction,
  Rounding,
  Space,
  Status,
  TexelKind,
} from "../../generated/abi";
import { resolveLane } from "../addressing";
import { imageOf, isOfKind, rowOf, texelBytes } from "../images";
import { encode } from "../math/narrow";
import { destination, immediate, source } from "../operands";
import { laneOf, setLane, wideLaneOf } from "../planes";
import { reduceInMemory } from "../reduction";
import { loadNarrow, storeNarrow } from "../transfer";
import { fault, worker } from "../worker";

const FIRST_DATA: u32 = 4;

function clamp(value: i64, lowest: i64, highest: i64): i64 {
  return max(lowest, min(value, highest));
}

/** A word of `sust.p` as one channel of the surface's format. */
function formatChannel(image: Image, word: u32): u32 {
  const bits = <i64>(8 * image.channelBytes);
  if (bits === 32) return word;
  if (image.texelKind === TexelKind.float)
    return i32x4.extract_lane(encode(i32x4.splat(word), 5, 10, 0x7bff, Rounding.zero), 0);
  if (image.texelKind === TexelKind.unsigned) return <u32>clamp(word, 0, (1 << bits) - 1);
  return <u32>clamp(<i32>word, -(1 << (bits - 1)), (1 << (bits - 1)) - 1);
}

function write(operation: Operation, image: Image, flat: usize, size: u32, lane: u32): void {
  const formatted = immediate(operation, AccessSurfaceImmediate.formatted) !== 0;
  const step = formatted ? image.channelBytes : min<u32>(size, 4);
  for (let index: u32 = 0; index < size / step; index++) {
    const isGiven = FIRST_DATA + index < <u32>operation.sourceCount;
    const word = isGiven ? laneOf(source(operation, FIRST_DATA + index), lane) : 0;
    storeNarrow(flat + index * step, step, formatted ? formatChannel(image, word) : word);
  }
  worker.memoryChanges += 1;
}

function update(operation: Operation, image: Image, flat: usize, size: u32, lane: u32): void {
  let reduction: Reduction = immediate(operation, AccessSurfaceImmediate.reduction);
  if (immediate(operation, AccessSurfaceImmediate.formatted) && image.texelKind === TexelKind.signed) {
    if (reduction === Reduction.minUnsigned) reduction = Reduction.minSigned;
    if (reduction === Reduction.maxUnsigned) reduction = Reduction.maxSigned;
  }
  const low = source(operation, FIRST_DATA);
  const value = size === 8 ? wideLaneOf(low, source(operation, FIRST_DATA + 1), lane) : <u64>laneOf(low, lane);
  reduceInMemory(flat, reduction, size, value, 0, true);
}

function accessLane(operation: Operation, lane: u32): Status {
  const image = imageOf(laneOf(source(operation, 0), lane));
  if (!isOfKind(image, ImageKind.surface)) return fault(FaultKind.badImage, operation, lane);
  const access: Access = immediate(operation, AccessSurfaceImmediate.access);
  const outOfRange: OutOfRange = immediate(operation, AccessSurfaceImmediate.outOfRange);
  const formatted = immediate(operation, AccessSurfaceImmediate.formatted) !== 0;
  const size =
    formatted && access === Access.write ? texelBytes(image) : immediate(operation, AccessSurfaceImmediate.size);

  // x counts bytes, unless the access is formatted.
  const x = <i64>(<i32>laneOf(source(operation, 1), lane)) * <i64>(formatted ? size : 1);
  const y = <i64>(<i32>laneOf(source(operation, 2), lane));
  const z = <i64>(<i32>laneOf(source(operation, 3), lane));
  const lastX = (<i64>(image.width * texelBytes(image)) - <i64>size) & -(<i64>size);
  const nearX = clamp(x, 0, lastX);
  const nearY = clamp(y, 0, image.height - 1);
  const nearZ = clamp(z, 0, image.depth - 1);
  const isInside = lastX >= 0 && nearX === x && nearY === y && nearZ === z;
  if (!isInside && outOfRange === OutOfRange.trap) return fault(FaultKind.outsideSurface, operation, lane);

  let flat: u32 = 0;
  if (isInside || (outOfRange === OutOfRange.clamp && lastX >= 0)) {
    const address = rowOf(image, <u32>nearY, <u32>nearZ) + <u64>nearX;
    if (nearX & (<i64>size - 1)) return fault(FaultKind.misalignedInSurface, operation, lane);
    flat = resolveLane(operation, lane, Space.global, address, size, 1, access);
    if (flat === 0) return Status.faulted;
    if (access === Access.write) write(operation, image, flat, size, lane);
    if (access === Access.atomic) update(operation, image, flat, size, lane);
  }
  for (let word: u32 = 0; word < <u32>operation.destinationCount; word++) {
    setLane(destination(operation, word), lane, flat ? loadNarrow(flat + 4 * word, size) : 0);
  }
  return Status.running;
}

export function accessSurface(operation: Operation, mask: u32): Status {
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    if (accessLane(operation, ctz(lanes)) === Status.faulted) return Status.faulted;
  }
  return Status.running;
}
