import type { CaseArgument, CaseData } from "@ptxkit/api/cases/format.ts";
import { DataError } from "@ptxkit/api/data/data-error.ts";
import { type DataArray, elementSize, parseNumber, toElement } from "@ptxkit/api/data/elements.ts";
import { readUserFile } from "@ptxkit/api/data/files.ts";
import { needsType, readDataFile } from "@ptxkit/api/data/formats.ts";
import { readJsonArray } from "@ptxkit/api/data/json.ts";
import { checkSize, MAX_BUFFER_BYTES } from "@ptxkit/api/data/limits.ts";
import { ELEMENT_TYPE_NAMES, type ElementType, isElementType } from "@ptxkit/api/values/element-types.ts";

export const ARGUMENT_HELP = `Arguments, one --arg for each of the kernel's parameters:
  2.5                        a number, which takes the parameter's type
  f32:2.5                    a number of a stated type
  in:[TYPE:]DATA             an array that the kernel reads
  inout:[TYPE:]DATA[:FILE]   an array that it changes
  out:TYPE:COUNT[:FILE]      an array that it fills; COUNT may be a shape, such as 16x16
  zeros:TYPE:COUNT[:FILE]    the same, but cleared first
  hex:0100000002000000       a struct by value, as bytes
  null                       a null pointer

  TYPE is one of ${ELEMENT_TYPE_NAMES.join(" ")}.
  DATA is a list such as [1,2,3], or a file: .npy, .csv, .json, or else raw binary.
  An output is written to FILE, in the format of its extension, or else printed.`;

export interface BufferSpec {
  /** Its `file` is only a key: the contents are in `array`. */
  readonly data: CaseData;
  readonly array?: DataArray;
  readonly shape?: readonly number[];
  readonly isOutput: boolean;
  readonly outputFile?: string;
}

export type ArgumentSpec = { readonly value: CaseArgument } | { readonly buffer: BufferSpec };

/** Reads any file that the spec names. Throws a DataError. */
export function parseArgumentSpec(spec: string): ArgumentSpec {
  const [kind, ...rest] = splitFields(spec);
  if (kind === "in" || kind === "inout") return { buffer: inputBuffer(kind, rest, spec) };
  if (kind === "out" || kind === "zeros") return { buffer: outputBuffer(kind, rest) };
  if (rest.length === 0) return { value: bareValue(kind) };
  if (rest.length === 1 && kind === "hex") {
    if (!/^[\da-f]+$/i.test(rest[0]) || rest[0].length % 2 === 1) throw new DataError("expected pairs of hex digits");
    return { value: { hex: rest[0] } };
  }
  if (rest.length > 1 || !isElementType(kind)) throw new DataError(`expected one of these forms\n\n${ARGUMENT_HELP}`);
  if (rest[0].startsWith("[")) throw new DataError(`an array needs a direction, as in in:${spec}`);
  return { value: typedValue(kind, toElement(kind, rest[0])) };
}

/** Splits at colons, but not at the one after a Windows drive letter. */
function splitFields(spec: string): string[] {
  return spec.split(/(?<!:[A-Za-z]):|:(?![\\/])/);
}

function bareValue(text: string): CaseArgument {
  if (text === "null") return null;
  const value = parseNumber(text);
  if (value === undefined) throw new DataError(`this is not a number; for a file or a list, write in:[TYPE:]${text}`);
  if (typeof value === "number") return value;
  const type = value < 0n ? "s64" : "u64";
  return typedValue(type, toElement(type, value));
}

function typedValue(type: ElementType, value: number | bigint): CaseArgument {
  const fitsJson = typeof value === "number" && Number.isFinite(value);
  return { [type]: fitsJson ? value : String(value).replace("Infinity", "inf").toLowerCase() };
}

function inputBuffer(kind: "in" | "inout", fields: readonly string[], spec: string): BufferSpec {
  const type = isElementType(fields[0]) ? fields[0] : undefined;
  const [source, outputFile, ...extra] = fields.slice(type ? 1 : 0);
  if (!type && fields.length > 1 && /^([usifb]|bf|u?int|float|double)\d*$/.test(source)) toType(source);
  if (!source || outputFile === "" || extra.length > 0 || (kind === "in" && outputFile !== undefined)) {
    throw new DataError(`expected ${kind}:[TYPE:]DATA${kind === "inout" ? "[:FILE]" : ""}`);
  }
  const isList = source.startsWith("[");
  if (!type && (isList || needsType(source))) {
    throw new DataError(`the element type is missing; write it as in ${kind}:f32:${fields.join(":")}`);
  }
  const array = type && isList ? readJsonArray(source, type) : readDataFile(source, readUserFile(source), type);
  return { data: { type: array.type, file: spec }, array, shape: array.shape, isOutput: kind === "inout", outputFile };
}

function outputBuffer(kind: "out" | "zeros", fields: readonly string[]): BufferSpec {
  const [typeName, size = "", outputFile] = fields;
  if (fields.length > 3 || outputFile === "" || !/^\d+(x\d+){0,31}$/.test(size)) {
    throw new DataError(`expected ${kind}:TYPE:COUNT[:FILE], such as ${kind}:f32:1024 or ${kind}:f32:32x32:result.npy`);
  }
  const type = toType(typeName);
  const shape = size.split("x").map(Number);
  const count = shape.reduce((product, length) => product * length);
  if (count === 0) throw new DataError("an output needs at least one element");
  checkSize("the array", count * elementSize(type), MAX_BUFFER_BYTES);
  return { data: { type, count, uninitialized: kind === "out" || undefined }, shape, isOutput: true, outputFile };
}

function toType(name: string): ElementType {
  if (isElementType(name)) return name;
  throw new DataError(`${name} is not a type; the types are ${ELEMENT_TYPE_NAMES.join(", ")}`);
}
