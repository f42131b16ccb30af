// Records Nsight Compute's counters for tests/profile/nsight.test.ts. The middle step needs a GPU and `ncu`.
//
//   npx tsx scripts/nsight/record.ts prepare FOLDER sm_90     needs ptxas and a C compiler
//   (cd FOLDER && sh measure.sh .)
//   npx tsx scripts/nsight/record.ts collect FOLDER > tests/profile/recordings/h100.jsonl

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { accessProbes, branchProbes } from "./patterns.ts";
import { type Probe, probeKernel } from "./probes.ts";

type Row = ReadonlyMap<string, string>;

const SEED = 1;
const PROBES: readonly Probe[] = [...accessProbes(SEED), ...branchProbes(SEED)];

const SASS_NAMES = {
  shared: { ld: "LDS", st: "STS", atom: "ATOMS" },
  global: { ld: "LDG", st: "STG", atom: "ATOMG" },
};

function prepare(folder: string, arch: string): void {
  const here = (name: string): string => fileURLToPath(new URL(name, import.meta.url));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "probe.ptx"), probeKernel(PROBES));
  copyFileSync(here("measure.sh"), join(folder, "measure.sh"));
  execFileSync("ptxas", [`-arch=${arch}`, "probe.ptx", "-o", "probe.cubin"], { cwd: folder });
  execFileSync("cc", ["-std=c11", here("launch.c"), "-o", "launch", "-ldl"], { cwd: folder });
}

function readTable(file: string, firstColumn: string): Row[] {
  const lines = readFileSync(file, "utf8").split("\n");
  const cells = lines.map((line) => Array.from(line.matchAll(/"([^"]*)"/g), ([, cell]) => cell));
  const [header, ...rows] = cells.slice(cells.findIndex(([first]) => first === firstColumn));
  return rows.filter((row) => row.length > 0).map((row) => new Map(row.map((cell, index) => [header[index], cell])));
}

function numberIn(row: Row, column: string): number {
  return Number(row.get(column)?.replaceAll(",", ""));
}

function countersOf(probe: Probe, row: Row): Record<string, number> {
  if ("rounds" in probe) {
    return { branches: numberIn(row, "Instructions Executed"), divergentBranches: numberIn(row, "Divergent Branches") };
  }
  if (probe.space === "global") return { globalTransactions: numberIn(row, "L2 Theoretical Sectors Global") };
  return {
    sharedPasses: numberIn(row, "L1 Wavefronts Shared"),
    bankConflicts: numberIn(row, "L1 Wavefronts Shared Excessive"),
  };
}

/** A probe's instruction is the next one of its kind: the assembler has kept their order. */
function isInstructionOf(probe: Probe, row: Row): boolean {
  const sass = row.get("Source") ?? "";
  if (!("rounds" in probe)) return new RegExp(` ${SASS_NAMES[probe.space][probe.opcode]}\\b`).test(sass);
  const target = /@!?P\d +BRA (0x\w+)/.exec(sass)?.[1];
  return target !== undefined && BigInt(target) < BigInt(row.get("Address") ?? 0);
}

function collect(folder: string): string {
  let rows = readTable(join(folder, "source.csv"), "Address");
  const probes = PROBES.map((probe) => {
    const index = rows.findIndex((row) => isInstructionOf(probe, row));
    if (index < 0) throw new Error(`no instruction is left for ${JSON.stringify(probe)}`);
    const counters = countersOf(probe, rows[index]);
    rows = rows.slice(index + 1);
    return { ...probe, counters };
  });
  const raw = readTable(join(folder, "raw.csv"), "ID").at(-1) as Row;
  const measured = [...raw.keys()].filter((name) => /^l1tex__.*_op_(ld|st|atom)\.sum$/.test(name));
  const header = {
    device: raw.get("device__attribute_display_name"),
    tool: `Nsight Compute ${/Version ([\d.]+)/.exec(readFileSync(join(folder, "version.txt"), "utf8"))?.[1]}`,
    hardwareTotals: Object.fromEntries(measured.map((name) => [name, numberIn(raw, name)])),
  };
  return [header, ...probes].map((item) => JSON.stringify(item)).join("\n");
}

const [step, folder, arch = "sm_90"] = process.argv.slice(2);
if (step === "prepare" && folder) prepare(folder, arch);
else if (step === "collect" && folder) console.log(collect(folder));
else throw new Error("usage: record.ts prepare FOLDER [ARCH], or record.ts collect FOLDER");
