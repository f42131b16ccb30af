import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { checkPtx } from "@ptxkit/parser";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { layoutModuleMemory, widenModule } from "../../packages/driver/src/narrow/rewrite.ts";
import { pairReferences } from "../../packages/driver/src/references/rewrite.ts";
import { hasProgram, here, scratch } from "./fake.ts";

const filesIn = (folder, ending) =>
  readdirSync(here(folder))
    .filter((name) => name.endsWith(ending))
    .map((name) => [name, readFileSync(here(`${folder}/${name}`), "utf8")]);

const MODULES = [
  ...filesIn("kernels", "-32.ptx"),
  ...filesIn("../cases/legacy/32-bit", ".ptx"),
  ...JSON.parse(readFileSync(here("../cases/legacy/32-bit-pointers.json"), "utf8")).cases.map((c) => [
    c.name,
    c.source,
  ]),
];

function widen(text) {
  const { module, diagnostics } = checkPtx(text);
  assert.is(module?.addressSize, 32, JSON.stringify(diagnostics));
  return widenModule(module, layoutModuleMemory(module, 0x1000_0000), 0x20);
}

test("a rewritten module is legal, has 64-bit pointers, and keeps its lines", () => {
  const linesOfExits = (text) =>
    text.split("\n").flatMap((line, index) => (/^\s*(ret|exit);/.test(line) ? [index] : []));
  for (const [name, text] of MODULES) {
    const wide = widen(text);
    const { module, diagnostics } = checkPtx(wide);
    assert.is(module?.addressSize, 64, `${name}: ${JSON.stringify(diagnostics)}`);
    assert.equal(linesOfExits(wide), linesOfExits(text), name);
  }
});

test("variables move to slots, and pointers to them follow", () => {
  const wide = widen(Object.fromEntries(MODULES)["addresses-32.ptx"]);
  assert.match(wide, "constPointers[2] = {0x10000008, 0x0}");
  assert.match(wide, "symbols[3] = {fixed, twice, square}");
});

const SAMPLERS = readFileSync(here("kernels/samplers.ptx"), "utf8");
const pair = (text) => pairReferences(checkPtx(text).module);

test("each pair of texture and sampler gets a reference of its own", () => {
  const { text, pairings } = pair(SAMPLERS);
  const pairs = pairings.map(({ image, sampler }) => [image.name, sampler?.name].join(" ").trim());
  assert.equal(pairs, ["image preset", "image bound", "t s", "object preset", "t", "preset"]);
  assert.equal(checkPtx(text).diagnostics, []);
  assert.not.match(text, /samplerref|texmode/);
  assert.is(text.split("\n").length, SAMPLERS.split("\n").length);
});

test("a sampler that is chosen as the kernel runs is refused, with its line", () => {
  const chosen = SAMPLERS.replace("mov.u64 sampler, preset;", "$& mov.u64 sampler, bound;");
  const line = SAMPLERS.split("\n").findIndex((text) => text.includes("[handle, sampler")) + 1;
  assert.throws(
    () => pair(chosen),
    (error) => error.code === "CUDA_ERROR_NOT_SUPPORTED" && error.diagnostics[0].line === line,
  );
});

if (hasProgram("ptxas")) {
  test("ptxas takes every rewritten module", () => {
    const widened = MODULES.map(([name, text]) => [name, widen(text)]);
    for (const [name, text] of [...widened, ["samplers", pair(SAMPLERS).text]]) {
      writeFileSync(scratch("wide.ptx"), text);
      const { status, stderr } = spawnSync("ptxas", ["-arch=sm_90", scratch("wide.ptx"), "-o", scratch("wide.cubin")]);
      assert.is(status, 0, `${name}: ${stderr}`);
    }
  });
} else {
  console.log("skipped: assembling the rewritten modules needs ptxas");
}

test.run();
