import type { Family } from "./definition.ts";
import { type Form, formsOf } from "./form.ts";
import { ASYNC_COPY } from "./instructions/async-copy.ts";
import { ATOMICS } from "./instructions/atomics.ts";
import { COMPARISON, LOGIC } from "./instructions/comparison-and-logic.ts";
import { CONTROL_FLOW, MISCELLANEOUS } from "./instructions/control-flow.ts";
import { CONVERSION } from "./instructions/conversion.ts";
import { DATA_MOVEMENT } from "./instructions/data-movement.ts";
import { FLOATING_POINT } from "./instructions/floating-point.ts";
import { HALF_PRECISION } from "./instructions/half-precision.ts";
import { INTEGER_ARITHMETIC } from "./instructions/integer-arithmetic.ts";
import { WARP_MATRIX, WARPGROUP_MATRIX } from "./instructions/matrix.ts";
import { MULTIMEM_ACCESS } from "./instructions/multimem.ts";
import { SYNCHRONIZATION } from "./instructions/synchronization.ts";
import { TENSOR_COPY } from "./instructions/tensor-copy.ts";
import { TENSOR_CORE } from "./instructions/tensor-core.ts";
import { SURFACES, TEXTURES } from "./instructions/textures.ts";
import { VIDEO } from "./instructions/video.ts";
import { fitsSlots, type Match, matchesOf } from "./match.ts";

/** The instruction table, in the manual's order. */
export const FAMILIES: readonly Family[] = [
  INTEGER_ARITHMETIC,
  FLOATING_POINT,
  HALF_PRECISION,
  COMPARISON,
  LOGIC,
  DATA_MOVEMENT,
  CONVERSION,
  ASYNC_COPY,
  TENSOR_COPY,
  MULTIMEM_ACCESS,
  TEXTURES,
  SURFACES,
  CONTROL_FLOW,
  SYNCHRONIZATION,
  ATOMICS,
  WARP_MATRIX,
  WARPGROUP_MATRIX,
  TENSOR_CORE,
  VIDEO,
  MISCELLANEOUS,
];

/** The forms of an opcode are read from their notation when it is first met. */
interface OpcodeEntry {
  readonly readers: (() => Form[])[];
  forms?: readonly Form[];
}

let opcodes: Map<string, OpcodeEntry> | undefined;

function opcodeIndex(): Map<string, OpcodeEntry> {
  if (opcodes) return opcodes;
  opcodes = new Map();
  for (const [name, definition] of FAMILIES.flatMap((family) => Object.entries(family.instructions))) {
    const [opcode] = name.split(".", 1);
    const entry = opcodes.get(opcode) ?? { readers: [] };
    entry.readers.push(() => formsOf(name, definition));
    opcodes.set(opcode, entry);
  }
  return opcodes;
}

export function allOpcodes(): Iterable<string> {
  return opcodeIndex().keys();
}

export function formsOfOpcode(opcode: string): readonly Form[] {
  const entry = opcodeIndex().get(opcode);
  if (!entry) return [];
  entry.forms ??= entry.readers.flatMap((read) => read());
  return entry.forms;
}

const MOST_REMEMBERED = 4096;
const remembered = new Map<string, readonly Match[]>();

/** Every way to read a mnemonic, whatever the version and target. */
export function matchesOfMnemonic(opcode: string, tokens: readonly string[]): readonly Match[] {
  const mnemonic = [opcode, ...tokens].join(".");
  const known = remembered.get(mnemonic);
  if (known) return known;
  const forms = formsOfOpcode(opcode).filter((form) => fitsSlots(form, tokens));
  // The tokens are slices of a module's text, which the cache must not keep alive.
  const matches = forms.flatMap((form) => matchesOf(form, mnemonic.split(".").slice(1)));
  if (remembered.size === MOST_REMEMBERED) remembered.clear();
  if (matches.length > 0) remembered.set(mnemonic, matches);
  return matches;
}
