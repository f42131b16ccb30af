// The driver takes a binary without its length and trusts its header, so one that is cut short would crash the process.

import { CudaModuleLoadException } from "@ptxkit/backend";

const ELF_FIRST_BYTE = 0x7f;
const ELF_HEADER_BYTES = 64;
const FATBIN_HEADER_BYTES = 16;

/** A cubin is a 64-bit ELF file, which ends with its section headers and program headers. */
function cubinLength(header: DataView): number {
  if (header.byteLength < ELF_HEADER_BYTES) return ELF_HEADER_BYTES;
  const tableEnd = (offsetAt: number, entrySizeAt: number, countAt: number) =>
    Number(header.getBigUint64(offsetAt, true)) + header.getUint16(entrySizeAt, true) * header.getUint16(countAt, true);
  return Math.max(tableEnd(32, 54, 56), tableEnd(40, 58, 60));
}

function fatbinLength(header: DataView): number {
  if (header.byteLength < FATBIN_HEADER_BYTES) return FATBIN_HEADER_BYTES;
  return header.getUint16(6, true) + Number(header.getBigUint64(8, true));
}

export function checkComplete(binary: Uint8Array, file: string): void {
  const header = new DataView(binary.buffer, binary.byteOffset, binary.byteLength);
  const [kind, length] =
    binary[0] === ELF_FIRST_BYTE ? ["cubin", cubinLength(header)] : ["fatbin", fatbinLength(header)];
  if (length <= binary.length) return;
  const errorLog = `${file} is a ${kind} that is cut short: it has ${binary.length} of at least ${length} bytes`;
  throw new CudaModuleLoadException("CUDA_ERROR_INVALID_IMAGE", errorLog, { errorLog });
}
