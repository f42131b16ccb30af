import type { Diagnostic } from "@ptxkit/parser";
import { DataError } from "../data/data-error.ts";
import type { CaseFolder } from "./contents.ts";
import type { LaunchHooks } from "./execute.ts";
import type { Case, CaseData } from "./format.ts";
import { describeFindings, judge, reasonToSkip } from "./judge.ts";
import { findingsOf, type Outcome } from "./outcome.ts";
import type { CaseRunner } from "./runner.ts";

export interface Verdict {
  readonly status: "passed" | "failed" | "skipped";
  /** Why it failed or was skipped. */
  readonly reasons: readonly string[];
  readonly warnings: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
  /** The schedule under which it failed. */
  readonly seed?: number;
}

export interface ReplayOptions extends LaunchHooks {
  /** More schedules to try, once the case has passed under the runner's own. */
  readonly seeds?: readonly number[];
}

/** Ends a probe whose changed data makes the kernel wait for ever. */
const PROBE_MAX_STEPS = 1_000_000;

export function plainVerdict(status: Verdict["status"], reasons: readonly string[] = []): Verdict {
  return { status, reasons, warnings: [], diagnostics: [] };
}

/** Skips what must be skipped, and fails a case whose files or data cannot be read. */
export async function attemptCase(
  runner: Pick<CaseRunner, "conditions">,
  testCase: Case,
  attempt: () => Promise<Verdict>,
): Promise<Verdict> {
  const reason = reasonToSkip(testCase, runner.conditions);
  if (reason) return plainVerdict("skipped", [reason]);
  try {
    return await attempt();
  } catch (error) {
    if (error instanceof DataError) return plainVerdict("failed", [error.message]);
    throw error;
  }
}

export function replayCase<Folder extends CaseFolder>(
  runner: CaseRunner<Folder>,
  testCase: Case,
  folder: Folder,
  { seeds = [], ...hooks }: ReplayOptions = {},
): Promise<Verdict> {
  return attemptCase(runner, testCase, async () => {
    const outcome = await runner.run(testCase, folder, hooks);
    const { diagnostics } = outcome;
    const reasons = judge(testCase, outcome, folder, runner.conditions);
    const warnings = await warningsOf(runner, testCase, folder, outcome, hooks);
    if (reasons.length > 0) return { status: "failed", reasons, warnings, diagnostics };

    for (const seed of testCase.launches ? seeds : []) {
      const shuffled = await runner.run(testCase, folder, { ...hooks, overrides: { seed } });
      const changes = judge(testCase, shuffled, folder, runner.conditions);
      if (changes.length === 0) continue;
      const reasons = [`the result depends on the schedule; to see it again, add --seed ${seed}`, ...changes];
      return { status: "failed", reasons, warnings, diagnostics: shuffled.diagnostics, seed };
    }
    return { status: "passed", reasons, warnings, diagnostics };
  });
}

export async function warningsOf<Folder extends CaseFolder>(
  runner: CaseRunner<Folder>,
  testCase: Case,
  folder: Folder,
  outcome: Outcome,
  hooks: LaunchHooks,
): Promise<string[]> {
  const unwritten = await unwrittenOutputs(runner, testCase, folder, outcome, hooks);
  const unstated = testCase.findings || outcome.error ? [] : findingsOf(outcome, runner.conditions.checks);
  return [
    ...unwritten.map((name) => `${name}: the kernel never wrote this buffer`),
    ...unstated.map((kind) => {
      const heading = `a finding of kind ${kind}; to make it fail the case, add "findings": []`;
      return [heading, ...describeFindings(outcome, kind)].join("\n");
    }),
  ];
}

/**
 * An unchanged buffer with data of its own is usually an input that must stay intact, unless nothing changed at all.
 * One that starts as zeros may have had zeros written to it, so the emulator tries again with other contents.
 */
async function unwrittenOutputs<Folder extends CaseFolder>(
  runner: CaseRunner<Folder>,
  testCase: Case,
  folder: Folder,
  { unchanged, buffers: expected }: Outcome,
  hooks: LaunchHooks,
): Promise<readonly string[]> {
  if (unchanged.length === 0 || !testCase.launches) return [];
  const buffers = new Map<string, CaseData>(testCase.buffers);
  const suspects = unchanged.filter((name) => {
    const data = buffers.get(name);
    if (data?.count === undefined || data.random) return unchanged.length === expected.size;
    buffers.set(name, { type: data.type, count: data.count, random: { seed: 1, min: 1, max: 100 } });
    return runner.conditions.backend === "emulator";
  });
  if (suspects.every((name) => buffers.get(name) === testCase.buffers?.get(name))) return suspects;
  const overrides = { maxSteps: PROBE_MAX_STEPS };
  const probe = await runner.run({ ...testCase, buffers }, folder, { ...hooks, overrides });
  return suspects.filter((name) => probe.unchanged.includes(name));
}
