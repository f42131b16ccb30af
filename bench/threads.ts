import { availableParallelism } from "node:os";
import { runChild } from "./child.ts";
import type { Job } from "./jobs.ts";
import { formatColumnMeans, formatRatio, printTable } from "./timing.ts";

const THREAD_COUNTS = [2, 4, 8, 16].filter((count) => count <= availableParallelism());

/** What this machine gives at best: two processes that share nothing, against one. */
async function gainOfTwoProcesses(job: Job): Promise<number> {
  const time = (): Promise<number> => runChild("threads-child", [job.name]);
  const alone = await time();
  const [first, second] = await Promise.all([time(), time()]);
  return alone / first + alone / second;
}

export async function compareThreadCounts(jobs: readonly Job[]): Promise<void> {
  console.log("Speed of the compiled engine as a multiple of one thread's\n");
  const printRow = printTable(["Kernel", "2 processes", ...THREAD_COUNTS.map((count) => `${count} threads`)]);
  const rows: number[][] = [];
  for (const job of jobs) {
    const time = (threads: number): number => job.emulate({ engine: "compiled", threads }).milliseconds;
    const alone = time(1);
    const gains = THREAD_COUNTS.map((count) => alone / time(count));
    const row = [await gainOfTwoProcesses(job), ...gains];
    printRow(job.name, ...row.map(formatRatio));
    rows.push(row);
  }
  printRow("geometric mean", ...formatColumnMeans(rows));
}
