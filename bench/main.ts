// npm run bench -- [SECTION...] [--filter KERNEL] [--engine ENGINE] [--repeats N] [--cpu-time]

import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { compareWithUnchecked } from "./checks.ts";
import { loadJobs } from "./jobs.ts";
import { compareWithC } from "./kernels.ts";
import { timeMatrixProducts } from "./matrix.ts";
import { compareWithOpenCl } from "./opencl.ts";
import { timeStartUp } from "./start-up.ts";
import { compareThreadCounts } from "./threads.ts";
import { timing } from "./timing.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    filter: { type: "string" },
    engine: { type: "string" },
    repeats: { type: "string" },
    "cpu-time": { type: "boolean" },
  },
});
if (values.repeats) timing.repeats = Number(values.repeats);
if (values["cpu-time"]) timing.clock = "cpu";
const jobs = loadJobs(values.filter);

const SECTIONS = new Map<string, () => void | Promise<void>>([
  // First, as a large process is slow to start others, and hands down its peak memory.
  ["start-up", timeStartUp],
  ["kernels", () => compareWithC(jobs, values.engine)],
  ["threads", () => compareThreadCounts(jobs)],
  ["opencl", () => compareWithOpenCl(jobs)],
  ["checks", () => compareWithUnchecked(jobs)],
  ["matrix", () => timeMatrixProducts(values.engine)],
]);

const unknown = positionals.find((name) => !SECTIONS.has(name));
if (unknown) throw new Error(`there is no section "${unknown}"; choose from ${[...SECTIONS.keys()].join(", ")}`);

console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}; best of ${timing.repeats}`);
for (const [name, section] of SECTIONS) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  console.log();
  await section();
}
