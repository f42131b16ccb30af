// Everything that commands print. Results go to standard output; errors, warnings and progress to standard error.

const PROGRESS_DELAY_MS = 500;
const PROGRESS_INTERVAL_MS = 100;
const CLEAR_LINE = "\r\x1b[K";

let nextProgressAt = performance.now() + PROGRESS_DELAY_MS;
let isProgressShown = false;

/** Names and messages come from users' files, and must not drive the terminal. */
export function printable(text: string): string {
  return text.replace(/\r\n|[^\P{Cc}\n\t]/gu, (control) => {
    return control === "\r\n" ? "\n" : `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`;
  });
}

export function indent(text: string, margin = "  "): string {
  return text.replace(/^(?=.)/gm, margin);
}

export function print(text: string): void {
  printVerbatim(`${printable(text)}\n`);
}

export function printVerbatim(text: string): void {
  clearProgress();
  process.stdout.write(text);
}

export function printNote(text: string): void {
  clearProgress();
  process.stderr.write(`${printable(text)}\n`);
}

export function printError(message: string): void {
  printNote(`error: ${message}`);
}

export function printWarning(message: string): void {
  printNote(`warning: ${message}`);
}

export function printJson(value: unknown): void {
  printVerbatim(`${toJson(value)}\n`);
}

/** Like JSON.stringify, but it keeps the sign of -0 and writes a bigint as a string. */
export function toJson(value: unknown): string {
  if (Object.is(value, -0)) return "-0.0";
  if (typeof value === "bigint") return `"${value}"`;
  if (Array.isArray(value)) return `[${value.map(toJson).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  const members = (value instanceof Map ? [...value] : Object.entries(value)).filter(([, item]) => item !== undefined);
  return `{${members.map(([key, item]) => `${JSON.stringify(key)}: ${toJson(item)}`).join(", ")}}`;
}

/** One line that rewrites itself: only on a terminal, and only once a run has proved long. */
export function showProgress(text: string): void {
  if (performance.now() < nextProgressAt || !process.stderr.isTTY) return;
  nextProgressAt = performance.now() + PROGRESS_INTERVAL_MS;
  const line = printable(text).replace(/\s/g, " ");
  process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
  isProgressShown = true;
}

export function clearProgress(): void {
  if (isProgressShown) process.stderr.write(CLEAR_LINE);
  isProgressShown = false;
}
