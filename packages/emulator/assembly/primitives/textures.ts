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
import { imageOf, isOfKind } from "../images";
import { destination, immediate, source } from "../operands";
import { laneOf, setLane } from "../planes";
import {
  addressed,
  converted,
  filterInput,
  filterOutput,
  footprintOf,
  inTexels,
  rawTexel,
  WEIGHT_BITS,
  WHOLE_WEIGHT,
} from "../sampling";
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

function extentsOf(image: Image): v128 {
  return i32x4(image.width, image.height, image.depth, 1);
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

/** The texel at `corner` of the footprint that starts at `origin`: bit n of the corner steps along axis n. */
function texelAt(image: Image, origin: v128, corner: u32, mode: AddressMode): v128 {
  const x = addressed(i32x4.extract_lane(origin, 0) + (corner & 1), image.width, mode);
  const y = addressed(i32x4.extract_lane(origin, 1) + ((corner >> 1) & 1), image.height, mode);
  const z = addressed(i32x4.extract_lane(origin, 2) + (corner >> 2), image.depth, mode);
  return rawTexel(image, x, y, z);
}

function share(weight: i32, fraction: i32): i32 {
  return (weight * fraction + WHOLE_WEIGHT / 2) >> WEIGHT_BITS;
}

/** The unit splits the whole weight along one axis after another, rounding each time, so the parts add up. */
function weightOf(fractions: v128, corner: u32): i32 {
  const a = i32x4.extract_lane(fractions, 0);
  const b = i32x4.extract_lane(fractions, 1);
  const c = i32x4.extract_lane(fractions, 2);
  const slice = corner & 4 ? c : WHOLE_WEIGHT - c;
  const right = share(slice, a);
  const upper = share(slice, b);
  const both = share(right, b);
  if (corner & 1) return corner & 2 ? both : right - both;
  return corner & 2 ? upper - both : slice - right - upper + both;
}

function blend(image: Image, footprint: v128, mode: AddressMode): v128 {
  const origin = i32x4.shr_s(footprint, WEIGHT_BITS);
  const fractions = v128.and(footprint, i32x4.splat(WHOLE_WEIGHT - 1));
  let front = f64x2.splat(-0.0);
  let back = front;
  for (let corner: u32 = 0; corner < 8; corner++) {
    const weight = weightOf(fractions, corner);
    if (weight === 0) continue;
    const texel = filterInput(image, texelAt(image, origin, corner, mode));
    const weights = f64x2.splat(<f64>weight);
    front = f64x2.add(front, f64x2.mul(weights, f64x2.promote_low_f32x4(texel)));
    back = f64x2.add(back, f64x2.mul(weights, f64x2.promote_low_f32x4(i64x2.shuffle(texel, texel, 1, 1))));
  }
  return i32x4(
    filterOutput(image, f64x2.extract_lane(front, 0)),
    filterOutput(image, f64x2.extract_lane(front, 1)),
    filterOutput(image, f64x2.extract_lane(back, 0)),
    filterOutput(image, f64x2.extract_lane(back, 1)),
  );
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
