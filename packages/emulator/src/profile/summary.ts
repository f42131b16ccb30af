import { type LaunchProfile, PROFILE_COUNTERS, type ProfileCounter } from "@ptxkit/backend";
import type { Instruction } from "@ptxkit/parser";

export type Counters = Record<ProfileCounter, number>;

interface Row {
  readonly instruction: Instruction;
  readonly counters: Counters;
}

const ZEROS = Object.fromEntries(PROFILE_COUNTERS.map((name) => [name, 0])) as Counters;

export function noCounts(): Counters {
  return { ...ZEROS };
}

function addTo(sum: Counters, counters: Counters): void {
  for (const name of PROFILE_COUNTERS) sum[name] += counters[name];
}

/** Adds up the rows that have the same place. Places where nothing ran are left out. */
function groupBy<Place>(rows: readonly Row[], placeOf: (row: Row) => Place | undefined): (Place & Counters)[] {
  const groups = new Map<string, Place & Counters>();
  for (const row of rows) {
    const place = placeOf(row);
    if (!place) continue;
    const key = JSON.stringify(place);
    const group = groups.get(key) ?? { ...place, ...ZEROS };
    groups.set(key, group);
    addTo(group, row.counters);
  }
  return [...groups.values()].filter(({ instructions }) => instructions > 0);
}

export function summarize(rows: readonly Row[]): Pick<LaunchProfile, "totals" | "lines" | "sourceLines"> {
  const totals = noCounts();
  for (const { counters } of rows) addTo(totals, counters);
  const lines = groupBy(rows, ({ instruction }) => ({ line: instruction.position.line }));
  const sourceLines = groupBy(
    rows,
    ({ instruction: { source } }) => source && { file: source.file, line: source.line },
  );
  lines.sort((a, b) => a.line - b.line);
  sourceLines.sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
  return { totals, lines, sourceLines };
}
