// The driver loads no kernel that asks `txq` or `suq` for more than an image's size. The host answers instead.

import { channelDataTypeOf, channelOrderOf, type ImageDescriptor } from "@ptxkit/backend";
import type { Instruction, Variable } from "@ptxkit/parser";
import type { Sampling } from "../image.ts";

export interface Queried {
  readonly variable: Variable;
  /** Absent while nothing is bound. */
  readonly descriptor: ImageDescriptor | undefined;
  readonly sampling: Sampling;
}

/** The manual's enumeration, whose 2 is `clamp_ogl`. */
const ADDRESS_MODE_NUMBERS = { wrap: 0, mirror: 1, clamp: 3, border: 4 };

export const ANSWERS = {
  channel_data_type: ({ descriptor }) => (descriptor ? channelDataTypeOf(descriptor) : 0),
  channel_order: ({ descriptor }) => (descriptor ? channelOrderOf(descriptor) : 0),
  normalized_coords: ({ sampling }) => Number(sampling.normalizedCoords),
  force_unnormalized_coords: ({ variable }) => Number(variable.members?.get("force_unnormalized_coords") ?? 0),
  filter_mode: ({ sampling }) => Number(sampling.filter === "linear"),
  addr_mode_0: ({ sampling }) => ADDRESS_MODE_NUMBERS[sampling.addressModes[0]],
  addr_mode_1: ({ sampling }) => ADDRESS_MODE_NUMBERS[sampling.addressModes[1]],
  addr_mode_2: ({ sampling }) => ADDRESS_MODE_NUMBERS[sampling.addressModes[2]],
  array_size: () => 0,
  num_mipmap_levels: () => 1,
  num_samples: () => 1,
  memory_layout: () => 0,
} satisfies Record<string, (queried: Queried) => number>;

export type Query = keyof typeof ANSWERS;

export function queryOf({ opcode, modifiers }: Instruction): Query | undefined {
  if (opcode !== "txq" && opcode !== "suq") return undefined;
  return modifiers.find((modifier): modifier is Query => Object.hasOwn(ANSWERS, modifier));
}
