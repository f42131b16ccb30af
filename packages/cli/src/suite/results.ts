import { setImmediate } from "node:timers/promises";
import type { LaunchHooks } from "@ptxkit/api/cases/execute.ts";
import type { Verdict } from "@ptxkit/api/cases/replay.ts";
import { ExitStatus } from "../failure.ts";
import { interruptionSignal } from "../interruption.ts";
import { clearProgress, showProgress } from "../output.ts";
import type { SelectedCase } from "./selection.ts";

export interface CaseResult extends Verdict {
  readonly file: string;
  readonly line: number;
  readonly name: string;
  readonly timeMs: number;
}

export interface SuiteResult {
  /** False also when no case was selected, or the run was interrupted. */
  readonly ok: boolean;
  readonly passed: number;
  readonly failed: number;
  readonly skipped: number;
  /** How many cases Ctrl-C left out. */
  readonly notRun: number;
  readonly cases: readonly CaseResult[];
}

/** Takes the cases in turn, with progress on a terminal. After Ctrl-C it returns the results so far. */
export async function runSuite(
  selected: readonly SelectedCase[],
  runCase: (selected: SelectedCase, hooks: LaunchHooks) => Promise<Verdict>,
  onResult: (result: CaseResult) => void,
): Promise<SuiteResult> {
  const signal = interruptionSignal();
  const cases: CaseResult[] = [];
  for (const one of selected) {
    const { file, line, testCase } = one;
    const label = `[${cases.length + 1}/${selected.length}] ${testCase.name}`;
    const onProgress = (done: number, blocks: number) => showProgress(`${label}: ${done} of ${blocks} blocks`);
    showProgress(label);
    // Lets a pending Ctrl-C through.
    await setImmediate();
    if (signal.aborted) break;
    const start = performance.now();
    try {
      const verdict = await runCase(one, { signal, onProgress });
      cases.push({ file, line, name: testCase.name, ...verdict, timeMs: Math.round(performance.now() - start) });
    } catch (error) {
      if (signal.aborted) break;
      throw error;
    }
    onResult(cases[cases.length - 1]);
  }
  clearProgress();

  const count = (status: Verdict["status"]) => cases.filter((result) => result.status === status).length;
  const failed = count("failed");
  const notRun = selected.length - cases.length;
  return { ok: failed + notRun === 0, passed: count("passed"), failed, skipped: count("skipped"), notRun, cases };
}

export function exitStatusOfSuite({ ok, notRun }: SuiteResult): number {
  if (notRun > 0) return ExitStatus.interrupted;
  return ok ? ExitStatus.fine : ExitStatus.failed;
}
