import type { DebugSession, RegisterChange, RegisterValues } from "@ptxkit/api/debug/index.ts";
import { lanesOf } from "@ptxkit/backend";
import type { RegisterRow } from "../protocol.ts";
import { WORD } from "../words.ts";
import type { Buffers } from "./memory-view.ts";

const MAX_ROWS = 120;

/** Registers read best in the order in which the code first names them. */
export function orderOfNames(session: DebugSession): Map<string, number> {
  const words = session.instructions().flatMap(({ text }) => text.match(WORD) ?? []);
  return new Map([...new Set(words)].map((word, index) => [word, index]));
}

/** The offsets alone are short enough to show for all 32 lanes. */
function asOffsets({ pointers, unset }: RegisterValues, lanes: number, buffers: Buffers): Partial<RegisterRow> {
  if (!pointers) return {};
  const places = pointers.map((pointer) => pointer.split("+"));
  const bases = [...new Set(lanesOf(lanes & ~unset).map((lane) => places[lane][0]))];
  if (bases.length !== 1 || bases[0] === "") return {};
  return { base: buffers.get(bases[0])?.label ?? bases[0], values: places.map(([, offset = ""]) => offset) };
}

export function registerRow(
  register: RegisterValues,
  change: RegisterChange | undefined,
  { lanes, asHex, buffers }: { readonly lanes: number; readonly asHex?: boolean; readonly buffers: Buffers },
): RegisterRow {
  return {
    name: register.name,
    type: register.type,
    values: asHex ? register.hex : register.values,
    unset: register.unset,
    written: change?.written ?? 0,
    previousValues: change?.previousValues,
    ...(!asHex && asOffsets(register, lanes, buffers)),
  };
}

/** Of a kernel with very many registers, those around the one that was just written. */
export function nearLastWrite(rows: readonly RegisterRow[]): RegisterRow[] {
  const written = rows.findIndex((row) => row.written !== 0);
  const first = Math.max(0, Math.min(written - MAX_ROWS + 10, rows.length - MAX_ROWS));
  return rows.slice(first, first + MAX_ROWS);
}
