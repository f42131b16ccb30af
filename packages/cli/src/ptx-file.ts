import { isCudaSource } from "@ptxkit/api/compile/options.ts";
import { DataError } from "@ptxkit/api/data/data-error.ts";
import { readUserFile } from "@ptxkit/api/data/files.ts";
import { MAX_TEXT_FILE_BYTES } from "@ptxkit/api/data/limits.ts";
import { type CompileFlags, compileOptions } from "./options.ts";
import { printNote } from "./output.ts";

export interface KernelFile {
  /** What diagnostics call the PTX. */
  readonly file: string;
  readonly image: Uint8Array;
}

/** Reads PTX, from standard input for `-`, or compiles a .cu file. */
export async function readKernelFile(path: string, flags: CompileFlags): Promise<KernelFile> {
  if (/\.json$/i.test(path)) throw new DataError(`${path}: this is not PTX; "ptxkit test" takes case files`);
  if (!isCudaSource(path)) {
    return { file: path === "-" ? "<stdin>" : path, image: readUserFile(path, MAX_TEXT_FILE_BYTES) };
  }
  const { compileCudaFile } = await import("@ptxkit/api/compile/compile-cuda.ts");
  const { ptx, log } = compileCudaFile(path, compileOptions(flags));
  if (log) printNote(log);
  return { file: `${path}.ptx`, image: new TextEncoder().encode(ptx) };
}
