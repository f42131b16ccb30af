// PTX ISA, "Texture Instructions" and "Surface Instructions".

import { type ImageOperand, type Operand, PTX_TYPES } from "@ptxkit/parser";
import {
  Access,
  AddressMode,
  FilterMode,
  Geometry,
  Image,
  ImageKind,
  NO_GATHER,
  OutOfRange,
  Reduction,
} from "../../abi/index.ts";
import { ALL_ONES, constant, type Value, wordCount, ZERO } from "../../ir/ir.ts";
import { bits } from "../../primitives/bits.ts";
import { convert } from "../../primitives/convert.ts";
import { surfaces, textures } from "../../primitives/images.ts";
import { integer } from "../../primitives/integer.ts";
import { readHandle } from "../handles.ts";
import type { Lowerer, Lowering, Lowerings } from "../lowerer.ts";
import { packHalves } from "../math/integers.ts";
import { elementsOf, readPacked, writePacked } from "../packing.ts";
import { reductionOf } from "./atomics.ts";

interface Shape {
  readonly dimensions: number;
  readonly geometry: Geometry;
  /** What stands before the coordinates, in order. An image has one sample for each texel. */
  readonly prefix: readonly ("layer" | "sample")[];
}

const SHAPES: Readonly<Record<string, Shape>> = {
  "1d": { dimensions: 1, geometry: Geometry.plain, prefix: [] },
  "2d": { dimensions: 2, geometry: Geometry.plain, prefix: [] },
  "3d": { dimensions: 3, geometry: Geometry.plain, prefix: [] },
  a1d: { dimensions: 1, geometry: Geometry.layered, prefix: ["layer"] },
  a2d: { dimensions: 2, geometry: Geometry.layered, prefix: ["layer"] },
  cube: { dimensions: 2, geometry: Geometry.cube, prefix: [] },
  acube: { dimensions: 2, geometry: Geometry.cube, prefix: ["layer"] },
  "2dms": { dimensions: 2, geometry: Geometry.plain, prefix: ["sample"] },
  a2dms: { dimensions: 2, geometry: Geometry.layered, prefix: ["layer", "sample"] },
};

const MEMBER_VALUES = new Map<string | number, number>([
  ["linear", FilterMode.linear],
  ["nearest", FilterMode.nearest],
  ["wrap", AddressMode.wrap],
  ["mirror", AddressMode.mirror],
  ["clamp_ogl", AddressMode.clampOpenGl],
  ["clamp_to_edge", AddressMode.clamp],
  ["clamp_to_border", AddressMode.border],
]);

const NO_IMAGE = ALL_ONES.bits;

function imageOperand(operand: Operand): ImageOperand {
  if (operand.kind !== "image") throw new Error(`an operand of kind "${operand.kind}" is no image`);
  return operand;
}

function threeOf(words: Value): Value {
  return [...words, ZERO, ZERO, ZERO].slice(0, 3);
}

function placeOf(lower: Lowerer, { coordinates }: ImageOperand): Shape & { position: Value; layer: Value } {
  const shape = lower.pick(SHAPES) ?? lower.unsupported();
  const words = coordinates.flatMap((coordinate) => lower.readBits(coordinate));
  const count = shape.geometry === Geometry.cube ? 3 : shape.dimensions;
  const position = words.slice(shape.prefix.length, shape.prefix.length + count);
  return { ...shape, position, layer: shape.prefix[0] === "layer" ? [words[0]] : [ZERO] };
}

function fieldOf(lower: Lowerer, handle: Value, offset: number): Value {
  return lower.perform(textures.imageField, { results: 1, sources: handle, immediates: [offset] });
}

function memberOf(reference: ImageOperand["image"], name: string, otherwise: number): number {
  const member = reference.kind === "variable" ? reference.members?.get(name) : undefined;
  return member === undefined ? otherwise : (MEMBER_VALUES.get(member) ?? Number(member));
}

/** A sampler's setting: that of the image bound to it, or else its initialiser's. */
function settingOf(lower: Lowerer, sampler: ImageOperand["image"], offset: number, initial: number): Value {
  const bound = fieldOf(lower, readHandle(lower, sampler), offset);
  return lower.choose(lower.emit(integer.equal32, bound, NO_IMAGE), [constant(initial)], bound);
}

function filterOf(lower: Lowerer, sampler: ImageOperand["image"]): Value {
  return settingOf(lower, sampler, Image.filter, memberOf(sampler, "filter_mode", FilterMode.nearest));
}

function addressModeOf(lower: Lowerer, sampler: ImageOperand["image"], axis = 0): Value {
  return settingOf(lower, sampler, Image.addressMode, memberOf(sampler, `addr_mode_${axis}`, AddressMode.clamp));
}

function normalizedOf(lower: Lowerer, handle: Value, sampler: ImageOperand["sampler"]): Value {
  const own = fieldOf(lower, handle, Image.normalizedCoords);
  if (!sampler) return own;
  const initial = memberOf(sampler, "normalized_coords", 0);
  const either = lower.emit(bits.or32, own, settingOf(lower, sampler, Image.normalizedCoords, initial));
  if (!memberOf(sampler, "force_unnormalized_coords", 0)) return either;
  // Binding an image to the sampler replaces its initialiser.
  return lower.choose(
    lower.emit(integer.equal32, settingOf(lower, sampler, Image.kind, NO_IMAGE), NO_IMAGE),
    [ZERO],
    either,
  );
}

/** An image has one level and is no depth texture, so a level, a gradient or a depth to compare changes nothing. */
function offsetsOf(lower: Lowerer): readonly Operand[] {
  const extras = lower.operands.slice(2 + (lower.pick({ level: 1, grad: 2 }) ?? 0));
  return extras.flatMap(elementsOf).filter((operand) => "type" in operand && operand.type === "s32");
}

function fetchTexels(lower: Lowerer, gatherChannel: number): void {
  const [d, a] = lower.operands;
  const texture = imageOperand(a);
  const { dimensions, geometry, position, layer } = placeOf(lower, texture);
  const offsets = offsetsOf(lower)
    .slice(0, dimensions)
    .flatMap((offset) => lower.emit(bits.signExtend, lower.read(offset), 4));

  const handle = readHandle(lower, texture.image);
  const sampler = texture.sampler ?? texture.image;
  const channels = lower.perform(textures.sampleTexture, {
    results: 4,
    sources: [
      ...handle,
      ...filterOf(lower, sampler),
      ...addressModeOf(lower, sampler),
      ...normalizedOf(lower, handle, texture.sampler),
      ...threeOf(position),
      ...layer,
      ...threeOf(offsets),
    ],
    immediates: [dimensions, geometry, Number(lower.instruction.types[1] === "s32"), gatherChannel],
  });

  let result = channels;
  if (lower.type === "f16" || lower.type === "f16x2") {
    const [r, g, b, alpha] = channels.map((channel) => lower.emit(convert.f32ToF16, [channel]));
    result = (lower.type === "f16" ? [r, g, b, alpha] : [packHalves(lower, r, g), packHalves(lower, b, alpha)]).flat();
  }
  // Every texel is resident.
  lower.writePair(d, result, [ALL_ONES]);
}

function accessSurface(lower: Lowerer, access: Access, a: Operand, data: Operand): Value {
  const surface = imageOperand(a);
  const { geometry, position, layer } = placeOf(lower, surface);
  const width = PTX_TYPES[lower.type].bits;
  const size = (width / 8) * elementsOf(data).length;
  return lower.perform(surfaces.accessSurface, {
    results: access === Access.read ? wordCount(8 * size) : 0,
    sources: [
      ...readHandle(lower, surface.image),
      ...threeOf(geometry === Geometry.layered ? [...position, ...layer] : position),
      ...(access === Access.read ? [] : readPacked(lower, data, width)),
    ],
    immediates: [
      access,
      size,
      lower.pick({ clamp: OutOfRange.clamp, zero: OutOfRange.zero }) ?? OutOfRange.trap,
      Number(lower.has("p")),
      access === Access.atomic ? reductionOf(lower) : Reduction.exchange,
    ],
  });
}

const QUERIED_FIELDS = {
  width: Image.width,
  height: Image.reportedHeight,
  depth: Image.reportedDepth,
  normalized_coords: Image.normalizedCoords,
  channel_data_type: Image.channelDataType,
  channel_order: Image.channelOrder,
};

/** What holds of every image that can be created. */
const QUERIED_CONSTANTS = { array_size: 0, num_mipmap_levels: 1, num_samples: 1, memory_layout: 0 };

function answerQuery(lower: Lowerer, image: ImageOperand["image"]): Value {
  const offset = lower.pick(QUERIED_FIELDS);
  if (offset !== undefined) return fieldOf(lower, readHandle(lower, image), offset);
  const axis = lower.pick({ addr_mode_0: 0, addr_mode_1: 1, addr_mode_2: 2 });
  if (axis !== undefined) return addressModeOf(lower, image, axis);
  if (lower.has("filter_mode")) return filterOf(lower, image);
  return [constant(lower.pick(QUERIED_CONSTANTS) ?? memberOf(image, "force_unnormalized_coords", 0))];
}

const query: Lowering = (lower) => {
  const [d, a] = lower.operands;
  lower.write(d, answerQuery(lower, imageOperand(a).image));
};

const istypep: Lowering = (lower) => {
  const [p, a] = lower.operands;
  const isSurface = lower.type === "surfref" || lower.has("surfref");
  const kind = fieldOf(lower, [lower.read(a)[0]], Image.kind);
  lower.write(p, lower.emit(integer.equal32, kind, isSurface ? ImageKind.surface : ImageKind.texture));
};

export const images: Lowerings = {
  tex: (lower) => fetchTexels(lower, NO_GATHER),
  tld4: (lower) => fetchTexels(lower, lower.pick({ r: 0, g: 1, b: 2, a: 3 }) ?? 0),
  txq: query,
  suq: query,
  istypep,
  suld: (lower) => {
    const [d, a] = lower.operands;
    writePacked(lower, d, accessSurface(lower, Access.read, a, d), PTX_TYPES[lower.type].bits);
  },
  sust: (lower) => void accessSurface(lower, Access.write, lower.operands[0], lower.operands[1]),
  sured: (lower) => void accessSurface(lower, Access.atomic, lower.operands[0], lower.operands[1]),
};
