import { approximate } from "./approximate.ts";
import { clusters, copies, mbarriers, system } from "./asynchrony.ts";
import { barriers } from "./barriers.ts";
import { bits } from "./bits.ts";
import { collective } from "./collective.ts";
import { control } from "./control.ts";
import { convert } from "./convert.ts";
import { isPure, type Primitive } from "./define.ts";
import { float32 } from "./float32.ts";
import { float64 } from "./float64.ts";
import { surfaces, textures } from "./images.ts";
import { integer } from "./integer.ts";
import { matrixDoubles, matrixMoves, matrixProducts, matrixQuadPairs } from "./matrix.ts";
import { atomic, memory, pointers, stack } from "./memory.ts";
import { special } from "./special.ts";

const FAMILIES: readonly Record<string, Primitive>[] = [
  control,
  memory,
  atomic,
  pointers,
  stack,
  collective,
  barriers,
  special,
  bits,
  integer,
  float32,
  float64,
  convert,
  approximate,
  copies,
  mbarriers,
  clusters,
  system,
  textures,
  surfaces,
  matrixMoves,
  matrixProducts,
  matrixDoubles,
  matrixQuadPairs,
  // A new family goes here.
];

const ROWS = FAMILIES.flatMap((family) => Object.values(family));

/** Every primitive. Its index is its opcode, and the pure ones come last, so that one comparison tells them apart. */
export const PRIMITIVES: readonly Primitive[] = [...ROWS.filter((row) => !isPure(row)), ...ROWS.filter(isPure)];

export const OPCODES: ReadonlyMap<Primitive, number> = new Map(PRIMITIVES.map((row, opcode) => [row, opcode]));
