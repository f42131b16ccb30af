// Compares the checker's verdicts with those of ptxas, and counts where they differ.
//   tsx scripts/ptxas/main.ts [--seed 1] [--list] [forms|gates|mnemonics|operands|modules]...

import { parseArgs } from "node:util";
import { formatVersion } from "../../packages/parser/src/table/targets.ts";
import { Random } from "../../tests/support/random-kernels/random.ts";
import { INSTRUCTION_SUITES } from "./instructions.ts";
import { moduleDisagreement, mutatedModules } from "./modules.ts";
import { type Batch, type Disagreement, disagreements } from "./verdicts.ts";

const MODULES = 3000;

const { values, positionals } = parseArgs({
  options: { seed: { type: "string", default: "1" }, list: { type: "boolean" } },
  allowPositionals: true,
});

function withHeaders(batch: Batch): Disagreement[] {
  const header = `${formatVersion(batch.header.version)} ${batch.header.target.name}`;
  return disagreements(batch).map((found) => ({ ...found, subject: `${header}: ${found.subject}` }));
}

function compare(suite: string, random: Random): [tried: number, found: Disagreement[]] {
  if (suite === "modules") {
    return [MODULES, mutatedModules(MODULES, random).flatMap((text) => moduleDisagreement(text) ?? [])];
  }
  const batches = INSTRUCTION_SUITES[suite](random);
  return [batches.flatMap(({ instructions }) => instructions).length, batches.flatMap(withHeaders)];
}

function kindOf({ ours, ptxas }: Disagreement): string {
  if (ours && ptxas) return "another line";
  return ours ? "only ptxkit refuses" : "only ptxas refuses";
}

for (const suite of positionals.length > 0 ? positionals : [...Object.keys(INSTRUCTION_SUITES), "modules"]) {
  const [tried, found] = compare(suite, new Random(values.seed));
  const counts = new Map<string, number>();
  for (const it of found) {
    counts.set(kindOf(it), (counts.get(kindOf(it)) ?? 0) + 1);
    if (values.list) console.log([kindOf(it), it.subject, it.ours, it.ptxas].filter(Boolean).join("\t"));
  }
  const details = [...counts].sort().map(([kind, count]) => `; ${kind}: ${count}`);
  console.log(`${suite}: ${found.length} of ${tried} differ${details.join("")}`);
}
