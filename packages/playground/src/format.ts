import type { Dim3 } from "@ptxkit/api";
import { lanesOf, WARP_SIZE } from "@ptxkit/backend";
import type { SourcePosition } from "@ptxkit/parser";

export const LANES: readonly number[] = Array.from({ length: WARP_SIZE }, (_, lane) => lane);

export function hasLane(mask: number, lane: number): boolean {
  return ((mask >>> lane) & 1) === 1;
}

export function formatCount(count: number): string {
  return count.toLocaleString("en-US");
}

export function countOf(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

export function countLanes(mask: number): string {
  return countOf(lanesOf(mask).length, "lane");
}

/** Such as "0–3, 8, 10". */
export function listLanes(mask: number): string {
  const runs: number[][] = [];
  for (const lane of lanesOf(mask)) {
    const run = runs.at(-1);
    if (run?.at(-1) === lane - 1) run.push(lane);
    else runs.push([lane]);
  }
  return runs.map((run) => (run.length > 2 ? `${run[0]}–${run.at(-1)}` : run.join(", "))).join(", ") || "none";
}

export function formatIndex({ x, y, z }: Dim3): string {
  if (z > 0) return `(${x}, ${y}, ${z})`;
  return y > 0 ? `(${x}, ${y})` : String(x);
}

export function formatSource({ file, line }: SourcePosition): string {
  return `${file.split(/[\\/]/).at(-1)}:${line}`;
}

export function percent(part: number, whole: number): string {
  return whole === 0 ? "–" : `${Math.round((100 * part) / whole)}%`;
}

export function classes(flags: Readonly<Record<string, unknown>>): string {
  return Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");
}
