import { approximate } from "./approximate.ts";
import { bits } from "./bits.ts";
import { collective } from "./collective.ts";
import { control } from "./control.ts";
import { convert } from "./convert.ts";
import type { Primitive } from "./define.ts";
import { float32 } from "./float32.ts";
import { float64 } from "./float64.ts";
import { integer } from "./integer.ts";
import { memory } from "./memory.ts";
import { special } from "./special.ts";

const FAMILIES: readonly Record<string, Primitive>[] = [
  control,
  memory,
  collective,
  special,
  bits,
  integer,
  float32,
  float64,
  convert,
  approximate,
  // A new family goes here.
];

/** Every primitive. Its index is its opcode. */
export const PRIMITIVES: readonly Primitive[] = FAMILIES.flatMap((family) => Object.values(family));

export const OPCODES: ReadonlyMap<Primitive, number> = new Map(PRIMITIVES.map((row, opcode) => [row, opcode]));
