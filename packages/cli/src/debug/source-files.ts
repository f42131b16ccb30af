import { statSync } from "node:fs";
import { DataError } from "@ptxkit/api/data/data-error.ts";
import { readUserFile } from "@ptxkit/api/data/files.ts";
import { MAX_TEXT_FILE_BYTES } from "@ptxkit/api/data/limits.ts";
import { decodeText } from "@ptxkit/api/data/text.ts";

/** The files that `.file` names hold source code; no other file is shown because some PTX points at it. */
const SOURCE_FILE = /\.(cu|cuh|c|cc|cpp|cxx|h|hpp|inl|py|jl|rs|cl)$/i;

const files = new Map<string, readonly string[]>();

export function splitLines(text: string): string[] {
  return text.split(/\r\n?|\n/);
}

function readLines(path: string): string[] {
  try {
    const isSource = SOURCE_FILE.test(path) && statSync(path).isFile();
    return isSource ? splitLines(decodeText(readUserFile(path, MAX_TEXT_FILE_BYTES))) : [];
  } catch (error) {
    if (error instanceof DataError || (error instanceof Error && "code" in error)) return [];
    throw error;
  }
}

/** A line of the source, where the file is at hand. */
export function sourceText({ file, line }: { readonly file: string; readonly line: number }): string {
  const lines = files.get(file) ?? readLines(file);
  files.set(file, lines);
  return lines[line - 1]?.trim() ?? "";
}

export function sourceName({ file, line }: { readonly file: string; readonly line: number }): string {
  return `${file.replace(/^.*[\\/]/, "")}:${line}`;
}
