// The tests run the built command, as users do, each in a folder of its own. `npm test` builds it first.

import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(ROOT, JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).bin.ptxkit);

const scratch = mkdtempSync(join(tmpdir(), "ptxkit-cli-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** A folder that holds saxpy.ptx, kernels.ptx and the given files. An object is written as JSON. */
export function project(files = {}) {
  const folder = mkdtempSync(join(scratch, "project-"));
  const path = (name) => join(folder, name);
  cpSync(join(ROOT, "examples/saxpy.ptx"), path("saxpy.ptx"));
  cpSync(join(ROOT, "tests/cli/fixtures/kernels.ptx"), path("kernels.ptx"));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(path(name)), { recursive: true });
    const isRaw = typeof contents === "string" || contents instanceof Uint8Array;
    writeFileSync(path(name), isRaw ? contents : JSON.stringify(contents, null, 2));
  }
  return {
    folder,
    path,
    read: (name) => readFileSync(path(name), "utf8"),
    /** `command` is split at spaces. */
    ptxkit(command, env = {}) {
      const args = Array.isArray(command) ? command : command.split(" ");
      const options = { cwd: folder, encoding: "utf8", env: { ...process.env, PTXKIT_BACKEND: undefined, ...env } };
      return spawnSync(process.execPath, [BIN, ...args], options);
    },
  };
}

export function saxpyCase(changes = {}) {
  return {
    name: "saxpy",
    ptx: "saxpy.ptx",
    buffers: { x: { type: "f32", values: [1, 2, 3] }, y: { type: "f32", count: 3, fill: 10 } },
    launches: [{ entry: "saxpy", grid: [1], block: [32], args: [{ u32: 3 }, { f32: 2 }, "x", "y"] }],
    expect: { y: { values: [12, 14, 16] } },
    ...changes,
  };
}

/** One launch of an entry of kernels.ptx on the buffer `out`, which starts as one u32 of zero. */
export function kernelCase(entry, changes = {}, launch = {}) {
  return {
    name: entry,
    ptx: "kernels.ptx",
    buffers: { out: { type: "u32", count: 1 } },
    launches: [{ entry, grid: [1], block: [1], args: ["out"], ...launch }],
    ...changes,
  };
}
