import tables from "./approximations.json" with { type: "json" };

/**
 * The interpolator's tables as AssemblyScript data. approximations.json has the rows [C0, C1, C2] that were fitted to
 * sweeps of an H100, and for each binade of tanh its [first row, shift of the fraction, scale].
 */
export function generateApproximations(): string {
  const columns = [
    tables.tanhRanges.map(([firstRow]) => firstRow),
    tables.tanhRanges.map(([, shift]) => 2 ** (6 - shift)),
    tables.tanhRanges.map(([, , scale]) => scale),
  ];
  // A column fills a v128, so that one swizzle looks up four lanes.
  const vectors = columns.map((column) => Array.from({ length: 16 }, (_, index) => column[index] ?? 0));
  return [
    declareTable("RCP", "f64", tables.rcp),
    declareTable("RSQRT", "f64", [...tables.rsqrtEven, ...tables.rsqrtOdd]),
    declareTable("SQRT", "f64", [...tables.sqrtEven, ...tables.sqrtOdd]),
    declareTable("EX2", "f64", tables.ex2),
    declareTable("LG2", "f64", tables.lg2),
    declareTable("SIN", "f64", tables.sin),
    declareTable("TANH", "f64", tables.tanh),
    declareTable("TANH_RANGES", "i8", vectors),
    declareTable("SQUARER", "u16", [1, 3, 5, 7].flatMap(squarerMasks)),
  ].join("\n");
}

/**
 * Row i of the squarer, from 1 to 7, multiplies bit 17 - i of x by half of itself plus the bits from i + 1 up to it.
 * These are those three masks, for x >> 2, with rows `first` and `first` + 1 side by side in each lane.
 */
function squarerMasks(first: number): number[][] {
  const rows = Array.from({ length: 8 }, (_, half) => first + (half % 2));
  const bitOf = (row: number): number => (row <= 7 ? 2 ** (15 - row) : 0);
  return [
    rows.map(bitOf),
    rows.map((row) => Math.max(bitOf(row) - 2 ** (row - 1), 0)),
    rows.map((row) => bitOf(row) / 2),
  ];
}

function declareTable(name: string, type: string, rows: number[][]): string {
  return `export const ${name}: usize = memory.data<${type}>([${rows.flat().join(", ")}], 16);`;
}
