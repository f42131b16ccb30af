// Runs the probes on a GPU under Nsight Compute, and writes its counters for tests/profile/nsight.test.ts.
//
//   npx tsx scripts/nsight/record.ts OUT.json [SEED]

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { CudaDriver, createContext } from "@ptxkit/api";
import { accessProbes, branchProbes } from "./patterns.ts";
import { type AccessProbe, runProbes } from "./probes.ts";

const DIVERGENT = "smsp__sass_branch_targets_threads_divergent.sum";

/** Nsight Compute's name for each of the profiler's counters. */
function metricsOf({ space, opcode }: AccessProbe): Record<string, string> {
  if (space === "global") return { globalTransactions: `l1tex__t_sectors_pipe_lsu_mem_global_op_${opcode}.sum` };
  return {
    sharedPasses: `l1tex__data_pipe_lsu_wavefronts_mem_shared_op_${opcode}.sum`,
    bankConflicts: `l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_${opcode}.sum`,
  };
}

/** Runs this script again under `ncu`, and gives the metrics of each launch. */
function measure(which: string, seed: number, metrics: readonly string[]): Map<string, number>[] {
  const options = ["--clock-control", "none", "--cache-control", "none", "--csv", "--print-units", "base"];
  const child = [process.execPath, ...process.execArgv, process.argv[1], which, String(seed)];
  const csv = execFileSync("ncu", [...options, "--metrics", metrics.join(), ...child], { maxBuffer: 2 ** 28 });
  const launches: Map<string, number>[] = [];
  for (const row of String(csv).matchAll(/^"(\d+)",.*,"([\w.]+)","\w*","([\d,]+)"$/gm)) {
    const [, launch, metric, value] = row;
    launches[Number(launch)] ??= new Map();
    launches[Number(launch)].set(metric, Number(value.replaceAll(",", "")));
  }
  if (launches.length === 0) throw new Error(`ncu measured nothing:\n${String(csv).slice(0, 2000)}`);
  return launches;
}

function record(file: string, seed: number): void {
  const accesses = accessProbes(seed);
  const names = new Set(accesses.flatMap((probe) => Object.values(metricsOf(probe))));
  const traffic = measure("--accesses", seed, [...names]);
  const divergence = measure("--branches", seed, [DIVERGENT]);
  const probes = [
    ...accesses.map((probe, index) => {
      const counters = Object.entries(metricsOf(probe)).map(([name, metric]) => [name, traffic[index].get(metric)]);
      return { ...probe, counters: Object.fromEntries(counters) };
    }),
    ...branchProbes(seed).map((probe, index) => ({
      ...probe,
      counters: { divergentBranches: divergence[index].get(DIVERGENT) },
    })),
  ];
  const tool = /Version [\d.]+/.exec(String(execFileSync("ncu", ["--version"])))?.[0];
  const header = JSON.stringify({ device: CudaDriver.devices[0].name, tool: `Nsight Compute ${tool}`, seed });
  writeFileSync(file, `[\n${[header, ...probes.map((probe) => JSON.stringify(probe))].join(",\n")}\n]\n`);
}

const [first, seed = "1"] = process.argv.slice(2);
if (first === "--accesses") runProbes(createContext({ backend: "cuda" }), accessProbes(Number(seed)));
else if (first === "--branches") runProbes(createContext({ backend: "cuda" }), branchProbes(Number(seed)));
else if (first) record(first, Number(seed));
else throw new Error("name the file to write");
