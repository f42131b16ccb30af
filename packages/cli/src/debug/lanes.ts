// Masks and the values of lanes, as text.

import type { Access, RegisterValues } from "@ptxkit/api/debug/types.ts";
import { formatMemory } from "@ptxkit/api/debug/values.ts";
import { lanesOf, WARP_SIZE } from "@ptxkit/backend";

export const MASK_LEGEND = "Lane 0 is on the left: # runs, o is there but its guard is off, . is not there.";

const LINE_WIDTH = 100;
const WIDEST_VALUE_BYTES = 32;
const ALL_LANES = lanesOf(-1);

export function hasLane(mask: number, lane: number): boolean {
  return ((mask >>> lane) & 1) === 1;
}

export function drawMask(mask: number, active = mask): string {
  const marks = ALL_LANES.map((lane) => (hasLane(active, lane) ? "#" : hasLane(mask, lane) ? "o" : "."));
  return marks.join("").replace(/.{8}(?!$)/g, "$& ");
}

/** Such as "lanes 0-15, 20". */
export function describeLanes(mask: number): string {
  const lanes = lanesOf(mask);
  const ranges = lanesOf(mask & ~(mask << 1)).map((first) => {
    let last = first;
    while (last + 1 < WARP_SIZE && hasLane(mask, last + 1)) last++;
    return last === first ? `${first}` : `${first}-${last}`;
  });
  return `${lanes.length === 1 ? "lane" : "lanes"} ${ranges.join(", ")}`;
}

/** Whether the values are whole numbers, or offsets into one variable, that go up or down by equal steps. */
function isSequence(values: readonly string[]): boolean {
  const parts = values.map((value) => /^(.*\+|)(-?\d+)$/.exec(value));
  if (values.length < 5 || parts.some((part) => !part || part[1] !== parts[0]?.[1])) return false;
  const numbers = parts.map((part) => BigInt(part?.[2] ?? 0));
  return numbers.every((number, index) => number === numbers[0] + BigInt(index) * (numbers[1] - numbers[0]));
}

/** The values of some lanes on one line, as briefly as loses nothing. */
export function summarize(values: readonly string[], mask: number): string {
  const shown = lanesOf(mask).map((lane) => values[lane]);
  if (shown.every((value) => value === shown[0])) return shown[0] ?? "";
  if (isSequence(shown)) return `${shown[0]}, ${shown[1]}, … ${shown.at(-1)}`;
  const runs: { value: string; count: number }[] = [];
  for (const value of shown) {
    const last = runs.at(-1);
    if (last?.value === value) last.count++;
    else runs.push({ value, count: 1 });
  }
  return runs
    .map(({ value, count }) => (count > 2 ? `${value} ×${count}` : Array(count).fill(value).join(", ")))
    .join(", ");
}

/** Aligned rows, each after the index of its first cell. */
export function tabulate(cells: readonly string[], firstIndex = 0): string[] {
  const width = cells.reduce((most, cell) => Math.max(most, cell.length), 0);
  const indexWidth = String(firstIndex + cells.length - 1).length;
  const fitting = Math.max(1, Math.floor((LINE_WIDTH - indexWidth - 4) / (width + 2)));
  const columns = Math.min(16, 2 ** Math.floor(Math.log2(fitting)));
  return Array.from({ length: Math.ceil(cells.length / columns) }, (_, row) => {
    const shown = cells.slice(row * columns, (row + 1) * columns).map((cell) => cell.padStart(width + 2));
    return `  [${String(firstIndex + row * columns).padStart(indexWidth)}]${shown.join("")}`;
  });
}

/** Pointers by what they point at, and a dash for what nothing has set. */
export function registerTexts({ values, hex, pointers, unset }: RegisterValues, asHex: boolean): string[] {
  if (asHex) return [...hex];
  return values.map((value, lane) => (hasLane(unset, lane) ? "-" : pointers?.[lane] || value));
}

/** What each lane's bytes hold. */
export function accessTexts({ size, type }: Access, bytes: Uint8Array, asHex = false): string[] {
  return ALL_LANES.map((lane) => {
    if (size > WIDEST_VALUE_BYTES) return `{${size} bytes}`;
    const elements = formatMemory(bytes.subarray(lane * size, (lane + 1) * size), type, asHex);
    return elements.length === 1 ? elements[0] : `{${elements.join(" ")}}`;
  });
}
