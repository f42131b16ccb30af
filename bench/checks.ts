import type { Job } from "./jobs.ts";
import { formatRatio, geometricMean, printTable } from "./timing.ts";

export function compareWithUnchecked(jobs: readonly Job[]): void {
  console.log("Time with all checks on, as a multiple of the unchecked interpreter\n");
  const printRow = printTable(["Kernel", "unchecked, ms", "checked, ms", "checks"]);
  const ratios = jobs.map((job) => {
    const unchecked = job.emulate({ engine: "interpreter" }).milliseconds;
    const checked = job.emulate({ checks: "all" }).milliseconds;
    printRow(job.name, unchecked.toFixed(1), checked.toFixed(1), formatRatio(checked / unchecked));
    return checked / unchecked;
  });
  printRow("geometric mean", "", "", formatRatio(geometricMean(ratios)));
  console.log(`\nThe process has held ${Math.round(process.resourceUsage().maxRSS / 1024)} MiB at most`);
}
