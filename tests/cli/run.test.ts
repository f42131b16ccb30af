import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { BIN, project, ROOT } from "./helpers.ts";

const SAXPY = "run saxpy.ptx --grid 1 --block 32 --arg 3 --arg 2";
const INLINE = `${SAXPY} --arg in:f32:[1,2,3] --arg inout:f32:[10,20,30.5]`;

test("run prints its outputs", () => {
  const { status, stdout, stderr } = project().ptxkit(INLINE);
  assert.equal([status, stdout, stderr], [0, "arg3 f32[3]: 12, 24, 36.5\n", ""]);
});

test("a later run takes the code cache that an earlier one left", () => {
  const { folder } = project();
  // A copy of the build, as other tests write to the original's cache at the same time.
  cpSync(dirname(BIN), join(folder, "dist"), { recursive: true, filter: (path) => !path.endsWith(".code-cache") });
  const cache = join(folder, "dist/.code-cache");
  const runAndIdentifyCache = () => {
    execFileSync(process.execPath, [join("dist", basename(BIN)), ...INLINE.split(" ")], { cwd: folder, env: {} });
    return readdirSync(cache).map((name) => statSync(join(cache, name)).mtimeMs);
  };
  assert.equal(runAndIdentifyCache(), runAndIdentifyCache());
});

test("run --json keeps what plain JSON would lose", () => {
  const { stdout } = project().ptxkit(`${SAXPY} --arg in:f32:[-0,inf,nan] --arg inout:f32:[-0,1,1] --json`);
  const { ok, entry, outputs } = JSON.parse(stdout);
  assert.equal([ok, entry, outputs[0].index, outputs[0].values.slice(1)], [true, "saxpy", 3, ["inf", "nan"]]);
  assert.ok(Object.is(outputs[0].values[0], -0));
});

test("run reads and writes files by their extension, and keeps the shape", () => {
  const { ptxkit, read, path } = project({ "x.csv": "a,b,c\r\n1,2,3\r\n", "y.json": [[10, 20, 30]] });
  ptxkit(`${SAXPY} --arg in:f32:x.csv --arg inout:f32:y.json:new/y.npy`);
  ptxkit(`${SAXPY} --arg in:new/y.npy --arg inout:new/y.npy:y.csv`);
  assert.is(read("y.csv"), "36,72,108\n");
  ptxkit(`${SAXPY} --arg in:new/y.npy --arg zeros:f32:3:y.bin`);
  assert.equal(readFileSync(path("y.bin")), Buffer.from(Float32Array.of(24, 48, 72).buffer));
});

test("a fault exits with 1, names the line, and writes no output", () => {
  const { ptxkit, path } = project();
  const { status, stderr } = ptxkit(`${SAXPY} --arg in:f32:[1,2] --arg zeros:f32:3:y.npy`);
  assert.is(status, 1);
  assert.match(stderr, /CUDA_ERROR_ILLEGAL_ADDRESS[\s\S]*saxpy\.ptx line 28/);
  assert.not(existsSync(path("y.npy")));
});

test("run shows what a kernel prints, and warns of an output that it never wrote", () => {
  const { status, stdout, stderr } = project().ptxkit("run kernels.ptx -e greet -g 1 -b 2 -a out:u32:1");
  assert.is(status, 0);
  assert.match(stdout, /^hi\nhi\narg0 u32\[1\]/);
  assert.match(stderr, "warning: arg0: the kernel never wrote this buffer");
  assert.match(project().ptxkit("run kernels.ptx -e last_block -g 1 -b 1 -a out:u32:5").stderr, "4 of its 5 elements");
});

test("--triton and --numba supply what those compilers add to a kernel's arguments", () => {
  const kernel = (name) => readFileSync(join(ROOT, "tests/cases/kernels", name), "utf8");
  const { ptxkit } = project({
    "add.ptx": kernel("triton/vector-add.ptx"),
    "add.json": { num_warps: 4, shared: 0, global_scratch_size: 0, profile_scratch_size: 8 },
    "axpy.ptx": kernel("numba/axpy.ptx"),
  });
  const x = "in:f32:[1,2,3,4]";
  const triton = ptxkit(`run add.ptx --triton add.json -g 1 -a ${x} -a ${x} -a out:f32:4 -a 4 --save c.json`);
  assert.match(triton.stdout, "arg2 f32[4]: 2, 4, 6, 8\n");
  const numba = ptxkit(`run axpy.ptx --numba -g 1 -b 32 -a 3 -a ${x} -a zeros:f32:4 --save c.json`);
  assert.match(numba.stdout, "arg2 f32[4]: 3, 6, 9, 12\n");
  assert.is(ptxkit("test c.json").stdout, "2 passed, 0 failed\n");
});

const WRONG_CALLS = [
  ["run missing.ptx -g 1 -b 1", "missing.ptx: no such file"],
  ["run saxpy.ptx", "needs --grid"],
  ["run saxpy.ptx -g 1 -b 1 --chekcs all", "Did you mean --checks?"],
  [SAXPY, "takes 4 arguments"],
  [`${SAXPY} --arg in:x.csv`, "write it as in in:f32:x.csv"],
  [`${SAXPY} --arg out:f32:25000000000`, "over the limit"],
  ["run kernels.ptx -g 1 -b 1 -e nope", "last_block"],
];
for (const [command, message] of WRONG_CALLS) {
  test(`exits with 2: ${command}`, () => {
    const { status, stderr } = project().ptxkit(command);
    assert.match(stderr, message);
    assert.is(status, 2);
  });
}

test("without a driver, cuda exits with 3", () => {
  const { status, stdout } = project().ptxkit(`${INLINE} --backend cuda --json`, { PTXKIT_CUDA_LIBRARY: "./none.so" });
  assert.equal([status, JSON.parse(stdout).error.code], [3, "CUDA_ERROR_NO_DRIVER"]);
});

test("run --save adds cases that replay from another folder, and that catch a changed kernel", () => {
  const { ptxkit, read } = project({ "x.bin": new Uint8Array(Float32Array.from({ length: 40 }, (_, i) => i).buffer) });
  ptxkit(`${INLINE} --save cases/saxpy.json`);
  ptxkit(`${SAXPY} --arg in:f32:x.bin --arg out:f32:8 --save cases/saxpy.json`);
  assert.equal(
    JSON.parse(read("cases/saxpy.json")).cases.map(({ name }) => name),
    ["saxpy", "saxpy-2"],
  );
  assert.is(ptxkit("test cases").stdout, "2 passed, 0 failed\n");
  const changed = project({
    "c.json": read("cases/saxpy.json"),
    "k.ptx": read("saxpy.ptx").replace("%a, %xi", "%xi, %xi"),
  });
  assert.match(changed.ptxkit("test c.json --kernel k.ptx").stdout, "0 passed, 2 failed");
});

test("check shows the line with a caret, and goes on to the next file", () => {
  const { ptxkit } = project({ "bad.ptx": ".version 7.0\n.target sm_50\n.entry k() { add.s32 %r, 1, 2; }\n" });
  const { status, stdout, stderr } = ptxkit("check bad.ptx saxpy.ptx");
  assert.equal([status, stdout], [1, "saxpy.ptx: ok\n"]);
  assert.match(stderr, /^bad\.ptx:3:22: error: .*\n.*add\.s32.*\n +\| +\^/);
  const reports = JSON.parse(ptxkit("check saxpy.ptx kernels.ptx none.ptx --arch sm_50 --json").stdout);
  assert.equal(
    reports.map(({ ok, diagnostics }) => [ok, diagnostics[0]?.kind]),
    [
      [true, undefined],
      [false, "target"],
      [false, "input"],
    ],
  );
});

const HAZARDS = `.version 7.0
.target sm_80
.address_size 64
.entry k(.param .u64 p) {
  .reg .f32 %a, %b; .reg .u64 %p; .shared .f32 tile[16];
  ld.param.u64 %p, [p]; ld.shared.f32 %a, [tile];
  mul.f32 %b, %a, %a;
  add.f32 %b, %b, %a;
  mul.rn.f32 %b, %a, %a;
  add.f32 %b, %b, %a;
  sin.approx.f32 %b, %b;
  red.global.add.f32 [%p], %b;
}`;

test("inspect lists parameters, memory, the lowest target and what may differ on a GPU", () => {
  const { ptxkit } = project({ "k.ptx": HAZARDS });
  const { lowestTarget, entries } = JSON.parse(ptxkit("inspect k.ptx --json").stdout);
  const [{ params, sharedSizeBytes, mayDiffer }] = entries;
  assert.equal([lowestTarget, params[0].type, sharedSizeBytes], ["sm_20", "u64", 64]);
  assert.equal(
    mayDiffer.map(({ kind, lines }) => `${kind} ${lines}`),
    ["fusion 8", "approximation 11", "float-atomic 12"],
  );
  assert.match(ptxkit("inspect k.ptx").stdout, "sin.approx.f32 (line 11)");
});

const MAD = `.version 1.4
.target sm_13
.entry k(.param .u64 p) {
  .reg .f32 %a; .reg .u64 %p;
  ld.param.u64 %p, [p]; ld.global.f32 %a, [%p]; mad.f32 %a, %a, %a, 0fBF800000; st.global.f32 [%p], %a;
}`;

test("diff shows where two device models part", () => {
  const { ptxkit } = project({ "k.ptx": MAD });
  const different = ptxkit("diff k.ptx -g 1 -b 1 -a inout:f32:[1.0001] --on sm_13,sm_20");
  assert.match(different.stdout, /arg0: 1 of 1 elements differs; first at index 0: sm_13 .*, sm_20 /);
  assert.is(different.status, 1);
  const same = ptxkit("diff k.ptx -g 1 -b 1 -a inout:f32:[3] --on sm_13,sm_20");
  assert.equal([same.status, same.stdout], [0, "1 same, 0 different\n"]);
});

test.run();
