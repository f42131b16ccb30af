// opencl-child KERNEL LIBRARY ONE-IN: times the first part of a job's grid on an OpenCL library, checks what it
// wrote, and prints the milliseconds. Each library brings its own LLVM, so no two share a process.

import { readFileSync } from "node:fs";
import koffi from "koffi";
import { loadJobs } from "./jobs.ts";
import { runNative } from "./native.ts";
import { bestOf } from "./timing.ts";

const DEVICE_TYPE_ALL = 0xffffffff;
const MEM_READ_WRITE = 1;
const SCALAR_ARRAYS = { s32: Int32Array, u32: Uint32Array, f32: Float32Array };

const [job] = loadJobs(process.argv[2]);
const library = koffi.load(process.argv[3], { global: true });
const oneIn = Number(process.argv[4]);

/** Every argument that these calls take fits in a 64-bit register. */
type Argument = number | bigint | ArrayBufferView;

function invoke(name: string, result: string, args: readonly Argument[]): number | bigint {
  const types = args.map((argument) => (typeof argument === "object" ? "void *" : "uint64_t"));
  return library.func(name, result, types)(...args);
}

function call(name: string, ...args: Argument[]): void {
  const status = invoke(name, "int32_t", args);
  if (status !== 0) throw new Error(`${name} gave ${status}`);
}

function create(name: string, ...args: Argument[]): bigint {
  const status = new Int32Array(1);
  const handle = invoke(name, "uint64_t", [...args, status]);
  if (status[0] !== 0) throw new Error(`${name} gave ${status[0]}`);
  return BigInt(handle);
}

const words = (values: readonly (number | bigint)[]): BigUint64Array => BigUint64Array.from(values, BigInt);
const cString = (text: string): Buffer => Buffer.from(`${text}\0`);

const [platforms, devices] = [words([0]), words([0])];
call("clGetPlatformIDs", 1, platforms, 0);
call("clGetDeviceIDs", platforms[0], DEVICE_TYPE_ALL, 1, devices, 0);
const context = create("clCreateContext", 0, 1, devices, 0, 0);
const queue = create("clCreateCommandQueue", context, devices[0], 0);
const source = cString(readFileSync(new URL("kernels.cl", import.meta.url), "utf8"));
const program = create("clCreateProgramWithSource", context, 1, words([koffi.address(source)]), 0);
call("clBuildProgram", program, 1, devices, 0, 0, 0);
const kernel = create("clCreateKernel", program, cString(job.launch.entry as string));

const buffers = new Map<string, bigint>();
for (const [name, { length }] of job.inputs) {
  buffers.set(name, create("clCreateBuffer", context, MEM_READ_WRITE, length, 0));
}
job.launch.args?.forEach((argument, index) => {
  const [[type, scalar]] = Object.entries(argument as object);
  const value =
    typeof argument === "string"
      ? words([buffers.get(argument) as bigint])
      : new SCALAR_ARRAYS[type as keyof typeof SCALAR_ARRAYS]([scalar]);
  call("clSetKernelArg", kernel, index, value.byteLength, value);
});

function copy(command: "clEnqueueWriteBuffer" | "clEnqueueReadBuffer", name: string, bytes: Uint8Array): void {
  call(command, queue, buffers.get(name) as bigint, 1, 0, bytes.length, bytes, 0, 0, 0);
}

/** Shortens the grid's last axis as far as it goes, and then the one before. */
function partOf(grid: readonly number[]): number[] {
  let left = oneIn;
  const shorten = (extent: number): number => {
    const divisor = Math.min(extent, left);
    left /= divisor;
    return extent / divisor;
  };
  return grid.toReversed().map(shorten).reverse();
}

const block = job.launch.block as number[];
const threads = partOf(job.launch.grid as number[]).map((extent, axis) => extent * block[axis]);
const { milliseconds } = bestOf(
  () => {
    call("clEnqueueNDRangeKernel", queue, kernel, block.length, 0, words(threads), words(block), 0, 0, 0);
    call("clFinish", queue);
  },
  () => {
    for (const [name, bytes] of job.inputs) copy("clEnqueueWriteBuffer", name, bytes);
  },
);

// Where only a part ran, the words that it left alone are taken as right.
const expected = runNative(job).outputs;
const outputs = new Map<string, Uint8Array>();
let written = 0;
for (const [name, input] of job.inputs) {
  const bytes = new Uint8Array(input.length);
  copy("clEnqueueReadBuffer", name, bytes);
  const [after, before, right] = [bytes, input, expected.get(name) as Uint8Array].map(
    ({ buffer, byteOffset, length }) => new Uint32Array(buffer, byteOffset, length / 4),
  );
  for (let index = 0; index < after.length; index++) {
    if (after[index] !== before[index]) written++;
    else if (oneIn > 1) after[index] = right[index];
  }
  outputs.set(name, bytes);
}
if (written === 0) throw new Error(`${job.name} wrote nothing`);
job.checkAgainst(outputs, expected);
console.log(milliseconds);
