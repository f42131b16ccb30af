import { PTX_LIMITS } from "../limits.ts";

/** The input is not PTX text at all. */
export class PtxInputError extends Error {
  override readonly name = "PtxInputError";
}

const EXTRACT = "`cuobjdump -ptx FILE` prints the PTX inside it, if it has any";
const SIGNATURES: readonly (readonly [string, string])[] = [
  ["\x7fELF", `a cubin or another ELF binary, not PTX text; ${EXTRACT}`],
  ["\x50\xed\x55\xba", `a fatbin, not PTX text; ${EXTRACT}`],
  ["\xb1\x43\x62\x46", `a fatbin, not PTX text; ${EXTRACT}`],
  ["!<arch>", `a static library, not PTX text; ${EXTRACT}`],
  ["BC\xc0\xde", "LLVM bitcode, not PTX text; `llc -march=nvptx64` compiles it to PTX"],
  ["\x1f\x8b", "a gzip archive, not PTX text; unpack it first"],
  ["PK\x03\x04", "a zip archive, not PTX text; unpack it first"],
];

const OTHER_LANGUAGES: readonly (readonly [RegExp, string])[] = [
  [
    /\b__(global|device)__\b|^[ \t]*#[ \t]*include\b/m,
    "CUDA C++ source (a .cu file), not PTX; `nvcc -ptx FILE.cu` compiles it to PTX",
  ],
  [/^target triple = /m, "LLVM IR, not PTX; `llc -march=nvptx64` compiles it to PTX"],
  [/^version https:\/\/git-lfs/, "a Git LFS pointer, not PTX; `git lfs pull` fetches the file"],
];

/** Turns a file as people save it (a BOM, UTF-16, CRLF, a trailing NUL) into clean text with the same lines. */
export function decodePtx(input: string | Uint8Array): string {
  const isText = typeof input === "string";
  if (!isText && !ArrayBuffer.isView(input)) {
    throw new PtxInputError(`PTX must be a string or a Uint8Array, not ${input === null ? "null" : typeof input}`);
  }
  if (input.length > PTX_LIMITS.textLength) {
    throw new PtxInputError(`the PTX is longer than the limit of ${PTX_LIMITS.textLength / 2 ** 20} MiB`);
  }
  const head = isText ? input.slice(0, 8) : String.fromCharCode(...input.subarray(0, 8));
  const binary = SIGNATURES.find(([signature]) => head.startsWith(signature));
  if (binary) throw new PtxInputError(`this is ${binary[1]}`);

  const decoded = isText ? input : decodeBytes(input);
  const text = withoutTerminators(decoded.replace(/^\uFEFF+/, "").replace(/\r+\n?/g, normalizeLineEnd));
  if (text.includes("\0")) {
    const hint = isText ? "; if it is UTF-16, pass the file's bytes rather than a string" : "";
    throw new PtxInputError(`this is binary data, not PTX text: it holds NUL bytes${hint}`);
  }
  if (text.trim() === "") throw new PtxInputError("the PTX is empty");
  if (!/^[ \t]*\.version\s/m.test(text)) {
    const language = OTHER_LANGUAGES.find(([pattern]) => pattern.test(text));
    if (language) throw new PtxInputError(`this is ${language[1]}`);
  }
  return text;
}

/** NVIDIA's assembler refuses a non-ASCII byte even in a comment. Every offset stays where it is. */
export function asciiPtx(text: string): string {
  return text.replace(/[^\t\n\r -~]/g, (character) => (/\s/.test(character) ? " " : "?"));
}

/** CRLF, even doubled by a second conversion, is one line end; each lone CR is one too. */
function normalizeLineEnd(run: string): string {
  return run.endsWith("\n") ? "\n" : "\n".repeat(run.length);
}

function decodeBytes(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: encoding === "utf-8" }).decode(bytes);
  } catch {
    // Older Windows editors save accents in one byte each.
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

function encodingOf(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return "utf-16be";
  return "utf-8";
}

/** Drops a C string's NUL and DOS's Ctrl-Z, also where an editor has put a newline after them. */
function withoutTerminators(text: string): string {
  let end = text.length;
  for (let index = end - 1; index >= 0 && "\0\x1a\n\t ".includes(text[index]); index--) {
    if (text[index] === "\0" || text[index] === "\x1a") end = index;
  }
  return text.slice(0, end);
}
