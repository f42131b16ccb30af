import { DataError } from "./data-error.ts";
import { checkSize, MAX_TEXT_FILE_BYTES } from "./limits.ts";

const CHUNK_BYTES = 0x6000;

export function decodeBase64(text: string): Uint8Array {
  let binary: string;
  try {
    binary = atob(text);
  } catch {
    throw new DataError("the base64 text is cut short or wrongly padded");
  }
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

export function encodeBase64(bytes: Uint8Array): string {
  checkSize("as base64 in a case file, the buffer", Math.ceil(bytes.length / 3) * 4, MAX_TEXT_FILE_BYTES);
  let text = "";
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    text += btoa(String.fromCharCode(...bytes.subarray(start, start + CHUNK_BYTES)));
  }
  return text;
}
