import { dirname, isAbsolute, join } from "node:path";
import { compileCudaFile } from "../compile/compile-cuda.ts";
import { isCudaSource } from "../compile/options.ts";
import type { DataArray, ElementType } from "../data/elements.ts";
import { readUserFile } from "../data/files.ts";
import { readDataFile } from "../data/formats.ts";
import { MAX_TEXT_FILE_BYTES } from "../data/limits.ts";
import type { CaseFolder } from "./contents.ts";
import type { Case } from "./format.ts";

/** Small inputs are shared by many cases. Large ones are not worth keeping. */
const MAX_CACHED_BYTES = 1 << 16;

/** The files beside a case file. Node only. */
export class DiskFolder implements CaseFolder {
  readonly caseFile: string;
  readonly #data = new Map<string, DataArray>();
  readonly #compiled = new Map<string, string>();

  constructor(caseFile: string) {
    this.caseFile = caseFile;
  }

  resolve(path: string): string {
    return isAbsolute(path) ? path : join(dirname(this.caseFile), path);
  }

  readData(path: string, type: ElementType): DataArray {
    const key = `${type} ${path}`;
    const file = this.resolve(path);
    const array = this.#data.get(key) ?? readDataFile(file, readUserFile(file), type);
    if (array.bytes.length <= MAX_CACHED_BYTES) this.#data.set(key, array);
    return array;
  }

  readPtx({ name, ptx, source = "", compile }: Case): { file: string; image: string | Uint8Array } {
    if (ptx === undefined) return { file: `${name}.ptx`, image: source };
    const file = this.resolve(ptx);
    if (!isCudaSource(file)) return { file, image: readUserFile(file, MAX_TEXT_FILE_BYTES) };

    const options = {
      ...compile,
      defines: Object.fromEntries(compile?.defines ?? []),
      includeDirs: compile?.includeDirs?.map((folder) => this.resolve(folder)),
    };
    const key = JSON.stringify([file, options]);
    const image = this.#compiled.get(key) ?? compileCudaFile(file, options).ptx;
    this.#compiled.set(key, image);
    return { file: `${file}.ptx`, image };
  }
}
