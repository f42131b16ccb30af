import fc from "fast-check";
import koffi from "koffi";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { formatPrintf } from "../../packages/emulator/src/system/printf.ts";
import { failure, kernel, run } from "./support.ts";

function format(text: string, bits: bigint): string {
  return formatPrintf(text, { pointerBytes: 8, next: () => bits, stringAt: () => "" }).text;
}

function loadSnprintf() {
  try {
    return koffi.load("libc.so.6").func("int snprintf(void *out, size_t size, const char *format, ...)");
  } catch {
    console.log("skipped the comparison with glibc's printf: there is no libc.so.6");
    return undefined;
  }
}

const snprintf = loadSnprintf();
const withGlibc = snprintf ? test : test.skip;

function glibc(text: string, type: string, value: number | bigint): string {
  const out = Buffer.alloc(2048);
  return out.toString("latin1", 0, snprintf?.(out, out.length, text, type, value));
}

function conversion(letters: string[]) {
  const flags = fc.subarray([..."-+ #0"]).map((chosen) => chosen.join(""));
  const width = fc.constantFrom("", "1", "12", "30");
  const precision = fc.constantFrom("", ".", ".0", ".1", ".3", ".14", ".25");
  return fc.tuple(flags, width, precision, fc.constantFrom(...letters)).map((parts) => `%${parts.join("")}`);
}

withGlibc("floats print as glibc prints them", () => {
  const ties = fc.integer({ min: -100_000, max: 100_000 }).map((count) => count / 16);
  const values = fc.oneof(fc.double({ noNaN: true }), ties, fc.constantFrom(0, -0, 9.9995, 1e-5, 1e15));
  const agrees = (text: string, value: number) => {
    assert.is(format(text, new BigUint64Array(Float64Array.of(value).buffer)[0]), glibc(text, "double", value));
  };
  fc.assert(fc.property(conversion([..."fFeEgGaA"]), values, agrees), { seed: 3, numRuns: 4000 });
});

withGlibc("integers print as glibc prints them", () => {
  const letters = ["", "hh", "h", "l", "ll"].flatMap((length) => [..."diuoxX"].map((letter) => length + letter));
  const values = fc.oneof(fc.bigInt(0n, 2n ** 64n - 1n), fc.bigInt(0n, 3n));
  const agrees = (text: string, value: bigint) => assert.is(format(text, value), glibc(text, "uint64_t", value));
  fc.assert(fc.property(conversion(letters), values, agrees), { seed: 4, numRuns: 3000 });
});

test("what is no conversion stays text", () => {
  assert.is(format("100%% %n %y %", 0n), "100% %n %y %");
});

test("a launch that prints without end is stopped", () => {
  const bytes = [...Buffer.from("%4000d\0")].join(", ");
  const declarations = `.extern .func (.param .b32 n) vprintf(.param .b64 f, .param .b64 a); .global .b8 f[] = {${bytes}};`;
  const body = "cvta.global.u64 %d1, f; again: call (%r1), vprintf, (%d1, %out); bra again;";
  const { message } = failure(() => run(kernel(body, { declarations }), { stdout: () => {} }));
  assert.match(message, "printed more than the limit");
});

test.run();
