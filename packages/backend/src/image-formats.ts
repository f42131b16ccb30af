// `txq` and `suq` report a format by OpenCL's numbers.

import type { ImageDescriptor } from "./backend.ts";

const CHANNEL_ORDERS = { 1: 0x10b0, 2: 0x10b2, 4: 0x10b5 };
const DATA_TYPES = {
  s8: 0x10d7,
  s16: 0x10d8,
  s32: 0x10d9,
  u8: 0x10da,
  u16: 0x10db,
  u32: 0x10dc,
  f16: 0x10dd,
  f32: 0x10de,
};
const NORMALIZED_DATA_TYPES = { ...DATA_TYPES, s8: 0x10d0, s16: 0x10d1, u8: 0x10d2, u16: 0x10d3 };

export function channelOrderOf({ channels }: ImageDescriptor): number {
  return CHANNEL_ORDERS[channels];
}

export function channelDataTypeOf({ type, normalizedRead }: ImageDescriptor): number {
  return (normalizedRead ? NORMALIZED_DATA_TYPES : DATA_TYPES)[type];
}
