import { DataError } from "./data-error.ts";

const MIB = 2 ** 20;

/** A case file, or a JSON or CSV data file. */
export const MAX_TEXT_FILE_BYTES: number = 256 * MIB;
/** One buffer, and so one raw or `.npy` file. Node reads no larger file in one piece. */
export const MAX_BUFFER_BYTES: number = 2048 * MIB - 1;
export const MAX_JSON_DEPTH = 64;

export function checkSize(what: string, byteLength: number, limit: number): void {
  if (byteLength <= limit) return;
  throw new DataError(`${what} has ${byteLength} bytes, over the limit of ${Math.ceil(limit / MIB)} MiB`);
}
