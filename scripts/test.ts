// Runs each uvu file in a process of its own, one per core and slowest first. Arguments select files by their path.

import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { argumentsFor, bundleTests } from "./bundle-tests.ts";
import { filesUnder, ROOT } from "./workspace.ts";

const TIMES_FILE = join(ROOT, "generated/test-seconds.json");
/** Until a run has timed them, these are taken to be the slow ones. */
const SLOW = /^tests\/(compiled|conformance|package|playground)\/|\/(cases|conformance|forms)\.test/;
const TIMEOUT_MS = 15 * 60_000;

interface FileResult {
  readonly passed: number;
  readonly failed: number;
  readonly skipped: number;
  readonly output: string;
}

function runFile(file: string): Promise<FileResult> {
  const options = { cwd: ROOT, maxBuffer: 256 << 20, timeout: TIMEOUT_MS };
  return new Promise((resolve) => {
    execFile(process.execPath, argumentsFor(file), options, (error, stdout, stderr) => {
      const output = stripVTControlCharacters(`${stdout}\n${stderr}`).trim() + (error?.killed ? "\ntimed out" : "");
      const count = (label: string) => Number(new RegExp(`^ +${label}: +(\\d+)$`, "m").exec(output)?.[1] ?? Number.NaN);
      const passed = count("Passed") || 0;
      // A file that crashes, or ends before uvu's summary, is one failure at least.
      const isBroken = error !== null || Number.isNaN(count("Total"));
      const failed = Math.max(count("Total") - passed || 0, Number(isBroken));
      resolve({ passed, failed, skipped: count("Skipped") || 0, output });
    });
  });
}

function report(file: string, { passed, failed, skipped, output }: FileResult, seconds: number): void {
  const counts = `${passed}/${passed + failed}${skipped > 0 ? `, ${skipped} skipped` : ""}`;
  console.log(`${failed > 0 ? "FAIL" : "ok  "} ${file} (${counts}; ${seconds.toFixed(1)} s)`);
  const lines = output.replace(/(• ){3,}/g, "").split("\n");
  const saysWhySkipped = (line: string) => /\bskip/i.test(line) && !/^ +Skipped:/.test(line);
  for (const line of failed > 0 ? lines : lines.filter(saysWhySkipped)) console.log(`     ${line}`);
}

const wanted = process.argv.slice(2);
const times: Record<string, number> = existsSync(TIMES_FILE) ? JSON.parse(readFileSync(TIMES_FILE, "utf8")) : {};
const expectedSeconds = (file: string) => times[file] ?? (SLOW.test(file) ? 60 : 5);
const queue = filesUnder("tests")
  .filter((file) => file.endsWith(".test.ts") && (wanted.length === 0 || wanted.some((part) => file.includes(part))))
  .sort((left, right) => expectedSeconds(right) - expectedSeconds(left));
const totals = { passed: 0, failed: 0 };

async function drainQueue(): Promise<void> {
  for (let file = queue.shift(); file !== undefined; file = queue.shift()) {
    const start = performance.now();
    const result = await runFile(file);
    times[file] = (performance.now() - start) / 1000;
    totals.passed += result.passed;
    totals.failed += result.failed;
    report(file, result, times[file]);
  }
}

await bundleTests(queue);
await Promise.all(Array.from({ length: availableParallelism() }, drainQueue));
mkdirSync(dirname(TIMES_FILE), { recursive: true });
writeFileSync(TIMES_FILE, JSON.stringify(times));
console.log(`${totals.passed} passed, ${totals.failed} failed`);
process.exitCode = totals.failed > 0 || totals.passed === 0 ? 1 : 0;
