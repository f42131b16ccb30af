import { printable } from "../output.ts";
import type { CaseResult, SuiteResult } from "./results.ts";

const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** One test suite for each case file. */
export function junitReport({ cases }: SuiteResult): string {
  const byFile = new Map<string, CaseResult[]>();
  for (const result of cases) {
    if (!byFile.has(result.file)) byFile.set(result.file, []);
    byFile.get(result.file)?.push(result);
  }
  const lines = ['<?xml version="1.0" encoding="UTF-8"?>', `<testsuites name="ptxkit" ${totals(cases)}>`];
  for (const [file, results] of byFile) {
    lines.push(`  <testsuite name="${escapeXml(file)}" ${totals(results)}>`);
    for (const result of results) lines.push(testCaseElement(result));
    lines.push("  </testsuite>");
  }
  return `${lines.join("\n")}\n</testsuites>\n`;
}

function totals(results: readonly CaseResult[]): string {
  const count = (status: CaseResult["status"]) => results.filter((result) => result.status === status).length;
  const time = seconds(results.reduce((sum, { timeMs }) => sum + timeMs, 0));
  return `tests="${results.length}" failures="${count("failed")}" errors="0" skipped="${count("skipped")}" ${time}`;
}

function testCaseElement({ name, file, line, timeMs, status, reasons, warnings }: CaseResult): string {
  const path = escapeXml(file);
  const start = `    <testcase name="${escapeXml(name)}" classname="${path}" file="${path}" line="${line}"`;
  const message = `message="${escapeXml(reasons[0]?.split("\n")[0] ?? "")}"`;
  const children = [];
  if (status === "failed") children.push(`<failure ${message}>${escapeXml(reasons.join("\n"))}</failure>`);
  if (status === "skipped") children.push(`<skipped ${message}/>`);
  if (warnings.length > 0) children.push(`<system-err>${escapeXml(warnings.join("\n"))}</system-err>`);
  if (children.length === 0) return `${start} ${seconds(timeMs)}/>`;
  return [`${start} ${seconds(timeMs)}>`, ...children.map((child) => `      ${child}`), "    </testcase>"].join("\n");
}

function seconds(milliseconds: number): string {
  return `time="${(milliseconds / 1000).toFixed(3)}"`;
}

/** XML cannot hold control characters or the two non-characters at all, even as entities. */
function escapeXml(text: string): string {
  return printable(text).replace(/[&<>"\ufffe\uffff]/g, (character) => ENTITIES[character] ?? "\ufffd");
}
