import type { Instruction } from "@ptxkit/parser";
import type { Lowering, Lowerings } from "../lowerer.ts";
import { atomics } from "./atomics.ts";
import { calls } from "./calls.ts";
import { dataMovement } from "./data-movement.ts";
import { loadsAndStores } from "./loads-and-stores.ts";
import { synchronization } from "./synchronization.ts";

const FAMILIES: readonly Lowerings[] = [
  atomics,
  calls,
  dataMovement,
  loadsAndStores,
  synchronization,
  // A new family goes here.
];

const LOWERINGS = new Map(FAMILIES.flatMap((family) => Object.entries(family)));

export function loweringOf(instruction: Instruction): Lowering | undefined {
  return LOWERINGS.get(instruction.name) ?? LOWERINGS.get(instruction.opcode);
}
