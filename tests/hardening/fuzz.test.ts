import { test } from "uvu";
import * as assert from "uvu/assert";
import { fuzzOnce } from "../../scripts/fuzz/campaign.ts";
import { readCorpus } from "../../scripts/fuzz/corpus.ts";

const RUNS = 300;

test("every mutant gives a result or a diagnostic, and some get all the way", async () => {
  const corpus = readCorpus();
  const stages = new Set<string>();
  for (let index = 0; index < RUNS; index++) {
    const { stage, defect } = await fuzzOnce(corpus, "ci", index);
    assert.not(defect, `scripts/fuzz/main.ts --seed ci --from ${index} --minutes 0\n${defect?.stack}`);
    stages.add(stage);
  }
  for (const stage of ["ptx launched", "kernel passed", "caseFile failed", "dataFile read"]) {
    assert.ok(stages.has(stage), stage);
  }
});

test.run();
