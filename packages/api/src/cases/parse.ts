import { DataError, within } from "../data/data-error.ts";
import { decodeText, positionFinder } from "../data/text.ts";
import { checkConsistency } from "./consistency.ts";
import { type Case, caseFileShape } from "./format.ts";
import { formatPath, type JsonPath, type Outline, outlineAt, outlineJson } from "./json-outline.ts";
import { read } from "./shape.ts";

const MAX_MISTAKES_SHOWN = 50;

export interface CaseFile {
  readonly file: string;
  readonly text: string;
  readonly outline: Outline;
  readonly cases: readonly Case[];
  /** The line on which each case starts. */
  readonly lines: readonly number[];
}

/** Throws a DataError that lists every mistake, each with its line and its path. */
export function parseCaseFile(file: string, bytes: Uint8Array): CaseFile {
  const { text, outline } = readJson(file, bytes);
  const findPosition = positionFinder(text);
  const positionOf = (path: JsonPath) => findPosition(outlineAt(outline, path).keyStart);

  const mistakes: string[] = [];
  function complain(path: JsonPath, message: string): void {
    const { line, column } = positionOf(path);
    const place = path.length > 0 ? `${formatPath(path)}: ` : "";
    if (mistakes.push(`${file}:${line}:${column}: ${place}${message}`) === MAX_MISTAKES_SHOWN) {
      throw new DataError([...mistakes, `${file}: stopped after ${MAX_MISTAKES_SHOWN} mistakes`].join("\n"));
    }
  }

  const parsed = read(caseFileShape, JSON.parse(text), [], complain);
  if (mistakes.length === 0) checkConsistency(parsed.cases, complain);
  if (mistakes.length > 0) throw new DataError(mistakes.join("\n"));
  const lines = parsed.cases.map((_, index) => positionOf(["cases", index]).line);
  return { file, text, outline, cases: parsed.cases, lines };
}

function readJson(file: string, bytes: Uint8Array): { text: string; outline: Outline } {
  return within(file, () => {
    const text = decodeText(bytes);
    return { text, outline: outlineJson(text) };
  });
}
