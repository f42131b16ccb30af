const MEMORY_IMPORT = [3, ..."env", 6, ..."memory", 2].map((part) =>
  typeof part === "string" ? part.charCodeAt(0) : part,
);
const IS_SHARED = 2;

/** Marks a binary's imported memory as shared, which is all that sets such a build apart. */
export function withSharedMemory(binary: Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer> {
  const start = binary.findIndex((_, at) => MEMORY_IMPORT.every((byte, offset) => binary[at + offset] === byte));
  binary[start + MEMORY_IMPORT.length] |= IS_SHARED;
  return binary;
}
