import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { BIN, kernelCase, project, saxpyCase } from "./helpers.ts";

const withCases = (...cases) => project({ "c.json": { cases } });
const WRONG = saxpyCase({ name: 'a <b> & "c",\n::d', expect: { y: { values: [12, 15, 16] } } });
const verdicts = ({ stdout }) => JSON.parse(stdout).cases.map(({ status, reasons }) => reasons[0] ?? status);

test("test finds the case files in a folder, and is quiet about what passes", () => {
  const nested = { cases: [saxpyCase({ ptx: "../saxpy.ptx" })] };
  const { ptxkit } = project({ "c.json": { cases: [saxpyCase()] }, "sub/d.json": nested, "package.json": {} });
  const { status, stdout } = ptxkit("test .");
  assert.equal([status, stdout], [0, "2 passed, 0 failed\n"]);
  assert.is(ptxkit("test . --filter nothing").status, 1);
});

test("each way to fail is reported, and none stops the other cases", () => {
  const result = withCases(
    WRONG,
    saxpyCase({ name: "empty", expect: { y: {} } }),
    saxpyCase({ name: "short", expect: { y: { values: [12] } } }),
    saxpyCase({ name: "lost", ptx: "lost.ptx" }),
    saxpyCase({ name: "no error", error: "CUDA_ERROR_ASSERT" }),
    { name: "line", source: ".version 7.0\n.target sm_50\noops", error: "CUDA_ERROR_INVALID_PTX", errorLine: 2 },
    kernelCase("greet", { stdout: "ho\n" }),
    saxpyCase({ name: "defect", findings: ["race"] }),
    saxpyCase(),
  ).ptxkit("test c.json --json");
  const expected = [
    "y: 1 of 3 elements differs; first at index 1: got 14 (0x41600000), expected 15 (0x41700000), 1048576 ulps apart",
    "y: nothing is expected of it yet",
    "y: has 3 elements, but 1 are expected",
    "lost.ptx: no such file",
    "expected CUDA_ERROR_ASSERT, but there was no error",
    "expected the first error on line 2, got line 3",
    'stdout: line 1 differs: got "hi\\n", expected "ho\\n"',
    "expects findings, and checks are off",
    "passed",
  ];
  assert.equal(
    verdicts(result).map((verdict, index) => verdict.slice(0, expected[index].length)),
    expected,
  );
  assert.is(result.status, 1);
});

test("pointers reach a kernel inside structs and buffers", () => {
  const buffers = {
    out: { type: "u32", count: 1 },
    table: { type: "u64", count: 1, pointers: [{ at: 0, buffer: "values", offset: 4 }] },
    values: { type: "u32", values: [10, 20] },
  };
  const following = (name, pair) =>
    kernelCase("follow", { name, buffers, expect: { out: { values: [23] } } }, { args: ["out", pair] });
  const { ptxkit } = withCases(
    following("struct", { struct: [{ u8: 3 }, "table"] }),
    following("hex", { hex: "03".padEnd(32, "0"), pointers: [{ at: 8, buffer: "table" }] }),
  );
  assert.is(ptxkit("test c.json").stdout, "2 passed, 0 failed\n");
});

test("an output that was never written gets a warning, and one that was written with zeros does not", () => {
  const expect = { out: { values: [0] } };
  const { stdout } = withCases(kernelCase("idle", { expect }), kernelCase("last_block", { expect })).ptxkit(
    "test c.json",
  );
  assert.is(stdout, "WARN idle (c.json:3)\n  warning: out: the kernel never wrote this buffer\n2 passed, 0 failed\n");
});

test("--schedules names a seed that repeats the failure", () => {
  const { ptxkit } = withCases(kernelCase("last_block", { expect: { out: { values: [63] } } }, { grid: [64] }));
  assert.is(ptxkit("test c.json").status, 0);
  const [, seed] = /add --seed (\d+)/.exec(ptxkit("test c.json --schedules 8").stdout);
  assert.is(ptxkit(`test c.json --seed ${seed}`).status, 1);
});

test("shards share out every case once", () => {
  const { ptxkit } = withCases(...["a", "b", "c"].map((name) => saxpyCase({ name })));
  const names = (shard) =>
    JSON.parse(ptxkit(`test c.json --json --shard ${shard}`).stdout).cases.map(({ name }) => name);
  assert.equal([names("1/2"), names("2/2")], [["a", "c"], ["b"]]);
});

test("reporters keep a case's name as text", () => {
  const { ptxkit, read } = withCases(WRONG, saxpyCase());
  ptxkit("test c.json --reporter junit -o report.xml");
  assert.match(read("report.xml"), '<testsuite name="c.json" tests="2" failures="1"');
  assert.match(read("report.xml"), '<testcase name="a &lt;b&gt; &amp; &quot;c&quot;,\n::d"');
  const { stdout } = ptxkit("test c.json --reporter github", { GITHUB_WORKSPACE: undefined });
  assert.match(
    stdout,
    /^::error file=c\.json,line=3,title=a <b> & "c"%2C%0A%3A%3Ad::y: 1 of 3.*\n1 passed, 1 failed\n$/,
  );
});

test("record changes nothing but the results", () => {
  const text = (expectation) => `{ "recordedOn": "DEVICE", "x-big": 18446744073709551615, "cases": [
    { "name": "saxpy", "ptx": "saxpy.ptx",
      "buffers": { "x": { "type": "f32", "values": [-0.0] }, "y": { "type": "f32", "values": [1.0] } },
      "launches": [{ "grid": [1], "block": [1], "args": [1, 2, "x", "y"] }], "expect": { "y": ${expectation} } } ] }`;
  const { ptxkit, read, folder } = project({ "c.json": text('{ "values": [9], "ulps": 1 }') });
  assert.is(ptxkit("record c.json").status, 0);
  const recorded = read("c.json").replace(/(?<="recordedOn": ")[^"]+/, "DEVICE");
  assert.is(recorded, text('{ "ulps": 1, "base64": "AACAPw==" }'));
  assert.equal(readdirSync(folder).sort(), ["c.json", "kernels.ptx", "saxpy.ptx"]);
});

test("record writes its output even when a case fails, and the recording replays from its new folder", () => {
  const { ptxkit, read } = withCases(
    { name: "bad", source: ".version 7.0\n.target sm_50\noops" },
    kernelCase("greet", { stdout: "" }),
    saxpyCase({ expect: { y: {} }, error: "CUDA_ERROR_ASSERT" }),
  );
  assert.is(ptxkit("record c.json -o out/c.json").status, 1);
  const [bad, greet, saxpy] = JSON.parse(read("out/c.json")).cases;
  assert.equal([bad.error, bad.errorLine, greet.stdout, saxpy.error], ["CUDA_ERROR_INVALID_PTX", 3, "hi\n", undefined]);
  assert.is(ptxkit("test out/c.json").stdout, "3 passed, 0 failed\n");
  assert.is(ptxkit("record out/c.json").status, 0);
});

test("Ctrl-C stops an endless kernel, and leaves the case file as it was", async () => {
  const { folder, read } = withCases(saxpyCase({ ptx: "lost.ptx" }), kernelCase("spin"));
  const before = read("c.json");
  const child = spawn(process.execPath, [BIN, "record", "c.json", "--max-steps", "1e15"], { cwd: folder });
  let output = "";
  child.stdout.on("data", (chunk) => {
    if (output === "") setTimeout(() => child.kill("SIGINT"), 300);
    output += chunk;
  });
  const [status] = await once(child, "close");
  assert.match(output, "interrupted: 1 not run\n0 recorded, 1 failed; wrote nothing\n");
  assert.equal([status, read("c.json")], [130, before]);
});

test.run();
