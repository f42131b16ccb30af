import { availableParallelism } from "node:os";
import { runChild } from "./child.ts";
import type { Job } from "./jobs.ts";
import { formatColumnMeans, formatRatio, median, printTable } from "./timing.ts";

const THREAD_COUNTS = [2, 4, 8, 16].filter((count) => count <= availableParallelism());
/** One gain is mostly noise on a shared machine, so each is the median of this many. */
const TURNS = 5;

/** What this machine gives at best: two processes that share nothing, against one. */
async function gainOfTwoProcesses(job: Job): Promise<number> {
  const time = (): Promise<number> => runChild("threads-child", [job.name]);
  const alone = await time();
  const [first, second] = await Promise.all([time(), time()]);
  return alone / first + alone / second;
}

function gainsOfThreads(job: Job): number[] {
  const time = (threads: number): number => job.emulate({ engine: "compiled", threads }).milliseconds;
  const alone = time(1);
  return THREAD_COUNTS.map((count) => alone / time(count));
}

export async function compareThreadCounts(jobs: readonly Job[]): Promise<void> {
  console.log("Speed of the compiled engine as a multiple of one thread's\n");
  const printRow = printTable(["Kernel", "2 processes", ...THREAD_COUNTS.map((count) => `${count} threads`)]);
  const rows: number[][] = [];
  for (const job of jobs) {
    const turns: number[][] = [];
    while (turns.length < TURNS) turns.push([await gainOfTwoProcesses(job), ...gainsOfThreads(job)]);
    const row = turns[0].map((_, column) => median(turns.map((turn) => turn[column])));
    printRow(job.name, ...row.map(formatRatio));
    rows.push(row);
  }
  printRow("geometric mean", ...formatColumnMeans(rows));
}
