import { DataError } from "@ptxkit/api/data/data-error.ts";
import { ELEMENT_TYPE_NAMES, elementSize, elementValues, encodeElements } from "@ptxkit/api/data/elements.ts";
import { readDataFile, writeDataFile } from "@ptxkit/api/data/formats.ts";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";

const bytesOf = (contents) => new Uint8Array(Buffer.from(contents));
const valuesOf = (name, contents, type = "f32") => elementValues(readDataFile(name, bytesOf(contents), type));

function npy(dict, body, version = 1) {
  const length = Buffer.alloc(version === 1 ? 2 : 4);
  length.writeUInt16LE(dict.length);
  return Buffer.concat([Buffer.from("\x93NUMPY", "latin1"), Buffer.of(version, 0), length, Buffer.from(dict), body]);
}

const header = (descr, shape, fortran = "False") =>
  `{'descr': ${descr}, 'fortran_order': ${fortran}, 'shape': ${shape}, }\n`;

const SAME_TABLE = {
  plain: "1.5,-2\n1000,4\n",
  "a BOM and CRLF": "\ufeff1.5,-2\r\n1000,4\r\n",
  "UTF-16 with tabs": Buffer.from("\ufeffx\ty\r\n1.5\t-2\r\n1000\t4\r\n", "utf16le"),
  "Windows-1252 headings": Buffer.from("größe,höhe\n1.5,-2\n1000,4", "latin1"),
  "semicolons and decimal commas": "sep=;\nx;y\n1,5;-2\n1.000;4\n",
  "a title, quotes and empty rows": 'Results\n\n"x","y",\n"1.5","\u22122",\n,,\n"1,000",4,\n',
  "numpy.savetxt": "# x y\n1.500000e+00 -2.000000e+00\n1.000000e+03 4.000000e+00\n",
  "pandas' row and column numbers": ",0,1\n0,1.5,-2\n1,1000,4\n",
};
for (const [name, contents] of Object.entries(SAME_TABLE)) {
  test(`reads CSV: ${name}`, () => {
    assert.equal(valuesOf("t.csv", contents), [1.5, -2, 1000, 4]);
    assert.equal(readDataFile("t.csv", bytesOf(contents), "f32").shape, [2, 2]);
  });
}

const REFUSALS = [
  ["t.csv", "1,2\n3\n", "line 2 has 1 values, but line 1 has 2"],
  ["t.csv", "1,,3\n", "line 1, column 2: the cell is empty"],
  ["t.csv", "x\n1\n\n3\n", "line 3 is empty"],
  ["t.csv", "x\n#N/A\n3\n", 'line 2, column 1: "#N/A" is not a number'],
  ["t.csv", "x\n1,5\n2,5\n", "may be one value or two"],
  ["t.csv", "1.000;2\n", "may set off decimals or thousands"],
  ["t.csv", "1\n300\n", "line 2, column 1: u8 takes an integer from 0 to 255", "u8"],
  ["t.csv", "", "holds no numbers"],
  ["t.json", "[[1, 2], [3]]", "row 1 is not a list of 2"],
  ["t.json", "[1, null]", "element 1: null is not a number"],
  ["t.json", `${"[".repeat(10000)}${"]".repeat(10000)}`, "nested more than 64 deep"],
  ["t.bin", "12345", "5 bytes are not a whole number of f32"],
  ["t.xlsx", "PK\x03\x04", "save the sheet as CSV"],
  ["t.npy", "1,2,3", "not a .npy file"],
  ["t.npy", npy(header("'<f4'", "(100000000000,)"), Buffer.alloc(8)), "needs 400000000000 bytes, but 8 follow"],
  ["t.npy", npy(header("'|O'", "(1,)"), Buffer.alloc(8)), 'the dtype "O" cannot be read'],
  ["t.npy", npy(header("[('a', '<f4')]", "(1,)"), Buffer.alloc(4)), "structured array"],
];
for (const [name, contents, message, type] of REFUSALS) {
  test(`refuses ${name}: ${message}`, () => {
    const isClear = (error) =>
      error instanceof DataError && error.message.startsWith(name) && error.message.includes(message);
    assert.throws(() => valuesOf(name, contents, type), isClear);
  });
}

test("reads JSON as Python writes it, with every digit of a 64-bit integer", () => {
  assert.equal(valuesOf("t.json", "[NaN, Infinity, -Infinity, 0.1]"), ["nan", "inf", "-inf", 0.1]);
  assert.equal(valuesOf("t.json", "[18446744073709551615, 1]", "u64"), ["18446744073709551615", 1]);
});

test("reads a big-endian .npy in Fortran order, and converts it on request", () => {
  const file = npy(header("'>i2'", "(2, 3)", "True"), Buffer.from([0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0]), 2);
  const array = readDataFile("t.npy", bytesOf(file));
  assert.equal([array.type, array.shape, elementValues(array)], ["s16", [2, 3], [1, 2, 3, 4, 5, 256]]);
  assert.equal(readDataFile("t.npy", bytesOf(file), "f32").bytes, encodeElements("f32", [1, 2, 3, 4, 5, 256]));
});

test("writes the header that NumPy does", () => {
  const file = Buffer.from(writeDataFile("t.npy", { type: "f32", bytes: new Uint8Array(12) }));
  const dict = "{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }";
  assert.is(file.toString("latin1", 0, 128), `\x93NUMPY\x01\0v\0${dict.padEnd(117)}\n`);
});

test("every format gives back the elements that were written", () => {
  const types = fc.constantFrom(...ELEMENT_TYPE_NAMES);
  const names = fc.constantFrom("t.npy", "t.bin", "t.json", "t.csv", "t.txt");
  const property = fc.property(types, names, fc.uint8Array({ minLength: 48, maxLength: 48 }), (type, name, bytes) => {
    const array = { type, bytes, shape: [3, 16 / elementSize(type)] };
    const again = readDataFile(name, bytesOf(writeDataFile(name, array)), type);
    assert.ok(elementValues(again).every((value, index) => Object.is(value, elementValues(array)[index])));
    assert.is(again.bytes.length, bytes.length);
  });
  fc.assert(property, { seed: 1, numRuns: 600 });
});

test("a damaged file gives elements or a DataError", () => {
  const array = { type: "f32", bytes: encodeElements("f32", [1.5, -2, 3e9, 4]), shape: [2, 2] };
  const edits = fc.array(fc.tuple(fc.nat(), fc.integer({ min: 0, max: 255 })), { maxLength: 4 });
  const property = fc.property(fc.constantFrom("t.npy", "t.json", "t.csv"), edits, (name, changes) => {
    const bytes = bytesOf(writeDataFile(name, array));
    for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
    try {
      assert.is(readDataFile(name, bytes, "f32").bytes.length % 4, 0);
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
    }
  });
  fc.assert(property, { seed: 2, numRuns: 3000 });
});

test.run();
