// Two other ways to run GPU kernels on a processor, where they are installed.

import { existsSync } from "node:fs";
import { runChild } from "./child.ts";
import type { Job } from "./jobs.ts";
import { runNative } from "./native.ts";
import { formatColumnMeans, formatRatio, printTable } from "./timing.ts";

/** The jobs that kernels.cl has. In each, all blocks do the same work. */
const PORTED = ["saxpy-16m", "sgemm-512", "reduction-8m", "black-scholes-4m"];

interface Implementation {
  readonly name: string;
  readonly library: string;
  /** Keeps it to one core. */
  readonly env: Readonly<Record<string, string>>;
  /** It runs this part of the grid, and its time is scaled up. */
  readonly oneIn: number;
}

const POCL_VENDOR = "/etc/OpenCL/vendors/pocl.icd";
const OCLGRIND_LIBRARY = "/usr/lib/oclgrind/liboclgrind-rt.so";

const POCL: Implementation = {
  name: "PoCL",
  library: "libOpenCL.so.1",
  env: { OCL_ICD_VENDORS: POCL_VENDOR, POCL_MAX_PTHREAD_COUNT: "1" },
  oneIn: 1,
};
const OCLGRIND: Implementation = {
  name: "Oclgrind",
  library: OCLGRIND_LIBRARY,
  env: { OCLGRIND_NUM_THREADS: "1", OCLGRIND_GLOBAL_MEM_SIZE: String(2 ** 30) },
  oneIn: 512,
};

export async function compareWithOpenCl(allJobs: readonly Job[]): Promise<void> {
  const installed = [existsSync(POCL_VENDOR) && POCL, existsSync(OCLGRIND_LIBRARY) && OCLGRIND].filter((one) => !!one);
  const jobs = allJobs.filter(({ name }) => PORTED.includes(name));
  if (installed.length < 2) console.log("To compare with both PoCL and Oclgrind: apt install pocl-opencl-icd oclgrind");
  if (installed.length === 0 || jobs.length === 0) return;

  console.log("Time as a multiple of plain C, on one core\n");
  const printRow = printTable(["Kernel", "ptxkit", ...installed.map(({ name }) => name)]);
  const rows: number[][] = [];
  for (const job of jobs) {
    const times = [job.emulate({ engine: "compiled" }).milliseconds];
    for (const { library, env, oneIn } of installed) {
      times.push(oneIn * (await runChild<number>("opencl-child", [job.name, library, String(oneIn)], env)));
    }
    const native = runNative(job).milliseconds;
    const row = times.map((milliseconds) => milliseconds / native);
    printRow(job.name, ...row.map(formatRatio));
    rows.push(row);
  }
  printRow("geometric mean", ...formatColumnMeans(rows));
}
