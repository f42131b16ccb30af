import type { Instruction } from "@ptxkit/parser";
import type { Lowering, Lowerings } from "../lowerer.ts";
import { arithmetic } from "./arithmetic.ts";
import { asynchrony } from "./asynchrony.ts";
import { atomics } from "./atomics.ts";
import { bitFields } from "./bit-fields.ts";
import { calls } from "./calls.ts";
import { comparison } from "./comparison.ts";
import { conversion } from "./conversion.ts";
import { dataMovement } from "./data-movement.ts";
import { images } from "./images.ts";
import { loadsAndStores } from "./loads-and-stores.ts";
import { logicAndShift } from "./logic-and-shift.ts";
import { matrix } from "./matrix.ts";
import { synchronization } from "./synchronization.ts";
import { video } from "./video.ts";

const FAMILIES: readonly Lowerings[] = [
  atomics,
  calls,
  dataMovement,
  loadsAndStores,
  synchronization,
  arithmetic,
  bitFields,
  comparison,
  conversion,
  logicAndShift,
  video,
  asynchrony,
  images,
  matrix,
  // A new family goes here.
];

const LOWERINGS = new Map(FAMILIES.flatMap((family) => Object.entries(family)));

export function loweringOf(instruction: Instruction): Lowering | undefined {
  return LOWERINGS.get(instruction.name) ?? LOWERINGS.get(instruction.opcode);
}
