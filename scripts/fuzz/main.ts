// Fuzzes the readers and the emulator by mutation. Every outcome must be a result or a diagnostic.
//   tsx scripts/fuzz/main.ts [--minutes 1] [--seed 1] [--from RUN] [--ptx FOLDER]...

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ROOT } from "../workspace.ts";
import { fuzzOnce } from "./campaign.ts";
import { readCorpus } from "./corpus.ts";

const FINDS = join(ROOT, "generated/fuzz");
/** Processor time, so that a busy machine finds nothing more than an idle one. */
const SLOW_SECONDS = 3;

const { values } = parseArgs({
  options: {
    minutes: { type: "string", default: "1" },
    seed: { type: "string", default: "1" },
    from: { type: "string", default: "0" },
    ptx: { type: "string", multiple: true },
  },
});

function processorSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

const corpus = readCorpus(values.ptx);
const stages = new Map<string, number>();
const kinds = new Set<string>();
const deadline = performance.now() + 60_000 * Number(values.minutes);
mkdirSync(FINDS, { recursive: true });

let index = Number(values.from);
do {
  // A run that never ends, or ends the process, leaves its number behind.
  writeFileSync(join(FINDS, "running"), `--seed ${values.seed} --from ${index}\n`);
  const start = processorSeconds();
  const { input, extension, stage, defect } = await fuzzOnce(corpus, values.seed, index);
  const seconds = processorSeconds() - start;
  stages.set(stage, (stages.get(stage) ?? 0) + 1);

  const report = defect?.stack ?? (seconds > SLOW_SECONDS ? `slow: run ${index}, ${seconds.toFixed(1)} s` : undefined);
  const kind = report?.split("\n").slice(0, 3).slice(-2).join();
  if (kind && !kinds.has(kind)) {
    kinds.add(kind);
    const file = join(FINDS, `${values.seed}-${index}.${extension}`);
    writeFileSync(file, input);
    console.log(`${file}\n${report}\n`);
  }
  index++;
} while (performance.now() < deadline);

for (const [stage, count] of [...stages].sort()) console.log(`${String(count).padStart(9)} ${stage}`);
const runs = index - Number(values.from);
console.log(`${runs} runs, ${processorSeconds().toFixed(0)} s of processor time, ${kinds.size} kinds of find`);
process.exitCode = kinds.size > 0 ? 1 : 0;
