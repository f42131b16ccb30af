export const timing = {
  repeats: Number(process.env.BENCH_REPEATS ?? 5),
  /** Processor time is steadier on a busy machine, but says nothing about threads. */
  clock: "wall" as "wall" | "cpu",
};

function now(): number {
  if (timing.clock === "wall") return performance.now();
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** The shortest of several runs, each after an untimed `prepare`, and the result of the last. */
export function bestOf<Result>(run: () => Result, prepare?: () => void): { milliseconds: number; result: Result } {
  const runs = Array.from({ length: timing.repeats }, () => {
    prepare?.();
    const started = now();
    const result = run();
    return { milliseconds: now() - started, result };
  });
  return { ...runs[runs.length - 1], milliseconds: Math.min(...runs.map(({ milliseconds }) => milliseconds)) };
}

export function median(values: readonly number[]): number {
  return values.toSorted((left, right) => left - right)[values.length >> 1];
}

/** Does something once, and gives its milliseconds. */
export type Timing = () => number | Promise<number>;

/** The contestants take turns, so that a change in the machine's load hits all alike. */
export async function medians(rounds: number, timings: readonly Timing[]): Promise<number[]> {
  const times = timings.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, timing] of timings.entries()) times[index].push(await timing());
  }
  return times.map(median);
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((total, value) => total + Math.log(value), 0) / values.length);
}

/** Prints rows as they come, as a Markdown table. */
export function printTable(headings: readonly string[]): (...cells: string[]) => void {
  const widths = headings.map((heading, index) => Math.max(heading.length, index === 0 ? 16 : 8));
  const printRow = (...cells: string[]): void => {
    const padded = widths.map((width, index) => (cells[index] ?? "")[index === 0 ? "padEnd" : "padStart"](width));
    console.log(`| ${padded.join(" | ")} |`);
  };
  printRow(...headings);
  printRow(...widths.map((width, index) => (index === 0 ? "-".repeat(width) : `${"-".repeat(width - 1)}:`)));
  return printRow;
}

export function formatRatio(ratio: number): string {
  return `${ratio.toFixed(ratio < 10 ? 2 : Number(ratio < 100))}x`;
}

/** The geometric mean of each column of ratios. */
export function formatColumnMeans(rows: readonly (readonly number[])[]): string[] {
  return rows[0].map((_, column) => formatRatio(geometricMean(rows.map((row) => row[column]))));
}
