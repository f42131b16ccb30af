import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { In, jitKernel, Out, s32, struct } from "ptxkit";
import { assertClose } from "ptxkit/testing";

const TILE = 16;

const { backend } = parseArgs({ options: { backend: { type: "string" } } }).values;
const ptx = readFileSync(new URL("multiply.ptx", import.meta.url));
const kernel = jitKernel(ptx, { backend, file: "multiply.ptx", reqntid: [TILE, TILE] });

function matrix(height, width, elementAt = () => 0) {
  const elements = new Float32Array(height * width).map((_, index) =>
    elementAt(Math.floor(index / width), index % width),
  );
  return { height, width, elements };
}

/** `direction` is In or Out. */
function asStruct({ width, height, elements }, direction) {
  return struct({ width: s32(width), height: s32(height), elements: direction(elements) });
}

const a = matrix(70, 50, (row, column) => Math.sin(row + column));
const b = matrix(50, 90, (row, column) => Math.cos(row * column));
const c = matrix(a.height, b.width);

const grid = [Math.ceil(c.width / TILE), Math.ceil(c.height / TILE)];
const { wallTimeMs } = kernel.launch({ grid }, [asStruct(a, In), asStruct(b, In), asStruct(c, Out)]);

const expected = matrix(c.height, c.width, (row, column) => {
  let sum = 0;
  for (let k = 0; k < a.width; k++) sum += a.elements[row * a.width + k] * b.elements[k * b.width + column];
  return sum;
});
assertClose(c.elements, expected.elements, { abs: 1e-4 });

console.log(`${c.height} x ${c.width} product is right: ${wallTimeMs.toFixed(2)} ms on ${kernel.context.device.name}`);
