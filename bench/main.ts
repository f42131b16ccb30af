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
  ["kernels", () => compareWithC(jobs, values.engine)],
  ["threads", () => compareThreadCounts(jobs)],
  ["start-up", timeStartUp],
  ["opencl", () => compareWithOpenCl(jobs)],
  ["checks", () => compareWithUnchecked(jobs)],
  ["matrix", () => timeMatrixProducts(values.engine)],
]);

console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}; best of ${timing.repeats}`);
for (const name of positionals.length > 0 ? positionals : SECTIONS.keys()) {
  const section = SECTIONS.get(name);
  if (!section) throw new Error(`there is no section "${name}"; choose from ${[...SECTIONS.keys()].join(", ")}`);
  console.log();
  await section();
}
