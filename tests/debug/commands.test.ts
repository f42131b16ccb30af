import { spawnSync } from "node:child_process";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { BIN, kernelCase, project } from "../cli/helpers.ts";
import { lineOf, PTX } from "./support.ts";

const { folder, ptxkit } = project({
  "k.ptx": PTX,
  "lessons/sum.cu": "\n\n\ntile[t] = t;\n",
  "lab.json": {
    cases: [kernelCase("split", { ptx: "k.ptx", profile: { divergentBranches: { max: 0 } } }, { block: [2] })].map(
      (lab) => ({ ...lab, buffers: { out: { type: "u32", count: 2 } }, expect: { out: { values: [0, 101] } } }),
    ),
  },
});

const SPLIT = "k.ptx -e split -g 1 -b 32 -a zeros:s32:32";
const MIRROR = "k.ptx -e mirror -g 2 -b 64 -a null";

function debug(launch, ...commands) {
  const options = {
    cwd: folder,
    encoding: "utf8",
    input: commands.join("\n"),
    env: { ...process.env, PTXKIT_BACKEND: undefined },
  };
  return spawnSync(process.execPath, [BIN, "debug", ...launch.split(" ")], options);
}

function assertShows(output, ...parts) {
  let at = 0;
  for (const part of parts) {
    at = output.indexOf(part, at);
    assert.ok(at >= 0, `"${part}" is missing from, or out of order in:\n${output}`);
  }
}

test("debug: break, step, print and go back", () => {
  const commands = [
    "b ODD",
    "c",
    "i w",
    "s",
    "p %value[3]",
    "p/x half[2]",
    "c",
    "p arg0[1]@2",
    "back 2",
    "p arg0[1]",
    "bt",
  ];
  const { stdout, status } = debug(SPLIT, ...commands);
  assertShows(
    stdout,
    `Breakpoint 1 at line ${lineOf("add.s32 %value")}`,
    ".#.#.#.# .#.#.#.# .#.#.#.# .#.#.#.#  runs next",
    "#.#.#.#. #.#.#.#. #.#.#.#. #.#.#.#.  waits its turn",
    "%value = 101, 103, … 131",
    "in lane 3 = 103",
    "in lane 2 = 0x3f800000",
    "has finished",
    "101   -1",
    "arg0[1] (s32) = 0",
    "#0 split",
  );
  assert.is(status, 0);
});

test("debug: source lines, conditions, watchpoints and the cost of an access", () => {
  const commands = [
    "tb sum.cu:4 if block 1 thread 40",
    "c",
    "rwatch tile[63]",
    "c",
    "info access sm_10",
    "rc",
    "info barriers",
  ];
  assertShows(
    debug(MIRROR, ...commands).stdout,
    "block 1 warp 1",
    "sum.cu:4  tile[t] = t;",
    "Watchpoint 2: read of tile+252 by lane 0",
    "Value = 63",
    "sm_10: 16 banks, 0 conflicts",
    "Watchpoint 2",
    "after block 0 warp 0",
  );
});

test("debug: a fault keeps the prompt, and a refused command does not end the script", () => {
  const { stdout, stderr, status } = debug(
    "k.ptx -e split -g 1 -b 32 -a out:s32:8",
    "c",
    "brek 1",
    "s",
    "p %address[8]",
  );
  assertShows(stdout, "CUDA_ERROR_ILLEGAL_ADDRESS", `!! ${lineOf("st.global.s32")}`, "= arg0+32");
  assertShows(stderr, 'did you mean "break"?', "the launch has faulted");
  assert.is(status, 2);
});

test("trace: text and JSON Lines, filtered", () => {
  const store = lineOf("st.shared.u32");
  const text = ptxkit(`trace ${MIRROR} --only-block 1 --warp 1 --line ${store}`).stdout;
  assertShows(text, "block 1 warp 1", "shared [tile+128, tile+132, … tile+252] = 32, 33, … 63");
  assert.is(text.trimEnd().split("\n").length, 2);

  const steps = ptxkit(`trace ${SPLIT} --json --thread 1`)
    .stdout.trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  assert.equal(
    steps.map(({ index }) => index),
    [0, 1, 2, 3, 8, 9, 10, 11, 12, 13],
  );
  assert.equal(steps[4].registers[0].values.slice(0, 2), [null, "101"]);
});

test("trace: a fault ends it with status 1, and --limit ends an endless one", () => {
  const { stdout, status } = ptxkit("trace k.ptx -e split -g 1 -b 32 -a null --json");
  assert.equal([JSON.parse(stdout.trimEnd().split("\n").at(-1)).error.code, status], ["CUDA_ERROR_ILLEGAL_ADDRESS", 1]);
  const limited = ptxkit("trace k.ptx -e count -g 1 -b 1 -a null -a 4000000000 --limit 5 --json");
  assert.equal([limited.stdout.trimEnd().split("\n").length, limited.status], [5, 0]);
});

test("profile: models side by side, as a table and as JSON", () => {
  const { stdout } = ptxkit(`profile ${MIRROR} --model sm_10,sm_13,sm_20`);
  assert.match(stdout, /sum\.cu:4 +8 +100% +0 +0 +0 +tile\[t\] = t;/);
  assert.match(stdout, /transactions +128 +8 +4\n/);
  const { profiles } = JSON.parse(ptxkit(`profile ${SPLIT} --json`).stdout);
  assert.equal(
    profiles.map(({ arch, totals }) => [arch, totals.divergentBranches]),
    [["sm_90", 1]],
  );
  assert.is(ptxkit(`profile ${SPLIT} --model sm_14`).status, 2);
});

test("a case bounds a counter", () => {
  const { stdout, status } = ptxkit("test lab.json");
  assertShows(stdout, "divergentBranches is 1, above the limit of 0");
  assert.is(status, 1);
});

test.run();
