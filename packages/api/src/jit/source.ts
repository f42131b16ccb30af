import { describeValue, invalidValue } from "@ptxkit/backend";
import { decodePtx, PtxInputError } from "@ptxkit/parser";
import { type HostData, toBytes } from "../device-buffer.ts";

/** PTX as text, as a file's bytes, or from the builder. On `cuda`, the bytes may also be a cubin or a fatbin. */
export type PtxSource = string | HostData | { renderPtx(): string };

/** The first word of an ELF file, and of a fatbin. */
const BINARY_MAGICS = [0x464c457f, 0xba55ed50];

const FILE_NAME = /^(?!.*\.version\s).{1,4096}\.(ptx|cu|cubin|fatbin)$/i;

function isBinary(bytes: Uint8Array): boolean {
  return bytes.length >= 4 && BINARY_MAGICS.includes(new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true));
}

/** Decoded text, or the bytes of a binary where the backend takes one. */
export function readSource(source: PtxSource, takesBinary: boolean): string | Uint8Array {
  if (typeof source === "string") {
    if (!FILE_NAME.test(source)) return decodePtx(source);
    throw new PtxInputError(`${describeValue(source)} looks like a file's name; pass its contents, from readFileSync`);
  }
  if (ArrayBuffer.isView(source) || source instanceof ArrayBuffer) {
    const bytes = toBytes(source, "loadModule");
    return takesBinary && isBinary(bytes) ? bytes : decodePtx(bytes);
  }
  if (typeof source?.renderPtx === "function") return decodePtx(source.renderPtx());
  throw invalidValue(`PTX must be text, bytes or a PtxModule; got ${describeValue(source)}`);
}
