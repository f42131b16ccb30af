// NumPy's .npy format: a magic string, a version, a header that is a Python dict, and then the elements.

import { DataError, quote } from "./data-error.ts";
import { type DataArray, ELEMENT_TYPE_NAMES, type ElementType, elementCount, elementSize } from "./elements.ts";

const MAGIC = Uint8Array.from("\x93NUMPY", (character) => character.charCodeAt(0));
const HEADER_ALIGNMENT = 64;
const MAX_HEADER_BYTES = 0xffff;

export function isNpy(bytes: Uint8Array): boolean {
  return MAGIC.every((byte, index) => bytes[index] === byte);
}

/** Gives little-endian elements in C order, however they were stored. */
export function readNpy(file: Uint8Array): DataArray {
  const { header, body } = splitHeader(file);
  const descr = /["']descr["']\s*:\s*["']([<>|=]?)([^"']*)["']/.exec(header);
  const order = /["']fortran_order["']\s*:\s*(True|False)/.exec(header);
  const sizes = /["']shape["']\s*:\s*\(([\d\s,L]*)\)/.exec(header);
  if (!descr && /["']descr["']\s*:\s*\[/.test(header)) {
    throw new DataError("a structured array cannot be read; save array.view('u1') to pass its bytes");
  }
  if (!descr || !order || !sizes) throw new DataError(`the .npy header is damaged: ${quote(header)}`);

  const type = typeOfCode(descr[2]);
  const size = elementSize(type);
  const shape = (sizes[1].match(/\d+/g) ?? []).map(Number);
  const byteLength = shape.reduce((product, length) => product * length, size);
  if (byteLength !== body.length) {
    throw new DataError(`shape (${shape.join(", ")}) of ${type} needs ${byteLength} bytes, but ${body.length} follow`);
  }
  let bytes = body;
  if (descr[1] === ">") bytes = swapBytes(bytes, size);
  if (order[1] === "True") bytes = toRowMajor(bytes, size, shape);
  return { type, bytes, shape };
}

export function writeNpy(array: DataArray): Uint8Array {
  const shape = array.shape ?? [elementCount(array)];
  const descr = `${elementSize(array.type) === 1 ? "|" : "<"}${codeOfType(array.type)}`;
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const dict = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${tuple}), }`;
  const headerStart = MAGIC.length + 4;
  const bodyStart = Math.ceil((headerStart + dict.length + 1) / HEADER_ALIGNMENT) * HEADER_ALIGNMENT;
  const header = `${dict.padEnd(bodyStart - headerStart - 1)}\n`;

  const file = new Uint8Array(bodyStart + array.bytes.length);
  file.set([...MAGIC, 1, 0, header.length & 0xff, header.length >> 8]);
  file.set(new TextEncoder().encode(header), headerStart);
  file.set(array.bytes, bodyStart);
  return file;
}

function splitHeader(file: Uint8Array): { header: string; body: Uint8Array } {
  if (!isNpy(file)) throw new DataError("this is not a .npy file: write it with numpy.save, in binary mode");
  if (file.length < 12) throw new DataError("the .npy header is cut short");
  const version = file[MAGIC.length];
  if (version < 1 || version > 3) throw new DataError(`.npy version ${version} is unknown; versions 1 to 3 are read`);
  const view = new DataView(file.buffer, file.byteOffset + MAGIC.length + 2);
  const [start, length] = version === 1 ? [10, view.getUint16(0, true)] : [12, view.getUint32(0, true)];
  if (length > MAX_HEADER_BYTES) throw new DataError(`a .npy header of ${length} bytes is too long`);
  if (start + length > file.length) throw new DataError("the .npy header is cut short");
  const header = new TextDecoder().decode(file.subarray(start, start + length));
  return { header, body: file.subarray(start + length) };
}

function codeOfType(type: ElementType): string {
  // NumPy has no bf16; ml_dtypes saves it as two opaque bytes.
  if (type === "bf16") return "V2";
  return `${type[0] === "s" ? "i" : type[0]}${elementSize(type)}`;
}

function typeOfCode(code: string): ElementType {
  const type = code === "b1" ? "u8" : ELEMENT_TYPE_NAMES.find((candidate) => codeOfType(candidate) === code);
  if (type) return type;
  throw new DataError(`the dtype ${quote(code)} cannot be read; use an integer type, float16, float32 or float64`);
}

function swapBytes(bytes: Uint8Array, size: number): Uint8Array {
  return bytes.map((_, index) => bytes[index ^ (size - 1)]);
}

function toRowMajor(columnMajor: Uint8Array, size: number, shape: readonly number[]): Uint8Array {
  const lengths = shape.filter((length) => length > 1);
  const bytes = new Uint8Array(columnMajor.length);
  for (let from = 0; from < bytes.length; from += size) {
    let rest = from / size;
    let to = 0;
    for (const length of lengths) {
      to = to * length + (rest % length);
      rest = Math.floor(rest / length);
    }
    for (let byte = 0; byte < size; byte++) bytes[to * size + byte] = columnMajor[from + byte];
  }
  return bytes;
}
