// Puts PTX before ptxas and before the checker, and lists where they differ.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkModule } from "../../packages/parser/src/check/module.ts";
import { type SampleHeader, sampleModule } from "../../packages/parser/src/table/samples.ts";
import { Reporter } from "../../packages/parser/src/text/reporter.ts";

export const hasPtxas = spawnSync("ptxas", ["--version"]).status === 0;

/** The newest PTX that the ptxas of CUDA 13.0 reads. */
export const PTXAS_VERSION = 90;

/** Instructions that can share a kernel. */
export interface Batch {
  readonly header: SampleHeader;
  /** Of names that the instructions use and samples do not. */
  readonly declarations?: string;
  readonly instructions: readonly string[];
}

/** A side's error is absent where it accepts the subject. */
export interface Disagreement {
  readonly subject: string;
  readonly ours?: string;
  readonly ptxas?: string;
}

/** The first error of each line; line 0 stands for the whole module. */
type Errors = Map<number, string>;

const PTXAS_ERROR = /^ptxas (?:a\.ptx, line (\d+);|.*?) ?(?:error|fatal) *: (.*)$/gm;

/** A virtual architecture stops ptxas before it generates code. */
function architectureFor(text: string): string {
  const [, sm = "90", suffix = ""] = /\.target\s+sm_(\d+)([af]?)/.exec(text) ?? [];
  return Number(sm) < 90 ? "compute_90" : `compute_${sm === "101" ? "110" : sm}${suffix}`;
}

export function ptxasErrors(text: string): Errors {
  const folder = mkdtempSync(join(tmpdir(), "ptxkit-"));
  try {
    writeFileSync(join(folder, "a.ptx"), text);
    const options = { cwd: folder, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
    const { stderr, status } = spawnSync("ptxas", [`-arch=${architectureFor(text)}`, "a.ptx"], options);
    const errors: Errors = new Map();
    for (const [, line = 0, message] of stderr.matchAll(PTXAS_ERROR)) {
      const isSummary = message.includes("aborted due to errors");
      if (!isSummary && !errors.has(Number(line))) errors.set(Number(line), message);
    }
    if (status !== 0 && errors.size === 0) errors.set(0, `status ${status}`);
    return errors;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function ourErrors(text: string): Errors {
  const reporter = new Reporter(text, {}, Number.POSITIVE_INFINITY);
  checkModule(reporter);
  const errors: Errors = new Map();
  for (const { severity, line, message } of reporter.diagnostics) {
    if (severity === "error" && !errors.has(line)) errors.set(line, message);
  }
  return errors;
}

/**
 * Why `judge` refuses each instruction that it does. One error can hide others, so an instruction counts as accepted
 * only once it has been part of a module that passed.
 */
function refusals(judge: (text: string) => Errors, { header, declarations, instructions }: Batch): Map<string, string> {
  const found = new Map<string, string>();
  const pending = [instructions];
  for (let group = pending.pop(); group; group = pending.pop()) {
    if (group.length === 0) continue;
    const text = sampleModule(declarations ? [declarations, ...group] : group, header);
    const errors = judge(text);
    if (errors.size === 0) continue;
    const firstLine = text.split("\n").length - 2 - group.length;
    const isAlone = group.length === 1;
    const rest = group.filter((instruction, index) => {
      const error = isAlone ? [...errors.values()][0] : errors.get(firstLine + index);
      if (error) found.set(instruction, error);
      return !error;
    });
    const half = rest.length >> 1;
    pending.push(...(rest.length < group.length ? [rest] : [rest.slice(0, half), rest.slice(half)]));
  }
  return found;
}

export function disagreements(batch: Batch): Disagreement[] {
  const [ours, theirs] = [refusals(ourErrors, batch), refusals(ptxasErrors, batch)];
  return batch.instructions
    .filter((instruction) => ours.has(instruction) !== theirs.has(instruction))
    .map((subject) => ({ subject, ours: ours.get(subject), ptxas: theirs.get(subject) }));
}
