// Builds the fake driver, and runs scenarios against it. Each runs in a process of its own, because a process loads
// one driver for good and a fault lasts as long.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as assert from "uvu/assert";

export const here = (name) => fileURLToPath(new URL(name, import.meta.url));

export function hasProgram(name) {
  return spawnSync(name, ["--version"]).status === 0;
}

let folder: string;

export function scratch(name) {
  if (!folder) {
    folder = mkdtempSync(join(tmpdir(), "ptxkit-driver-"));
    process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  }
  return join(folder, name);
}

let library: string;

export function fakeLibrary() {
  if (!library) {
    library = scratch("libcuda.so");
    execFileSync("cc", ["-shared", "-fPIC", "-o", library, here("fake-cuda.c")]);
  }
  return library;
}

/** Runs a script with the fake as its driver, and returns what it printed. */
export function runWithFake(script, args = [], env = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--expose-gc", "--import", "tsx", script, ...args], {
    env: { ...process.env, PTXKIT_CUDA_LIBRARY: fakeLibrary(), ...env },
    encoding: "utf8",
  });
  assert.is(status, 0, stdout + stderr);
  assert.is(stderr, "");
  return stdout;
}
