import {
  AddressMode,
  FaultKind,
  FilterMode,
  Geometry,
  Image,
  ImageFieldImmediate,
  ImageKind,
  NO_GATHER,
  Operation,
  SampleTextureImmediate,
  Status,
  TexelKind,
} from "../../generated/abi";
import { blend } from "../filter";
import { extentsOf, imageOf, isOfKind } from "../images";
import { destination, immediate, source } from "../operands";
import { laneOf, setLane } from "../planes";
import { converted, footprintOf, inTexels, texelAt, WEIGHT_BITS } from "../sampling";
import { fault, worker } from "../worker";

enum Source {
  handle,
  filter,
  addressMode,
  normalized,
  coordinates,
  layer = 7,
  offsets,
}

const CUBE_FACES: u32 = 6;

/** Three sources, and a fourth lane that means nothing. */
function vectorOf(operation: Operation, first: u32, lane: u32): v128 {
  const x = laneOf(source(operation, first), lane);
  return i32x4(x, laneOf(source(operation, first + 1), lane), laneOf(source(operation, first + 2), lane), 0);
}

function elementOf(vector: v128, index: u32): i32 {
  v128.store(worker.results, vector);
  return laneOf(worker.results, index);
}

function withElement(vector: v128, index: u32, value: i32): v128 {
  return v128.bitselect(i32x4.splat(value), vector, i32x4.eq(i32x4(0, 1, 2, 3), i32x4.splat(index)));
}

/** The two coordinates on the face that a direction points at, from 0 to 1, and the face's number. */
function projectOntoCube(direction: v128): v128 {
  const x = f32x4.extract_lane(direction, 0);
  const y = f32x4.extract_lane(direction, 1);
  const z = f32x4.extract_lane(direction, 2);
  let onFace = f32x4(z < 0 ? -x : x, -y, z, 4);
  if (abs(x) > abs(y) && abs(x) > abs(z)) onFace = f32x4(x < 0 ? z : -z, -y, x, 0);
  else if (abs(y) > abs(z)) onFace = f32x4(x, y < 0 ? -z : z, y, 2);

  const major = f32x4.extract_lane(onFace, 2);
  const half = f32x4.splat(0.5);
  const coordinates = f32x4.add(f32x4.mul(f32x4.div(onFace, f32x4.splat(abs(major))), half), half);
  return i32x4.replace_lane(coordinates, 2, <i32>f32x4.extract_lane(onFace, 3) + (major < 0 ? 1 : 0));
}

/** One channel of the footprint's corners (0, 1), (1, 1), (1, 0) and (0, 0). */
function gatherChannel(image: Image, footprint: v128, mode: AddressMode, channel: u32): v128 {
  const origin = i32x4.shr_s(footprint, WEIGHT_BITS);
  const corners = i32x4(2, 3, 1, 0);
  let result = corners;
  for (let index: u32 = 0; index < 4; index++) {
    const texel = converted(image, texelAt(image, origin, elementOf(corners, index), mode));
    result = withElement(result, index, elementOf(texel, channel));
  }
  return result;
}

function sample(operation: Operation, image: Image, lane: u32): v128 {
  const dimensions = immediate(operation, SampleTextureImmediate.dimensions);
  const geometry: Geometry = immediate(operation, SampleTextureImmediate.geometry);
  const channel = immediate(operation, SampleTextureImmediate.gatherChannel);
  const normalized = geometry === Geometry.cube || laneOf(source(operation, Source.normalized), lane) !== 0;
  let mode: AddressMode = laneOf(source(operation, Source.addressMode), lane);
  if (mode <= AddressMode.mirror && (!normalized || geometry === Geometry.cube)) mode = AddressMode.clamp;

  let coordinates = vectorOf(operation, Source.coordinates, lane);
  let layer = laneOf(source(operation, Source.layer), lane);
  if (geometry === Geometry.cube) {
    coordinates = projectOntoCube(coordinates);
    layer = CUBE_FACES * layer + i32x4.extract_lane(coordinates, 2);
  }
  let origin = vectorOf(operation, Source.offsets, lane);
  if (geometry !== Geometry.plain) {
    origin = withElement(origin, dimensions, min<u32>(layer, elementOf(extentsOf(image), dimensions) - 1));
  }

  if (immediate(operation, SampleTextureImmediate.integerCoordinates)) {
    return converted(image, texelAt(image, i32x4.add(origin, coordinates), 0, AddressMode.border));
  }

  const blends = laneOf(source(operation, Source.filter), lane) === FilterMode.linear;
  const filters =
    blends && image.dimensions !== 0 && (image.texelKind === TexelKind.float || image.normalizedRead !== 0);
  let footprint = i32x4.splat(0);
  for (let axis: u32 = 0; axis < dimensions; axis++) {
    const coordinate = reinterpret<f32>(elementOf(coordinates, axis));
    const position = inTexels(coordinate, elementOf(extentsOf(image), axis), mode, normalized);
    const fixed = filters || channel !== NO_GATHER ? footprintOf(position) : (<i32>floor(position)) << WEIGHT_BITS;
    footprint = withElement(footprint, axis, fixed);
  }
  // A 1-D texture is one row of a 2-D one, sampled at its edge: with a border, half of the result is border.
  if (filters && dimensions === 1 && geometry === Geometry.plain) footprint = withElement(footprint, 1, footprintOf(0));
  footprint = i32x4.add(footprint, i32x4.shl(origin, WEIGHT_BITS));

  if (channel !== NO_GATHER) return gatherChannel(image, footprint, mode, channel);
  if (filters) return blend(image, footprint, mode);
  return converted(
    image,
    texelAt(image, i32x4.shr_s(footprint, WEIGHT_BITS), 0, image.dimensions ? mode : AddressMode.border),
  );
}

export function sampleTexture(operation: Operation, mask: u32): Status {
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const image = imageOf(laneOf(source(operation, Source.handle), lane));
    if (!isOfKind(image, ImageKind.texture)) return fault(FaultKind.badImage, operation, lane);
    const channels = sample(operation, image, lane);
    for (let index: u32 = 0; index < 4; index++)
      setLane(destination(operation, index), lane, elementOf(channels, index));
  }
  return Status.running;
}

export function imageField(operation: Operation, mask: u32): Status {
  const offset = immediate(operation, ImageFieldImmediate.offset);
  for (let lanes = mask; lanes !== 0; lanes &= lanes - 1) {
    const lane = ctz(lanes);
    const image = imageOf(laneOf(source(operation, 0), lane));
    setLane(destination(operation, 0), lane, image.address ? load<u32>(image.address + offset) : u32.MAX_VALUE);
  }
  return Status.running;
}
