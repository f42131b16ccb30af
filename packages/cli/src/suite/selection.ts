import { readdirSync, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { DiskFolder } from "@ptxkit/api/cases/disk-folder.ts";
import type { Case } from "@ptxkit/api/cases/format.ts";
import { type CaseFile, parseCaseFile } from "@ptxkit/api/cases/parse.ts";
import { DataError } from "@ptxkit/api/data/data-error.ts";
import { accessing, readUserFile } from "@ptxkit/api/data/files.ts";
import { MAX_TEXT_FILE_BYTES } from "@ptxkit/api/data/limits.ts";
import { InvalidArgumentError, Option } from "commander";
import { UsageError } from "../failure.ts";

export interface SelectedCase {
  readonly file: string;
  readonly line: number;
  /** Its place in the file. */
  readonly index: number;
  readonly testCase: Case;
  readonly folder: DiskFolder;
}

export type NameFilter = (name: string) => boolean;

export function filterOption(): Option {
  const help = "only cases whose name holds this text, or matches this /regex/ (repeatable)";
  return new Option("-f, --filter <name>", help).argParser((text, earlier?: NameFilter): NameFilter => {
    const matches = parseFilter(text);
    return (name) => matches(name) || (earlier?.(name) ?? false);
  });
}

function parseFilter(text: string): NameFilter {
  if (!/^\/.+\/$/.test(text)) return (name) => name.includes(text);
  try {
    const pattern = new RegExp(text.slice(1, -1));
    return (name) => pattern.test(name);
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
}

export function readCaseFile(path: string): CaseFile {
  if (/\.(ptx|cu)$/i.test(path)) throw new UsageError(`${path} is not a case file; "ptxkit run --save" makes one`);
  return parseCaseFile(path, readUserFile(path, MAX_TEXT_FILE_BYTES));
}

/** Reads files, and the case files at any depth in folders. The mistakes of all of them come in one error. */
export function readCaseFiles(paths: readonly string[]): CaseFile[] {
  const files = new Map(paths.flatMap(findCaseFiles).map((path) => [resolve(path), path]));
  const mistakes: string[] = [];
  const caseFiles = [...files.values()].flatMap((path) => {
    try {
      return [readCaseFile(path)];
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      mistakes.push(error.message);
      return [];
    }
  });
  if (mistakes.length > 0) throw new DataError(mistakes.join("\n"));
  return caseFiles;
}

export function selectCases(caseFiles: readonly CaseFile[], filter?: NameFilter): SelectedCase[] {
  return caseFiles.flatMap(({ file, cases, lines }) => {
    const folder = new DiskFolder(file);
    const all = cases.map((testCase, index) => ({ file, line: lines[index], index, testCase, folder }));
    return all.filter(({ testCase }) => filter?.(testCase.name) ?? true);
  });
}

function findCaseFiles(path: string): string[] {
  if (path === "-" || !accessing(path, () => statSync(path)).isDirectory()) return [path];
  const entries = accessing(path, () => readdirSync(path, { withFileTypes: true }));
  entries.sort((left, right) => (left.name < right.name ? -1 : 1));
  return entries.flatMap((entry) => {
    const child = join(path, entry.name);
    if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
    if (entry.isDirectory()) return findCaseFiles(child);
    return /\.json$/i.test(entry.name) && looksLikeCaseFile(child) ? [child] : [];
  });
}

/** Tells case files, even broken ones and in any encoding, from the other JSON in a project. */
function looksLikeCaseFile(path: string): boolean {
  const text = Buffer.from(readUserFile(path, MAX_TEXT_FILE_BYTES)).toString("latin1");
  return /"(cases|launches)"\s*:\s*\[/.test(text.replaceAll("\0", ""));
}

/** How a case file in `folder` names `target`, on any system. */
export function pathFrom(folder: string, target: string): string {
  return relative(folder, target).replaceAll(sep, "/");
}
