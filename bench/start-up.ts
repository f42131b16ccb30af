// What a tiny test pays, and how cost grows with the PTX and the grid. The product is the built package here.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { runChild } from "./child.ts";
import type { GridCost, WarmCosts } from "./start-up-child.ts";
import { formatRatio, medians, printTable } from "./timing.ts";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const COLD_RUNS = 21;
const BLOCKS = 100_000;

const COMMAND: string = JSON.parse(readFileSync(`${ROOT}/package.json`, "utf8")).bin.ptxkit;
const SAXPY = "run examples/saxpy.ptx --grid 1 --block 32 --arg 3 --arg 2 --arg in:f32:[1,2,3] --arg inout:f32:[4,5,6]";

function timeProcess(args: readonly string[]): number {
  const started = performance.now();
  // Settings such as NODE_EXTRA_CA_CERTS slow the empty process too, which would flatter the ratios.
  execFileSync(process.execPath, args, { cwd: ROOT, env: {} });
  return performance.now() - started;
}

export async function timeStartUp(): Promise<void> {
  const [empty, command, script] = await medians(COLD_RUNS, [
    () => timeProcess(["-e", ""]),
    () => timeProcess([COMMAND, ...SAXPY.split(" ")]),
    () => timeProcess(["examples/saxpy.js"]),
  ]);
  const warm = await runChild<WarmCosts>("start-up-child", ["warm"]);
  const grid = await runChild<GridCost>("start-up-child", [String(BLOCKS)]);
  const tenfold = await runChild<GridCost>("start-up-child", [String(10 * BLOCKS)]);

  console.log("Start-up and growth\n");
  const printRow = printTable(["Measured".padEnd(42), "Against".padStart(24), "Ratio"]);
  const compare = (what: string, base: string, ratio: number): void => printRow(what, base, formatRatio(ratio));
  const emptyProcess = `an empty process, ${empty.toFixed(0)} ms`;
  compare("A cold `ptxkit run` of saxpy", emptyProcess, command / empty);
  compare("A cold script that imports and runs it", emptyProcess, script / empty);
  compare("1,000 warm launches of one warp", emptyProcess, warm.launchesMs / empty);
  compare("Load and run ten times the PTX", `${warm.moduleMs.toFixed(0)} ms`, warm.tenfoldModuleMs / warm.moduleMs);
  compare("Run ten times the grid", `${grid.milliseconds.toFixed(0)} ms`, tenfold.milliseconds / grid.milliseconds);
  compare("Peak memory at ten times the grid", `${grid.peakMib.toFixed(0)} MiB`, tenfold.peakMib / grid.peakMib);
  console.log(`\nParsing and checking take ${warm.parsedMbPerSecond.toFixed(1)} MB/s`);
}
