import { DataError } from "./data-error.ts";

const MIB = 2 ** 20;

/** A case file, or a JSON or CSV data file. */
export const MAX_TEXT_FILE_BYTES: number = 256 * MIB;
/** One buffer, and so one raw or `.npy` file. Node reads no larger file in one piece. */
export const MAX_BUFFER_BYTES: number = 2048 * MIB - 1;
export const MAX_JSON_DEPTH = 64;
/** Values in one text file. Each takes a hundred times its text in memory while it is read or written. */
export const MAX_TEXT_VALUES: number = 2 ** 22;

export function checkValueCount(count: number): void {
  if (count <= MAX_TEXT_VALUES) return;
  throw new DataError(`text holds at most ${MAX_TEXT_VALUES} values; for more, use a .npy or a raw file`);
}

/** Refuses too many values before any is read, by what separates them. */
export function checkSeparators(text: string, separator: RegExp): void {
  let count = 0;
  if (text.length > MAX_TEXT_VALUES) for (const _ of text.matchAll(separator)) checkValueCount(++count);
}

export function checkSize(what: string, byteLength: number, limit: number): void {
  if (byteLength <= limit) return;
  throw new DataError(`${what} has ${byteLength} bytes, over the limit of ${Math.ceil(limit / MIB)} MiB`);
}
