import { indent } from "../output.ts";
import type { CaseResult, SuiteResult } from "./results.ts";

const LABELS = { passed: "PASS", failed: "FAIL", skipped: "SKIP" } as const;

/** Undefined for a case that there is nothing to say of. */
export function describeCase(
  result: CaseResult,
  verbose = false,
  failedLabel: string = LABELS.failed,
): string | undefined {
  const { status, name, file, line, reasons, warnings } = result;
  if (status !== "failed" && warnings.length === 0 && !verbose) return undefined;
  const label = status === "failed" ? failedLabel : warnings.length > 0 ? "WARN" : LABELS[status];
  const details = [...reasons, ...warnings.map((warning) => `warning: ${warning}`)];
  const place = line > 0 ? `${file}:${line}` : file;
  return [`${label} ${name} (${place})`, ...details.map((detail) => indent(detail))].join("\n");
}

/** Ends with a line such as "3 passed, 1 failed". */
export function describeSuite(suite: SuiteResult, [good, bad] = ["passed", "failed"]): string {
  const skips = new Map<string, number>();
  for (const { status, reasons } of suite.cases) {
    if (status === "skipped") skips.set(reasons[0], (skips.get(reasons[0]) ?? 0) + 1);
  }
  const lines = [...skips].map(([reason, count]) => `${count} skipped: ${reason}`);
  if (suite.notRun > 0) lines.push(`interrupted: ${suite.notRun} not run`);
  const skipped = suite.skipped > 0 ? `, ${suite.skipped} skipped` : "";
  return [...lines, `${suite.passed} ${good}, ${suite.failed} ${bad}${skipped}`].join("\n");
}
