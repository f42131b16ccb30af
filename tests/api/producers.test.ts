import { readFileSync } from "node:fs";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { In, InOut, jitKernel, numbaArray, Out, TritonKernel } from "../../packages/api/src/index.ts";
import { readableName } from "../../packages/api/src/producers/cxx-names.ts";
import { entry, HEADER } from "../contract/kernels.ts";
import { holds, refuses } from "../contract/support.ts";
import { record } from "./recorder.ts";

const test = suite("producers");
const kernelFile = (path) => readFileSync(new URL(`../cases/kernels/${path}`, import.meta.url));

test("mangled names read as in the source", () => {
  const names = {
    _Z7bitonicPfPti: "bitonic",
    _ZL5localv: "local",
    _ZN4scan6blocksEPjS0_i: "scan::blocks",
    _ZN12_GLOBAL__N_16hiddenEv: "hidden",
    _Z9transposeIhLi16ELin4ELb1EEvPT_: "transpose<unsigned char, 16, -4, true>",
    _ZN2ns3mapI6__halfPKfN2op3AddIiEEEEvv: "ns::map<__half, const float*, op::Add<int>>",
    _ZN2ns3mapINS_3AddEEEvv: "ns::map<…>",
    _ZN7kernels4axpyB2v1B4cw51Ed: "kernels::axpy",
    _Z99short: "_Z99short",
    plain: "plain",
  };
  for (const [mangled, readable] of Object.entries(names)) assert.is(readableName(mangled), readable);
});

test("an entry is found by its C++ name, and doubt lists the candidates", () => {
  const names = ["_ZN4scan6blocksEv", "_Z3fftILi8EEvv", "_Z3fftILi16EEvv", "_Z3addi", "_Z3addf", "_Z1kv", "_ZN1a1kEv"];
  const module = record().context.loadModule(HEADER + names.map((name) => entry(name, "", "")).join(""));
  const found = ["blocks", "scan::blocks", "fft< 16 >", "_Z3addf", "k"].map((name) => module.getFunction(name).name);
  holds(found, [names[0], names[0], names[2], names[4], names[5]]);
  refuses("NOT_FOUND", /could be any.*\n {2}fft<8> .*\n {2}fft<16> /, () => module.getFunction("fft"));
  refuses("NOT_FOUND", /_Z3addi[\s\S]*_Z3addf/, () => module.getFunction("add"));
  refuses("NOT_FOUND", /no entry "locks"/, () => module.getFunction("locks"));
});

test("numbaArray gives count, item size, data, shape and strides", () => {
  const numbers = (list) => list.slice(2).map((item) => (item.type === "s64" ? item.value : "data"));
  holds(numbers(numbaArray(new Float64Array(24), { shape: [2, 3, 4] })), [24, 8, "data", 2, 3, 4, 96, 32, 8]);
  holds(
    numbers(
      numbaArray(
        In(
          [
            [1, 2, 3],
            [4, 5, 6],
          ],
          "s16",
        ),
      ),
    ),
    [6, 2, "data", 2, 3, 6, 2],
  );
  holds(numbers(numbaArray(new Float32Array(6), { shape: [2, 3], order: "F" })), [6, 4, "data", 2, 3, 4, 8]);
  refuses("INVALID_VALUE", /takes 16 bytes; the array has 24/, () =>
    numbaArray(new Float32Array(6), { shape: [2, 2] }),
  );
  refuses("INVALID_VALUE", /type/, () => numbaArray(record().context.alloc(4)));
});

test("a Numba kernel runs on plain arrays", () => {
  const axpy = jitKernel(kernelFile("numba/axpy.ptx"), { entry: "axpy" });
  const [x, y] = [new Float32Array([1, 2]), new Float32Array([10, 20])];
  holds(axpy.invoke(1, 32, 2, ...numbaArray(x), ...numbaArray(InOut(y))), [12, 24]);
});

test("a Triton kernel runs with its own arguments alone", () => {
  const metadata = '\uFEFF{ "num_warps": 4, "shared": 0, "global_scratch_size": 0, "profile_scratch_size": 0 }';
  const add = new TritonKernel(jitKernel(kernelFile("triton/vector-add.ptx")), metadata);
  const x = new Float32Array(16).fill(1);
  holds(add.invoke(1, In(x), In(x), Out(new Float32Array(16)), 16), Array(16).fill(2));
  refuses("INVALID_VALUE", /takes 4 arguments; got 5.*constexprs/, () => add.run(1, x, x, x, 16, 1024));
  refuses("INVALID_VALUE", /not JSON/, () => new TritonKernel(add.entry, "{"));
});

test("Triton's metadata sets the block, the cluster, shared memory and scratch", () => {
  const { backend, context } = record();
  const kernel = context.loadModule(HEADER + entry("k", ".param .u32 n, .param .u64 scratch", "")).getFunction();
  let scratchBytes: number;
  backend.onLaunch = () => {
    scratchBytes = [...backend.live].find(({ kind }) => kind === "memory").byteLength;
  };
  new TritonKernel(kernel, { num_warps: 8, shared: 64, num_ctas: 2, global_scratch_size: 128 }).run(3, 1);
  const { grid, block, cluster, sharedBytes } = backend.request;
  holds([grid.x, block.x, cluster.x, sharedBytes, scratchBytes, backend.count("memory")], [6, 256, 2, 64, 768, 0]);
});

test.run();
