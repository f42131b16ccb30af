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
  ].join("\n");
}

function declareTable(name: string, type: string, rows: number[][]): string {
  return `export const ${name}: usize = memory.data<${type}>([${rows.flat().join(", ")}], 16);`;
}
