// What is typed at the prompt, and in the flags of `trace`.

import type { BreakpointRequest, Focus, LineRange } from "@ptxkit/api/debug/types.ts";
import { UsageError } from "../failure.ts";

export function parseCount(text: string, fallback?: number): number {
  if (text === "" && fallback !== undefined) return fallback;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new UsageError(text === "" ? "a number is missing" : `"${text}" is not a whole number`);
}

/** "5" counts through all of a grid or block; "5,2" are coordinates. */
export function parseIndex(text: string): number | number[] {
  const parts = text.replace(/^\((.*)\)$/, "$1").split(",");
  const numbers = parts.map((part) => parseCount(part.trim()));
  return numbers.length === 1 ? numbers[0] : numbers;
}

/** Such as "block 1,2 thread 5". gdb's "if", "==" and "&&" may come between. */
export function parseFocus(text: string): Focus {
  const words =
    text
      .replace(/\b(if|and)\b|==?|&&/g, " ")
      .replace(/\s*,\s*/g, ",")
      .match(/\S+/g) ?? [];
  const focus: { -readonly [Key in keyof Focus]: Focus[Key] } = {};
  for (let at = 0; at < words.length; at += 2) {
    const [key, value = ""] = [words[at], words[at + 1]];
    if (key === "block" || key === "thread") focus[key] = parseIndex(value);
    else if (key === "warp") focus.warp = parseCount(value);
    else
      throw new UsageError(`a condition names a block, a warp or a thread, as in "if block 1 thread 5"; not "${key}"`);
  }
  return focus;
}

/** Splits "PLACE if block 1" into the place and the condition. */
export function splitCondition(text: string): [string, Focus] {
  const start = text.search(/(?<=^|\s)(if|block|warp|thread)\s/);
  return start < 0 ? [text, {}] : [text.slice(0, start).trim(), parseFocus(text.slice(start))];
}

/** A PTX line, FILE:LINE or :LINE of the source, or a label. */
export function parseLocation(text: string): BreakpointRequest {
  if (/^\d+$/.test(text)) return { line: parseCount(text) };
  const [, file, line] = /^(.*):(\d+)$/.exec(text) ?? [];
  if (line === undefined) return { label: text.replace(/:$/, "") };
  if (file.endsWith(".ptx")) return { line: parseCount(line) };
  return { sourceLine: parseCount(line), ...(file && { sourceFile: file }) };
}

/** Such as "12,20-25". */
export function parseLines(text: string): LineRange[] {
  return text.split(",").map((part) => {
    const [first, last = first, ...more] = part.split("-").map((number) => parseCount(number.trim()));
    if (more.length > 0 || last < first) throw new UsageError(`"${part}" is no range of lines, such as 20-25`);
    return [first, last];
  });
}
