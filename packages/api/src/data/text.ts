import { DataError } from "./data-error.ts";
import { checkSize, MAX_TEXT_FILE_BYTES } from "./limits.ts";

/** Decodes a text file however it was saved: UTF-8 or UTF-16, with or without a byte order mark, or Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  checkSize("the file", bytes.length, MAX_TEXT_FILE_BYTES);
  const text = withoutEndMarks(decode(bytes));
  if (text.includes("\0")) throw new DataError("this is binary data or UTF-32, not text; save it as UTF-8");
  return text;
}

function decode(bytes: Uint8Array): string {
  const [first, second] = bytes;
  // Without a mark, UTF-16 shows in its first character: every format read here starts with an ASCII one.
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) {
    return new TextDecoder("utf-16le").decode(bytes);
  }
  if ((first === 0xfe && second === 0xff) || (first === 0 && second > 0)) {
    return new TextDecoder("utf-16be").decode(bytes);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

/** Drops a C string's terminator and DOS's end-of-file mark. */
function withoutEndMarks(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\0" || text[end - 1] === "\x1a") end--;
  return text.slice(0, end);
}

/** Turns offsets in `text` into lines and columns, both from 1. */
export function positionFinder(text: string): (offset: number) => { line: number; column: number } {
  const lineStarts = [0];
  for (const lineBreak of text.matchAll(/\r\n?|\n/g)) lineStarts.push(lineBreak.index + lineBreak[0].length);
  return (offset) => {
    let low = 0;
    let high = lineStarts.length;
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if (lineStarts[middle] <= offset) low = middle;
      else high = middle;
    }
    return { line: low + 1, column: offset - lineStarts[low] + 1 };
  };
}
