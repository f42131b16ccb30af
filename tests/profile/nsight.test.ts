// The modern model against what scripts/nsight recorded on an H100: Nsight Compute's figures for each instruction,
// which it works out from the addresses, and the hardware's own counters for the whole kernel.

import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { jitKernel } from "../../packages/api/src/index.ts";
import { MARK, probeKernel } from "../../scripts/nsight/probes.ts";

const recording = readFileSync(new URL("recordings/h100.jsonl", import.meta.url), "utf8")
  .trimEnd()
  .split("\n");
const [{ hardwareTotals }, ...probes] = recording.map((line) => JSON.parse(line));
const ptx = probeKernel(probes);
const texts = ptx.split("\n");
const { profile } = jitKernel(ptx, { backend: "emulator" }).launch({ grid: 1, block: 32, profile: true });
const lines = profile.lines.filter(({ line }) => texts[line - 1].endsWith(MARK));
const results = probes.map((probe, index) => ({ ...probe, counted: lines[index] }));

const isWideSharedLoad = ({ space, opcode, size }) => space === "shared" && opcode === "ld" && size > 4;
const differing = (selected, name) => selected.filter(({ counters, counted }) => counters[name] !== counted[name]);

function total(space, opcode, name) {
  const selected = results.filter((result) => result.space === space && result.opcode === opcode);
  return selected.reduce((sum, { counted }) => sum + counted[name], 0);
}

test("sectors agree for every global access", () => {
  const global = results.filter(({ space }) => space === "global");
  assert.equal([global.length, differing(global, "globalTransactions")], [153, []]);
});

test("branches and divergent branches agree for every loop", () => {
  const loops = results.filter(({ rounds }) => rounds);
  assert.equal([loops.length, differing(loops, "branches"), differing(loops, "divergentBranches")], [4, [], []]);
});

test("passes agree for every shared access but wide loads, and conflicts for those of up to a word", () => {
  const shared = results.filter((result) => result.space === "shared" && !isWideSharedLoad(result));
  assert.equal([shared.length, differing(shared, "sharedPasses")], [252, []]);
  assert.equal(
    differing(
      shared.filter(({ size }) => size <= 4),
      "bankConflicts",
    ),
    [],
  );
});

test("for wide loads, where Nsight Compute and the hardware disagree, the model follows the hardware", () => {
  assert.is(differing(results.filter(isWideSharedLoad), "sharedPasses").length, 6);
  assert.is(
    total("shared", "ld", "sharedPasses"),
    hardwareTotals["l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"],
  );
  assert.is(
    total("shared", "ld", "bankConflicts"),
    hardwareTotals["l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum"],
  );
});

test("the hardware counts the same sectors for loads and stores, and the same passes before conflicts", () => {
  for (const opcode of ["ld", "st"]) {
    assert.is(
      total("global", opcode, "globalTransactions"),
      hardwareTotals[`l1tex__t_sectors_pipe_lsu_mem_global_op_${opcode}.sum`],
    );
  }
  for (const opcode of ["st", "atom"]) {
    const passes = hardwareTotals[`l1tex__data_pipe_lsu_wavefronts_mem_shared_op_${opcode}.sum`];
    const conflicts = hardwareTotals[`l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_${opcode}.sum`];
    assert.is(total("shared", opcode, "sharedPasses") - total("shared", opcode, "bankConflicts"), passes - conflicts);
  }
});

test.run();
