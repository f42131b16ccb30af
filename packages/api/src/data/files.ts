// Reading and writing users' files. Node only.

import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { DataError, within } from "./data-error.ts";
import { checkSize, MAX_BUFFER_BYTES } from "./limits.ts";

const REASONS = new Map([
  ["ENOENT", "no such file or folder"],
  ["ENOTDIR", "no such folder"],
  ["EISDIR", "this is a folder, not a file"],
  ["EACCES", "permission denied"],
  ["ENOSPC", "the disk is full"],
]);
const STREAM_CHUNK_BYTES = 1 << 16;

/** Runs `access`, and turns the system's refusal into a DataError that names the file. */
export function accessing<T>(path: string, access: () => T): T {
  return within(path, () => {
    try {
      return access();
    } catch (error) {
      const { code, syscall, message } = error as NodeJS.ErrnoException;
      if (code === undefined || syscall === undefined) throw error;
      throw new DataError(REASONS.get(code) ?? message, { cause: error });
    }
  });
}

/** `-` is standard input. Too large a file is refused before it is read. */
export function readUserFile(path: string, limit: number = MAX_BUFFER_BYTES): Uint8Array {
  return accessing(path, () => {
    const descriptor = path === "-" ? 0 : fs.openSync(path, "r");
    try {
      const stats = fs.fstatSync(descriptor);
      checkSize("the file", stats.size, limit);
      const buffer = stats.isFile() ? fs.readFileSync(descriptor) : readStream(descriptor, limit);
      // A plain array, as a Buffer's `slice` and `map` do not behave like one's.
      return new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.length);
    } finally {
      if (descriptor !== 0) fs.closeSync(descriptor);
    }
  });
}

/** A pipe or a device states no size, and may never end. */
function readStream(descriptor: number, limit: number): Buffer {
  const chunk = Buffer.allocUnsafe(STREAM_CHUNK_BYTES);
  const chunks: Buffer[] = [];
  for (let total = 0; ; ) {
    const length = fs.readSync(descriptor, chunk);
    if (length === 0) return Buffer.concat(chunks);
    total += length;
    checkSize("the input", total, limit);
    chunks.push(Buffer.from(chunk.subarray(0, length)));
  }
}

/** Refuses now what `writeUserFile` would refuse later, so that no long run is wasted. */
export function checkWritable(path: string): void {
  accessing(path, () => {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) throw new DataError("this is a folder, not a file");
    if (!stats) fs.mkdirSync(dirname(path), { recursive: true });
    fs.accessSync(stats ? path : dirname(path), fs.constants.W_OK);
  });
}

/** Whenever the process dies, the file holds either all of its old contents or all of the new. */
export function writeUserFile(path: string, contents: string | Uint8Array): void {
  checkWritable(path);
  accessing(path, () => {
    const old = fs.statSync(path, { throwIfNoEntry: false });
    if (old && !old.isFile()) return fs.writeFileSync(path, contents);
    // Renaming onto a link would replace the link, not the file that it names.
    const target = old ? fs.realpathSync(path) : path;
    const temporary = join(dirname(target), `.${basename(target).slice(0, 100)}.${process.pid}.tmp`);
    try {
      fs.writeFileSync(temporary, contents, { flush: true });
      if (old) fs.chmodSync(temporary, old.mode);
      fs.renameSync(temporary, target);
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  });
}
