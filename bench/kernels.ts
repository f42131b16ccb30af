import type { ContextOptions } from "@ptxkit/api";
import type { Job } from "./jobs.ts";
import { C_FLAGS, runNative } from "./native.ts";
import { formatColumnMeans, formatRatio, printTable } from "./timing.ts";

/** One way to emulate, timed as a multiple of the C loop. */
interface Column {
  readonly heading: string;
  readonly options: ContextOptions;
}

const ENGINES: readonly Column[] = [
  { heading: "interpreter", options: { engine: "interpreter" } },
  { heading: "compiled", options: { engine: "compiled" } },
];

export function compareWithC(jobs: readonly Job[], only?: string): void {
  const columns = ENGINES.filter(({ heading }) => only === undefined || heading === only);
  console.log(`Time as a multiple of plain C (gcc ${C_FLAGS.join(" ")}), on one core\n`);
  const printRow = printTable(["Kernel", "C, ms", ...columns.map(({ heading }) => heading)]);

  const ratios = jobs.map((job) => {
    const native = runNative(job);
    const row = columns.map(({ options }) => {
      const { milliseconds, engine, outputs } = job.emulate(options);
      job.checkAgainst(native.outputs, outputs);
      return { ratio: milliseconds / native.milliseconds, note: engine === options.engine ? "" : ` (${engine})` };
    });
    printRow(job.name, native.milliseconds.toFixed(1), ...row.map(({ ratio, note }) => formatRatio(ratio) + note));
    return row.map(({ ratio }) => ratio);
  });
  printRow("geometric mean", "", ...formatColumnMeans(ratios));
}
