import { decodeBase64 } from "../data/base64.ts";
import { type DataArray, type ElementType, elementSize, encodeElements } from "../data/elements.ts";
import { rawElements } from "../data/formats.ts";
import { randomElements } from "../data/random.ts";
import type { Case, CaseData, Expectation } from "./format.ts";

/** Where the files that a case names come from. Failures are DataErrors. */
export interface CaseFolder {
  /** The caller must not change the bytes. */
  readData(path: string, type: ElementType): DataArray;
  /** The case's PTX, compiled if need be, and the name that diagnostics give it. */
  readPtx(testCase: Case): { readonly file: string; readonly image: string | Uint8Array };
}

/** Undefined when none of `values`, `file` and `base64` is there. */
export function listedContents(
  type: ElementType,
  { values, file, base64 }: CaseData | Expectation,
  folder: CaseFolder,
): Uint8Array | undefined {
  if (values) return encodeElements(type, values);
  if (file !== undefined) return folder.readData(file, type).bytes;
  if (base64 !== undefined) return rawElements(decodeBase64(base64), type).bytes;
  return undefined;
}

export function contentsOf(data: CaseData, folder: CaseFolder): Uint8Array {
  const { type, count, fill, random } = data;
  if (count === undefined) return listedContents(type, data, folder) ?? new Uint8Array();
  if (random) return randomElements(type, count, random);
  const bytes = new Uint8Array(count * elementSize(type));
  if (fill === undefined || count === 0) return bytes;
  bytes.set(encodeElements(type, [fill]));
  for (let filled = elementSize(type); filled < bytes.length; filled *= 2) bytes.copyWithin(filled, 0, filled);
  return bytes;
}
