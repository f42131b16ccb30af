import { test } from "uvu";
import * as assert from "uvu/assert";
import { asciiPtx, checkPtx, decodePtx, formatDiagnostic } from "../../packages/parser/src/index.ts";
import { kernel } from "./helpers.ts";

const CLEAN = "// café\n.version 7.0\n.target sm_70\n";
const utf16 = (text) => Buffer.from(text, "utf16le");

for (const [name, input] of Object.entries({
  "UTF-8": Buffer.from(CLEAN),
  "a BOM": Buffer.from(`\uFEFF${CLEAN}`),
  "a BOM in a string": `\uFEFF${CLEAN}`,
  CRLF: CLEAN.replaceAll("\n", "\r\n"),
  "doubled CRLF": CLEAN.replaceAll("\n", "\r\r\n"),
  CR: CLEAN.replaceAll("\n", "\r"),
  "UTF-16 from a Windows shell": utf16(`\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`),
  "big-endian UTF-16": utf16(`\uFEFF${CLEAN}`).swap16(),
  "UTF-16 with no BOM": utf16(CLEAN),
  "Windows-1252": Buffer.from(CLEAN, "latin1"),
  "a trailing NUL": Buffer.from(`${CLEAN}\0`),
  "a newline after the NUL": `${CLEAN}\0\n`,
})) {
  test(`${name} reads like a clean file`, () => assert.is(decodePtx(input), CLEAN));
}

test("what is not PTX is named", () => {
  assert.throws(() => decodePtx(Buffer.from("\x7fELF\x02\x01")), /cubin/);
  assert.throws(() => decodePtx(Uint8Array.of(0x50, 0xed, 0x55, 0xba, 1, 0)), /fatbin/);
  assert.throws(() => decodePtx("__global__ void k() {}"), /nvcc -ptx/);
  assert.throws(() => decodePtx(new Uint8Array()), /empty/);
  assert.throws(() => decodePtx(" \n"), /empty/);
  assert.throws(() => decodePtx("abc\0def"), /binary/);
  assert.throws(() => decodePtx(undefined), /string or a Uint8Array/);
});

test("PTX that quotes CUDA in a comment is still PTX", () => {
  assert.ok(decodePtx(`// __global__ void k()\n${CLEAN}`));
});

test("asciiPtx keeps every offset", () => assert.is(asciiPtx("// é\u00a0😀\nret;"), "// ? ??\nret;"));

function firstReport(text) {
  return formatDiagnostic(checkPtx(text, { file: "a.ptx" }).diagnostics[0], text);
}

test("a diagnostic shows its line with a caret", () => {
  const expected = "a.ptx:4:13: error: expected ',' or ';' after 'r0', but found 'r1'\n  4 |   add.s32 r0 r1;\n";
  assert.is(firstReport(kernel("\tadd.s32 r0 r1;")), `${expected}    | ${" ".repeat(13)}^`);
});

test("a very long line is clipped around the caret", () => {
  const [, line, caret] = firstReport(kernel(`${"ret; ".repeat(999)}mov.u32 r0, oops; ${"ret; ".repeat(999)}`)).split(
    "\n",
  );
  assert.ok(line.length < 120);
  assert.is(line.indexOf("oops"), caret.indexOf("^"));
});

test("control characters do not reach the terminal", () => {
  assert.not.ok(firstReport(kernel('mov.u32 r0, "\x1b[2J";')).includes("\x1b"));
});

test.run();
