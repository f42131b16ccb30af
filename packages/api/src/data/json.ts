import { DataError } from "./data-error.ts";
import { type DataArray, type ElementType, elementValues, encodeElements } from "./elements.ts";
import { checkSeparators, MAX_JSON_DEPTH } from "./limits.ts";

/** Outside strings: Python's words for what JSON lacks, and integers that a double would round. */
const BEYOND_JSON = /"[^"]*"|(?<![\w.+-])(NaN|-?Infinity|nan|-?inf|-?\d{16,})(?![\w.])/g;

/** Reads a list of numbers, or a rectangular nest of lists. */
export function readJsonArray(text: string, type: ElementType): DataArray {
  checkSeparators(text, /[,[]/g);
  let level: unknown[];
  try {
    level = [JSON.parse(text.replace(BEYOND_JSON, (match, bare) => (bare ? `"${bare}"` : match)))];
  } catch (error) {
    throw new DataError(`not valid JSON: ${(error as Error).message.replace(/\s+/g, " ")}`);
  }
  if (!Array.isArray(level[0])) throw new DataError("expected a JSON list of numbers, such as [1, 2, 3]");

  const shape: number[] = [];
  while (Array.isArray(level[0])) {
    const { length } = level[0];
    if (shape.push(length) > MAX_JSON_DEPTH) throw new DataError(`nested more than ${MAX_JSON_DEPTH} deep`);
    const ragged = level.findIndex((row) => !Array.isArray(row) || row.length !== length);
    if (ragged >= 0) throw new DataError(`row ${ragged} is not a list of ${length}, as row 0 is`);
    level = level.flat();
  }
  return { type, bytes: encodeElements(type, level), shape };
}

export function writeJsonArray(array: DataArray): string {
  let level = elementValues(array).map(jsonNumber);
  for (const length of (array.shape ?? []).slice(1).reverse()) {
    const items = level;
    level = Array.from({ length: length && items.length / length }, (_, row) => {
      return `[${items.slice(row * length, (row + 1) * length).join(", ")}]`;
    });
  }
  return `[${level.join(", ")}]\n`;
}

function jsonNumber(value: number | string): string {
  return Object.is(value, -0) ? "-0.0" : JSON.stringify(value);
}
