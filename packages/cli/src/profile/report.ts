// Profiles as tables, with the device models side by side.

import {
  type LaunchProfile,
  type Occupancy,
  type ProfileCounter,
  type ProfileCounters,
  WARP_SIZE,
} from "@ptxkit/backend";

type Alignment = "left" | "right";

export interface LineRow {
  readonly place: string;
  readonly text: string;
  /** One for each model. */
  readonly counters: readonly ProfileCounters[];
}

const LIMIT_NAMES: Record<Occupancy["limitedBy"], string> = {
  warps: "warps",
  blocks: "blocks",
  registers: "registers",
  shared: "shared memory",
};

/** The counters that depend on the model, with their headings. */
const MODEL_COLUMNS: readonly { name: ProfileCounter; title: string; needs: ProfileCounter }[] = [
  { name: "globalTransactions", title: "transactions", needs: "globalAccesses" },
  { name: "globalBytesWasted", title: "bytes wasted", needs: "globalAccesses" },
  { name: "bankConflicts", title: "conflicts", needs: "sharedAccesses" },
];

export function alignColumns(rows: readonly (readonly string[])[], alignment: (column: number) => Alignment): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => {
      widths[column] = Math.max(widths[column] ?? 0, cell.length);
    });
  }
  const pad = (cell: string, column: number): string =>
    alignment(column) === "left" ? cell.padEnd(widths[column]) : cell.padStart(widths[column]);
  return rows.map((row) => row.map(pad).join("  ").trimEnd());
}

function count(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** Only all is 100%, and only none is 0%. */
function percent(part: number, whole: number): string {
  if (whole === 0) return "";
  const rounded = Math.round((100 * part) / whole);
  return `${part > 0 && part < whole ? Math.min(99, Math.max(1, rounded)) : rounded}%`;
}

function activeShare({ activeLanes, instructions }: ProfileCounters): string {
  return percent(activeLanes, WARP_SIZE * instructions);
}

export function totalsTable(profiles: readonly LaunchProfile[]): string {
  const [{ totals: any }] = profiles;
  const row = (title: string, cell: (profile: LaunchProfile) => string): string[] => [title, ...profiles.map(cell)];
  const counted = (title: string, name: ProfileCounter): string[] => row(title, ({ totals }) => count(totals[name]));
  const ifAny = (name: ProfileCounter, title: string, ...details: string[][]): string[][] =>
    any[name] > 0 ? [counted(title, name), ...details] : [];
  const rows = [
    row("", ({ arch }) => arch),
    counted("warp instructions", "instructions"),
    row("  lanes active", ({ totals }) => activeShare(totals)),
    counted("branches", "branches"),
    counted("  divergent", "divergentBranches"),
    ...ifAny(
      "globalAccesses",
      "global accesses",
      counted("  transactions", "globalTransactions"),
      counted("  bytes transferred", "globalBytesTransferred"),
      counted("  bytes wasted", "globalBytesWasted"),
      row("  efficiency", ({ totals }) => percent(totals.globalBytesUsed, totals.globalBytesTransferred)),
    ),
    ...ifAny(
      "sharedAccesses",
      "shared accesses",
      counted("  passes", "sharedPasses"),
      counted("  bank conflicts", "bankConflicts"),
    ),
    ...ifAny("localAccesses", "local accesses"),
    ...ifAny("constantAccesses", "constant accesses"),
    ...ifAny("atomics", "atomics"),
    ...ifAny("barriers", "barriers"),
    row("occupancy", ({ occupancy }) => percent(occupancy.occupancy, 1)),
    row("  blocks per SM", ({ occupancy }) => String(occupancy.blocksPerMultiprocessor || "none fits")),
    row("  limited by", ({ occupancy }) => LIMIT_NAMES[occupancy.limitedBy]),
  ];
  return alignColumns(rows, (column) => (column === 0 ? "left" : "right")).join("\n");
}

/** A cell is empty where its line has no instruction of that kind. */
export function linesTable(heading: string, profiles: readonly LaunchProfile[], rows: readonly LineRow[]): string {
  const groups = MODEL_COLUMNS.filter(({ needs }) => profiles[0].totals[needs] > 0).map(({ name, title, needs }) => {
    const cells = rows.map(({ counters }) => counters.map((each) => (each[needs] > 0 ? count(each[name]) : "")));
    const lines = alignColumns([profiles.map(({ arch }) => arch), ...cells], () => "right");
    return [title, ...lines];
  });
  const common = rows.map(({ place, counters: [first] }) => {
    return [
      place,
      count(first.instructions),
      activeShare(first),
      first.branches > 0 ? count(first.divergentBranches) : "",
    ];
  });
  const starts = [["", "warp", "lanes", "divergent"], [heading, "instr.", "active", "branches"], ...common];
  const texts = ["", "", ...rows.map(({ text }) => text)];
  const table = starts.map((start, index) => [...start, ...groups.map((group) => group[index]), texts[index]]);
  return alignColumns(table, (column) => (column === table[0].length - 1 ? "left" : "right")).join("\n");
}
