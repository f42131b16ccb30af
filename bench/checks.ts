import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Job } from "./jobs.ts";
import { formatRatio, geometricMean, printTable } from "./timing.ts";

const PEAK_MEMORY = fileURLToPath(new URL("checks-memory.ts", import.meta.url));
/** The job that touches the most bytes with the most threads. */
const LARGEST_JOB = "saxpy-16m";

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

  if (!jobs.some(({ name }) => name === LARGEST_JOB)) return;
  console.log();
  execFileSync(process.execPath, [...process.execArgv, PEAK_MEMORY, LARGEST_JOB], { stdio: "inherit" });
}
