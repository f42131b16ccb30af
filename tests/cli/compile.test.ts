import { existsSync } from "node:fs";
import { compileCuda } from "@ptxkit/api/compile/compile-cuda.ts";
import { findNvcc } from "@ptxkit/api/compile/nvcc.ts";
import { findNvrtc } from "@ptxkit/api/compile/nvrtc.ts";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { kernelCase, project } from "./helpers.ts";

const SOURCE = '#include "base.h"\nextern "C" __global__ void k(unsigned *out) { *out = BASE + EXTRA; }\n';
const AVAILABLE = { nvcc: findNvcc() !== undefined, nvrtc: findNvrtc() !== undefined };

for (const [compiler, isAvailable] of Object.entries(AVAILABLE)) {
  if (!isAvailable) console.log(`skipped: ${compiler} is not installed`);
  const testIfAvailable = isAvailable ? test : test.skip;

  testIfAvailable(`${compiler} takes a target, defines and headers, whatever characters they hold`, () => {
    const { path } = project({ "a,$(exit 1) b/base.h": "#define BASE 100" });
    const options = { arch: "sm_80", defines: { EXTRA: 'sizeof("a,$(b)`")' }, includeDirs: [path("a,$(exit 1) b")] };
    const { ptx } = compileCuda(SOURCE, { ...options, compiler, file: "mine.cu" });
    assert.match(ptx, /\.target sm_80[\s\S]*\.loc\s+1 2 [\s\S]*\b108\b[\s\S]*\.file\s+1 ".*mine\.cu"/);
  });

  testIfAvailable(`${compiler}'s error names the user's line`, () => {
    assert.throws(
      () => compileCuda("\n\nint x = y;", { compiler, defines: { A: 1 } }),
      (error) => error.code === "CUDA_ERROR_INVALID_SOURCE" && error.message.includes("kernel.cu(3)"),
    );
  });
}

(AVAILABLE.nvcc || AVAILABLE.nvrtc ? test : test.skip)("run and test take a .cu file", () => {
  const { ptxkit } = project({ "src/k.cu": SOURCE, "src/base.h": "#define BASE 100" });
  const { stdout } = ptxkit("run src/k.cu -D EXTRA=5 -g 1 -b 1 -a out:u32:1 --save cases/k.json");
  assert.match(stdout, "arg0 u32[1]: 105");
  assert.is(ptxkit("test cases").stdout, "1 passed, 0 failed\n");
});

test("without a compiler, the message says how to get one", () => {
  const { ptxkit, path } = project({ "k.cu": SOURCE, "c.json": { cases: [kernelCase("k", { ptx: "k.cu" })] } });
  const env = { PTXKIT_NVCC: "./none", PTXKIT_NVRTC_LIBRARY: "./none.so" };
  const { status, stderr } = ptxkit("compile k.cu -o k.ptx", env);
  assert.match(stderr, "install the CUDA Toolkit");
  assert.equal([status, existsSync(path("k.ptx")), ptxkit("test c.json", env).status], [3, false, 3]);
});

test.run();
