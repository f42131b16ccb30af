// Puts many instructions before ptxas and before the checker at once, and lists those on which they differ.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkModule } from "../../packages/parser/src/check/module.ts";
import { sampleModule } from "../../packages/parser/src/table/samples.ts";
import { Reporter } from "../../packages/parser/src/text/reporter.ts";

export const hasPtxas = spawnSync("ptxas", ["--version"]).status === 0;

/** The newest PTX that the ptxas of CUDA 13.0 reads. */
export const PTXAS_VERSION = 90;

/** The first error of each line; line 0 stands for the whole module. */
export function ptxasErrors(text) {
  const target = /\.target\s+sm_(\d+)([af]?)/.exec(text) ?? ["", "90", ""];
  const sm = Number(target[1]);
  const architecture = sm < 90 ? "90" : `${sm === 101 ? 110 : sm}${target[2]}`;
  const folder = mkdtempSync(join(tmpdir(), "ptxkit-"));
  try {
    writeFileSync(join(folder, "a.ptx"), text);
    // A virtual architecture stops ptxas before it generates code.
    const options = { cwd: folder, encoding: "utf8", maxBuffer: 2 ** 28 };
    const { stderr, status } = spawnSync("ptxas", [`-arch=compute_${architecture}`, "a.ptx"], options);
    const errors = new Map();
    for (const [, line = 0, message] of stderr.matchAll(
      /^ptxas (?:a\.ptx, line (\d+);|.*?) ?(?:error|fatal) *: (.*)$/gm,
    )) {
      const isSummary = message.includes("aborted due to errors");
      if (!isSummary && !errors.has(Number(line))) errors.set(Number(line), message);
    }
    if (status !== 0 && errors.size === 0) errors.set(0, `status ${status}`);
    return errors;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const firstLineOf = (text, count) => text.split("\n").length - 2 - count;

/**
 * Why ptxas refuses each instruction, or undefined where it does not. One error can hide others, so an instruction
 * counts as accepted only once it has been part of a module that passed.
 */
function ptxasVerdicts(instructions, header, wrap) {
  const verdicts = new Map();
  const batches = [instructions];
  for (let batch = batches.pop(); batch; batch = batches.pop()) {
    const text = wrap(batch, header);
    const errors = batch.length > 0 ? ptxasErrors(text) : new Map();
    if (errors.size === 0) continue;
    const first = firstLineOf(text, batch.length);
    const rest = batch.filter((instruction, index) => {
      const error = batch.length === 1 ? [...errors.values()][0] : errors.get(first + index);
      if (error) verdicts.set(instruction, error);
      return !error;
    });
    const half = rest.length >> 1;
    batches.push(...(rest.length < batch.length ? [rest] : [rest.slice(0, half), rest.slice(half)]));
  }
  return verdicts;
}

export function disagreements(instructions, header, wrap = sampleModule) {
  const theirs = ptxasVerdicts(instructions, header, wrap);
  const text = wrap(instructions, header);
  const reporter = new Reporter(text, {}, Number.POSITIVE_INFINITY);
  checkModule(reporter);
  const first = firstLineOf(text, instructions.length);
  const errors = reporter.diagnostics.filter(({ severity }) => severity === "error");
  const ours = new Map(errors.map(({ line, message }) => [line - first, message]));
  return instructions
    .map((instruction, index) => ({ instruction, ours: ours.get(index), ptxas: theirs.get(instruction) }))
    .filter((row) => (row.ours === undefined) !== (row.ptxas === undefined));
}
