// threads-child KERNEL: times one job on one thread, and prints the milliseconds.

import { loadJobs } from "./jobs.ts";

const [job] = loadJobs(process.argv[2]);
console.log(job.emulate({ engine: "compiled" }).milliseconds);
