import { defineLayout } from "./layout.ts";

export enum ImageKind {
  texture,
  surface,
}

export enum TexelKind {
  unsigned,
  signed,
  float,
}

// These two are numbered as `txq` reports them.
export enum FilterMode {
  nearest,
  linear,
}

export enum AddressMode {
  wrap,
  mirror,
  clampOpenGl,
  clamp,
  border,
}

/** What a surface instruction does outside the surface. */
export enum OutOfRange {
  trap,
  clamp,
  zero,
}

export enum Geometry {
  plain,
  /** The axis after the last is the layer. */
  layered,
  /** A direction picks one of six layers. */
  cube,
}

/** A texture, surface or sampler. Its handle is the tag of the allocation that holds this record. */
export const Image = defineLayout({
  kind: "u32",
  /** A pointer to the texels, rows packed. */
  texels: "u64",
  texelKind: "u32",
  channelBytes: "u32",
  channels: "u32",
  /** 0 for linear memory. */
  dimensions: "u32",
  width: "u32",
  height: "u32",
  depth: "u32",
  /** As `txq` and `suq` give them for an axis that the image lacks. */
  reportedHeight: "u32",
  reportedDepth: "u32",
  filter: "u32",
  addressMode: "u32",
  normalizedCoords: "u32",
  normalizedRead: "u32",
  channelDataType: "u32",
  channelOrder: "u32",
});

/** In place of a channel, for a fetch that is no `tld4`. */
export const NO_GATHER = 4;
