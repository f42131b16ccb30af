import type { BackendName, CheckKind } from "@ptxkit/backend";
import { formatDiagnostic } from "@ptxkit/parser";
import { quote, within } from "../data/data-error.ts";
import { elementCount } from "../data/elements.ts";
import { compareElements, describeMismatch } from "./compare.ts";
import { type CaseFolder, listedContents } from "./contents.ts";
import type { Case } from "./format.ts";
import { fatalFinding, findingKindOf, findingsOf, type Outcome } from "./outcome.ts";
import { suggest } from "./shape.ts";

/** What a case is run on. The cuda backend has no checks. */
export interface Conditions {
  readonly backend: BackendName;
  readonly checks: readonly CheckKind[];
}

export function reasonToSkip(testCase: Case, { backend, checks }: Conditions): string | undefined {
  if (backend === "cuda") return testCase.emulatorOnly ? "for the emulator only" : undefined;
  return checks.length === 0 && testCase.findings?.length ? "expects findings, and checks are off" : undefined;
}

/** Every way in which the outcome departs from what the case states. None means that it passed. */
export function judge(testCase: Case, outcome: Outcome, folder: CaseFolder, { checks }: Conditions): string[] {
  const problems = [...findingProblems(testCase, outcome, checks), ...errorProblems(testCase, outcome, checks)];
  if (outcome.error) return problems;
  return [
    ...problems,
    ...bufferProblems(testCase, outcome, folder),
    ...stdoutProblems(testCase.stdout, outcome.stdout),
    ...profileProblems(testCase, outcome),
  ];
}

function* errorProblems(testCase: Case, outcome: Outcome, checks: readonly CheckKind[]): Iterable<string> {
  const { error } = outcome;
  if (!error) {
    if (testCase.error) yield `expected ${testCase.error}, but there was no error`;
  } else if (!testCase.error) {
    const kind = fatalFinding(outcome);
    const isStatedDefect = checks.length > 0 && kind !== undefined && testCase.findings?.includes(kind);
    if (!isStatedDefect) yield `${error.code}: ${error.message}`;
  } else if (error.code !== testCase.error) {
    yield `expected ${testCase.error}, got ${error.code}: ${error.message}`;
  } else if (testCase.errorLine !== undefined && error.line !== testCase.errorLine) {
    yield `expected the first error on line ${testCase.errorLine}, got line ${error.line ?? "none"}: ${error.message}`;
  }
}

function* findingProblems({ findings }: Case, outcome: Outcome, checks: readonly CheckKind[]): Iterable<string> {
  if (!findings) return;
  const found = findingsOf(outcome, checks);
  for (const kind of checks) {
    if (findings.includes(kind) && !found.includes(kind)) yield `expected a finding of kind ${kind}, but got none`;
    if (found.includes(kind) && !findings.includes(kind)) {
      yield [`unexpected finding of kind ${kind}`, ...describeFindings(outcome, kind)].join("\n");
    }
  }
}

export function describeFindings({ diagnostics }: Outcome, kind: CheckKind): string[] {
  const findings = diagnostics.filter((diagnostic) => findingKindOf(diagnostic) === kind);
  return findings.map((diagnostic) => formatDiagnostic(diagnostic));
}

function* bufferProblems(testCase: Case, outcome: Outcome, folder: CaseFolder): Iterable<string> {
  for (const [name, actual] of outcome.buffers) {
    const { type } = actual;
    const expectation = testCase.expect?.get(name) ?? {};
    const bytes = within(`expect.${name}`, () => listedContents(type, expectation, folder));
    if (!bytes) {
      yield `${name}: nothing is expected of it yet; give its contents, or run "ptxkit record"`;
    } else if (bytes.length !== actual.bytes.length) {
      yield `${name}: has ${elementCount(actual)} elements, but ${elementCount({ type, bytes })} are expected`;
    } else {
      const mismatch = compareElements(type, actual.bytes, bytes, expectation);
      if (mismatch) yield `${name}: ${describeMismatch(mismatch)}`;
    }
  }
}

function* stdoutProblems(expected: string | undefined, actual: string): Iterable<string> {
  if (expected !== undefined && expected !== actual) yield `stdout: ${describeTextDifference(actual, expected)}`;
}

export function describeTextDifference(left: string, right: string, sides = ["got", "expected"]): string {
  const [leftLines, rightLines] = [left, right].map((text) => text.split(/(?<=\n)/));
  let index = 0;
  while (index < leftLines.length && leftLines[index] === rightLines[index]) index++;
  const show = (line?: string) => (line ? JSON.stringify(line.slice(0, 200)) : "nothing");
  return `line ${index + 1} differs: ${sides[0]} ${show(leftLines[index])}, ${sides[1]} ${show(rightLines[index])}`;
}

function* profileProblems({ profile }: Case, { counters }: Outcome): Iterable<string> {
  if (!profile || !counters) return;
  for (const [name, { min = -Infinity, max = Infinity }] of profile) {
    const count = counters.get(name);
    if (count === undefined)
      yield `profile: no counter is named ${quote(name)}; ${suggest(name, [...counters.keys()])}`;
    else if (count > max) yield `profile: ${name} is ${count}, above the limit of ${max}`;
    else if (count < min) yield `profile: ${name} is ${count}, below the least of ${min}`;
  }
}
