#!/usr/bin/env node
// Starts the command's bundle through V8's code cache, as compiling it takes longer than most launches do.
// A command's first run leaves the cache in the package's own folder, if that can be written.

import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

/** Set by the build. V8 itself tells sources apart only by their length. */
declare const BUNDLE_HASH: string;

const bundle = join(__dirname, "commands.cjs");
const command = /^[a-z][a-z-]{0,15}$/.exec(process.argv[2] ?? "")?.[0] ?? "other";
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
  try {
    mkdirSync(dirname(cacheFile), { recursive: true });
    writeFileSync(`${cacheFile}.${process.pid}`, script.createCachedData());
    renameSync(`${cacheFile}.${process.pid}`, cacheFile);
  } catch {
    // An installation that cannot be written just starts more slowly.
  }
}

/** V8 takes a cache only under the flags that it was made with, so all are set before it is read. */
function setFlags(): void {
  // Once a flag has changed, Node compiles its own modules without their cache. So those that every command needs
  // come first.
  require("node:module");
  require("node:perf_hooks");
  if (process.stdout.isTTY) require("node:tty");
  // A process cannot exit while V8 optimises the interpreter's loop, which by default it starts on after a few
  // instructions. This puts that off by about a millisecond.
  setFlagsFromString("--wasm-tiering-budget=200000000");
  // The emulator would set this one later.
  if (Number.parseInt(process.versions.node, 10) < 22) setFlagsFromString("--experimental-wasm-relaxed-simd");
}

setFlags();
const cachedData = readCache();
const script = new Script(readFileSync(bundle).toString("latin1"), { filename: bundle, cachedData });
if (usesCache && (!cachedData || script.cachedDataRejected)) {
  process.on("exit", (status) => status === 0 && writeCache(script));
}
// Once nothing is left to do, tearing the heap down in good order only costs time.
process.on("beforeExit", () => process.exit());
script.runInThisContext()(require, pathToFileURL(bundle).href);
