#!/usr/bin/env node
// Starts the command's bundle through V8's code cache, as compiling it takes longer than most launches do.
// A command's first run leaves the cache in the package's own folder, if that can be written.

import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";

/** Set by the build. V8 itself tells sources apart only by their length. */
declare const BUNDLE_HASH: string;

const bundle = join(__dirname, "commands.cjs");
const command = /^[a-z-]{1,16}$/.exec(process.argv[2] ?? "")?.[0] ?? "other";
const cacheFile = join(__dirname, ".code-cache", `${command}-${BUNDLE_HASH}-${process.version}-${process.arch}`);
const usesCache = !process.env.NODE_DISABLE_COMPILE_CACHE && !process.env.NODE_OPTIONS && process.execArgv.length === 0;

function readCache(): Buffer | undefined {
  try {
    return usesCache ? readFileSync(cacheFile) : undefined;
  } catch {
    return undefined;
  }
}

/** At exit, so that it holds every function that ran. In one step, as V8 does not notice a torn cache. */
function writeCache(script: Script): void {
  // V8 takes a cache only under the flags that it was made with, and before Node 22 the emulator sets this one.
  if (Number.parseInt(process.versions.node, 10) < 22) {
    require("node:v8").setFlagsFromString("--no-experimental-wasm-relaxed-simd");
  }
  try {
    mkdirSync(dirname(cacheFile), { recursive: true });
    writeFileSync(`${cacheFile}.${process.pid}`, script.createCachedData());
    renameSync(`${cacheFile}.${process.pid}`, cacheFile);
  } catch {
    // An installation that cannot be written just starts more slowly.
  }
}

const cachedData = readCache();
const source = `(function (require, __filename) {${readFileSync(bundle, "utf8")}\n})`;
const script = new Script(source, { filename: bundle, cachedData });
if (usesCache && (!cachedData || script.cachedDataRejected)) {
  process.on("exit", (status) => status === 0 && writeCache(script));
}
script.runInThisContext()(require, bundle);
