// Runs the code that the README and the manual show, against the built package.

import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { findNvcc } from "../../packages/api/src/compile/nvcc.ts";
import { BIN, project, ROOT } from "../cli/helpers.ts";
import { PAGES } from "./pages.ts";

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
const squeeze = (text: string) => text.replace(/\s+/g, " ").trim();

/** What a snippet may take for granted. */
const GIVEN = `
  import * as zlib from "node:zlib";
  import { readFileSync } from "node:fs";
  import * as ptxkit from "ptxkit";
  const given = {
    ...ptxkit, zlib, readFileSync, n: 1000, x: new Float32Array(1000), y: new Float32Array(1000),
    ptx: readFileSync("saxpy.ptx", "utf8"), source: "__global__ void k() {}", playgroundUrl: "", sketch: { ptx: "" },
  };
  Object.assign(given, { kernel: ptxkit.jitKernel(given.ptx), grid: 4, block: 256, args: [1000, 2, given.x, given.y] });
  Object.assign(globalThis, given);`;

const PTX_OF_PAGE = {
  "docs/device-models.md": ".version 1.4\n.target sm_13\n.entry k { exit; }",
  "docs/producers.md": read("tests/cases/kernels/numba/axpy.ptx"),
};

const isScript = ({ language }) => language === "js" || language === "ts";
const excerptedFile = ({ code }) => /^\/\/ (packages\/\S+)\n/.exec(code)?.[1];

/** Each snippet is a scope inside the one before, so that it sees the earlier names and may declare them again. */
function programOf(snippets: string[]): string {
  const scopes = snippets.map(
    (code) => `{\n${code.replace(/^import (\{.*?\}) from (".*?");/gms, "const $1 = await import($2);")}`,
  );
  return `${GIVEN}\n${scopes.join("")}${"}".repeat(scopes.length)}`;
}

function runSnippets(path: string, snippets: string[]): string {
  const { folder, path: inProject } = project({
    ...(PTX_OF_PAGE[path] && { "saxpy.ptx": PTX_OF_PAGE[path] }),
    "add.ptx": read("tests/cases/kernels/triton/vector-add.ptx"),
    "add.json": { num_warps: 4, shared: 0, global_scratch_size: 0, profile_scratch_size: 0 },
    "node_modules/.keep": "",
  });
  symlinkSync(ROOT, inProject("node_modules/ptxkit"), "junction");
  writeFileSync(inProject("page.mjs"), programOf(snippets));
  const { status, stdout, stderr } = spawnSync(process.execPath, ["page.mjs"], { cwd: folder, encoding: "utf8" });
  assert.is(status, 0, stdout + stderr);
  return stdout;
}

const hasNvcc = findNvcc() !== undefined;
if (!hasNvcc) console.log("skipped: the snippets that compile CUDA need nvcc");

for (const { path, blocks } of PAGES) {
  const scripts = blocks.filter(isScript);
  const snippets = scripts
    .filter((block) => !excerptedFile(block) && (hasNvcc || !block.code.includes("compileCuda(")))
    .map(({ code }) => code);
  if (snippets.length > 0) {
    test(`${path}: its code runs, and prints what its comments say`, () => {
      const printed = squeeze(runSnippets(path, snippets));
      for (const [, said] of snippets.join("").matchAll(/^console\.log\(.*\); \/\/ (.*)$/gm))
        assert.match(printed, said);
    });
  }

  for (const block of scripts.filter(excerptedFile)) {
    test(`${path}: the excerpt from ${excerptedFile(block)} is in that file`, () => {
      assert.ok(squeeze(read(excerptedFile(block))).includes(squeeze(block.code.replace(/.*/, ""))));
    });
  }

  for (const { code } of blocks.filter(({ code }) => /^\$ ptxkit \w+ examples\//.test(code))) {
    const [command, ...lines] = code.split("\n");
    test(`${path}: ${command} prints what is shown`, () => {
      const isTyped = (line: string) => line.startsWith("(ptxkit) ");
      const input = lines.filter(isTyped).map((line) => `${line.slice("(ptxkit) ".length)}\n`);
      const options = { cwd: ROOT, encoding: "utf8", input: input.join("") } as const;
      const { stdout } = spawnSync(process.execPath, [BIN, ...command.split(" ").slice(2)], options);
      for (const line of lines.filter((line) => !isTyped(line))) assert.match(stdout, line);
    });
  }
}

test("the README's commands run", () => {
  const commands = PAGES[0].blocks.flatMap(({ code }) => code.match(/(?<=^npx ptxkit )(run|check) .*/gm) ?? []);
  const { ptxkit } = project();
  assert.equal(
    commands.map((command) => ptxkit(command.replaceAll("'", "")).status),
    [0, 0],
  );
});

test.run();
