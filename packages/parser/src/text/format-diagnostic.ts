import type { Diagnostic, SourcePosition } from "../diagnostic.ts";

const EXCERPT_WIDTH = 100;

/** `file:line:column: severity: message`, then the line of `text` with a caret under the column. */
export function formatDiagnostic(diagnostic: Diagnostic, text?: string): string {
  const { file, line, column, severity, message, source } = diagnostic;
  const place = line > 0 ? `${file}:${line}:${column}` : file;
  const rows = [`${place}: ${severity}: ${message}`];
  const content = text === undefined || line < 1 ? undefined : lineOf(text, line);
  if (content !== undefined) rows.push(...excerpt(content, line, Math.max(column, 1)));
  if (source) rows.push(`  from ${formatSource(source)}`);
  return rows.join("\n");
}

export function formatSource({ file, line, inlinedAt }: SourcePosition): string {
  return inlinedAt ? `${file}:${line}, inlined at ${formatSource(inlinedAt)}` : `${file}:${line}`;
}

function lineOf(text: string, line: number): string | undefined {
  let start = 0;
  for (let current = 1; current < line; current++) {
    start = text.indexOf("\n", start) + 1;
    if (start === 0) return undefined;
  }
  const end = text.indexOf("\n", start);
  return text.slice(start, end < 0 ? text.length : end);
}

function excerpt(content: string, line: number, column: number): string[] {
  const from = Math.max(0, Math.min(column - 1 - EXCERPT_WIDTH / 2, content.length - EXCERPT_WIDTH));
  const to = from + EXCERPT_WIDTH;
  const before = (from > 0 ? "..." : "") + printable(content.slice(from, column - 1));
  const after = printable(content.slice(column - 1, to)) + (to < content.length ? "..." : "");
  const gutter = " ".repeat(String(line).length);
  return [`  ${line} | ${before}${after}`.trimEnd(), `  ${gutter} | ${" ".repeat(before.length)}^`];
}

/** Control characters in the PTX must not drive the terminal. */
function printable(text: string): string {
  return text.replaceAll("\t", "  ").replace(/\p{Cc}/gu, " ");
}
