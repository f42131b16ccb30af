import { relative, sep } from "node:path";
import type { CaseResult } from "./results.ts";

/** GitHub Actions' workflow commands for a case: each becomes an annotation on the case's line. */
export function githubAnnotations({ status, name, file, line, reasons, warnings }: CaseResult): string[] {
  // GitHub resolves paths from the repository's root, wherever the step runs.
  const path = relative(process.env.GITHUB_WORKSPACE ?? ".", file).replaceAll(sep, "/");
  const place = `file=${escapeProperty(path)},line=${line},title=${escapeProperty(name)}`;
  const errors = status === "failed" ? [`::error ${place}::${escapeData(reasons.join("\n"))}`] : [];
  return [...errors, ...warnings.map((warning) => `::warning ${place}::${escapeData(warning)}`)];
}

function escapeData(text: string): string {
  return text.replace(/[%\r\n]/g, encodeURIComponent);
}

function escapeProperty(text: string): string {
  return text.replace(/[%\r\n:,]/g, encodeURIComponent);
}
