import { compareElements, describeMismatch } from "./compare.ts";
import type { CaseFolder } from "./contents.ts";
import type { LaunchHooks } from "./execute.ts";
import type { Case } from "./format.ts";
import { describeTextDifference } from "./judge.ts";
import type { CaseError, Outcome } from "./outcome.ts";
import { attemptCase, plainVerdict, type Verdict } from "./replay.ts";
import type { CaseRunner } from "./runner.ts";

export interface Side<Folder extends CaseFolder> {
  readonly name: string;
  readonly runner: CaseRunner<Folder>;
  /** Replaces the case's own. */
  readonly arch?: string;
}

type Pair<T> = readonly [T, T];

/** Runs a case on both sides and compares all of its buffers. What the case expects plays no part. */
export function diffCase<Folder extends CaseFolder>(
  sides: Pair<Side<Folder>>,
  testCase: Case,
  folder: Folder,
  useBounds: boolean,
  hooks: LaunchHooks,
): Promise<Verdict> {
  const [left, right] = sides;
  const { buffers = new Map(), launches = [] } = testCase;
  // Addresses and fresh memory differ between devices by nature.
  const compared = [...buffers].filter(
    ([name, data]) => testCase.expect?.has(name) || !(data.pointers || data.uninitialized),
  );
  const expect = new Map(compared.map(([name]) => [name, testCase.expect?.get(name) ?? {}]));

  async function runBoth(count: number): Promise<Pair<Outcome>> {
    const run = ({ runner, arch = testCase.arch }: Side<Folder>) =>
      runner.run({ ...testCase, arch, expect, launches: launches.slice(0, count) }, folder, hooks);
    return [await run(left), await run(right)];
  }

  const differencesOf = (outcomes: Pair<Outcome>) => [
    ...differences([left.name, right.name], outcomes, expect, useBounds),
  ];
  const strictest = right.runner.conditions.backend === "cuda" ? right : left;
  return attemptCase(strictest.runner, testCase, async () => {
    const outcomes = await runBoth(launches.length);
    const reasons = differencesOf(outcomes);
    if (reasons.length === 0) {
      const { error } = outcomes[0];
      if (!error || error.code === testCase.error) return plainVerdict("passed");
      return plainVerdict("failed", [`nothing to compare, as both sides end with ${error.code}: ${error.message}`]);
    }
    if (launches.length < 2) return plainVerdict("failed", reasons);
    let first = 1;
    while (first < launches.length && differencesOf(await runBoth(first)).length === 0) first++;
    const { entry = "the kernel" } = launches[first - 1];
    return plainVerdict("failed", [`they first part in launch ${first} of ${launches.length} (${entry})`, ...reasons]);
  });
}

function* differences(
  names: Pair<string>,
  [left, right]: Pair<Outcome>,
  expect: NonNullable<Case["expect"]>,
  useBounds: boolean,
): Iterable<string> {
  if (left.error?.code !== right.error?.code) {
    const describe = (error?: CaseError) => (error ? `${error.code}: ${error.message}` : "no error");
    yield `${names[0]}: ${describe(left.error)}`;
    yield `${names[1]}: ${describe(right.error)}`;
  }
  if (left.error || right.error) return;
  for (const [name, { type, bytes }] of left.buffers) {
    const bounded = expect.get(name) ?? {};
    const tolerance = useBounds ? bounded : { skip: bounded.skip, sorted: bounded.sorted };
    const mismatch = compareElements(type, bytes, right.buffers.get(name)?.bytes ?? bytes, tolerance);
    if (mismatch) yield `${name}: ${describeMismatch(mismatch, names)}`;
  }
  if (left.stdout !== right.stdout) yield `stdout: ${describeTextDifference(left.stdout, right.stdout, [...names])}`;
}
