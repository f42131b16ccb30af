// The peak memory of one job with all checks on. It takes a process of its own, since a peak cannot be reset.

import { loadJobs } from "./jobs.ts";
import { timing } from "./timing.ts";

timing.repeats = 1;
const [job] = loadJobs(process.argv[2]);
job.emulate({ checks: "all" });
const mebibytes = Math.round(process.resourceUsage().maxRSS / 1024);
console.log(`Peak resident memory of a process that runs ${job.name} with all checks on: ${mebibytes} MiB`);
