// Compares the emulator with a real GPU, on all cores. docs/exactness.md says how to run it and what it found.

import { fork } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type BackendName, createContext, type Engine } from "@ptxkit/api";
import { kernelInput } from "../../tests/support/random-kernels/index.ts";
import { type Check, count, type Findings, noFindings, type Options } from "./check.ts";
import { formCheck } from "./forms.ts";
import { INPUT_FILE, kernelCheck } from "./kernels.ts";
import { matrixCheck } from "./matrix.ts";
import { sweepCheck } from "./sweeps.ts";

const CHECKS = new Map([
  ["forms", formCheck],
  ["kernels", kernelCheck],
  ["matrix", matrixCheck],
  ["sweeps", sweepCheck],
]);

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    out: { type: "string", default: "generated/agreement" },
    filter: { type: "string", default: "" },
    kernels: { type: "string", default: "20000" },
    "first-seed": { type: "string", default: "0" },
    processes: { type: "string", default: String(availableParallelism()) },
    engine: { type: "string", default: "interpreter" },
    reference: { type: "string", default: "cuda" },
  },
});

const options: Options = {
  filter: new RegExp(values.filter),
  kernels: Number(values.kernels),
  firstSeed: Number(values["first-seed"]),
};

function checkNamed(name: string): Check {
  const create = CHECKS.get(name);
  if (!create) throw new Error(`there is no check "${name}"; choose from ${[...CHECKS.keys()].join(", ")}`);
  return create(options);
}

const checks = (positionals.length > 0 ? positionals : [...CHECKS.keys()]).map(checkNamed);
const jobs = checks.flatMap((check) => Array.from({ length: check.jobCount }, (_, job) => ({ check, job })));

function serveJobs(send: (findings: Findings) => void): void {
  const contexts = {
    emulator: createContext({ backend: "emulator", engine: values.engine as Engine }),
    reference: createContext({ backend: values.reference as BackendName, engine: "interpreter" }),
  };
  process.on("message", (index: number) => send(jobs[index].check.run(jobs[index].job, contexts)));
  send(noFindings());
}

/** Returns whether every job was done. */
async function shareJobs(total: Findings): Promise<boolean> {
  let next = 0;
  // Asked to stop, it still reports the jobs that were under way.
  let stopped = false;
  process.once("SIGTERM", () => {
    stopped = true;
  });
  const work = (): Promise<boolean> => {
    const child = fork(process.argv[1], process.argv.slice(2));
    child.on("message", (findings: Findings) => {
      for (const [what, more] of Object.entries(findings.counts)) count(total, what, more);
      total.differences.push(...findings.differences);
      Object.assign(total.digests, findings.digests);
      Object.assign(total.matrixDigests, findings.matrixDigests);
      if (next < jobs.length && !stopped) child.send(next++);
      else child.disconnect();
    });
    return new Promise((resolve) => child.on("exit", (code) => resolve(code === 0)));
  };
  const outcomes = await Promise.all(Array.from({ length: Number(values.processes) }, work));
  return outcomes.every(Boolean) && next === jobs.length;
}

function tableOf(digests: Findings["digests"]): string {
  const lines = Object.entries(digests).map(([name, digest]) => `${name}\t${digest}\n`);
  return lines.sort().join("");
}

function report({ counts, differences, digests, matrixDigests }: Findings): void {
  const write = (name: string, contents: string | Uint8Array): void => writeFileSync(join(values.out, name), contents);
  const lines = differences.flatMap(({ name, details, blamesOptimiser }) => [
    blamesOptimiser ? `${name} (optimiser)` : name,
    ...details.map((line) => `  ${line}`),
  ]);
  mkdirSync(values.out, { recursive: true });
  write("differences.txt", lines.join("\n"));
  write("differences.json", JSON.stringify({ cases: differences.flatMap(({ kept }) => kept ?? []) }, null, 1));
  write("form-digests.tsv", tableOf(digests));
  write("matrix-digests.tsv", tableOf(matrixDigests));
  write(INPUT_FILE, kernelInput());
  for (const [what, number] of Object.entries(counts)) console.log(`${number} ${what}`);
  console.log(`${differences.length} differences; see ${values.out}`);
}

if (process.send) {
  serveJobs((findings) => process.send?.(findings));
} else {
  const total = noFindings();
  const finished = await shareJobs(total);
  report(total);
  if (!finished) console.error("not every job was done");
  process.exitCode = finished && total.differences.every(({ blamesOptimiser }) => blamesOptimiser) ? 0 : 1;
}
