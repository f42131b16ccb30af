// Builds the interpreter, and the program of a worker thread, into generated/. While editing, `--only VARIANT` leaves
// the other builds as they are, and `--cache FOLDER` keeps every binary by the hash of its sources, for going back and
// forth between branches.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { MAX_PAGES } from "../src/runtime/heap.ts";
import { bundleWorker } from "./bundle-worker.ts";
import { generateAbi } from "./generate-abi.ts";
import { generateApproximations } from "./generate-approximations.ts";
import { generateDispatch, generateExports } from "./generate-dispatch.ts";

const PACKAGE = fileURLToPath(new URL("..", import.meta.url));
const GENERATED = join(PACKAGE, "generated");

const { only, cache } = parseArgs({ options: { only: { type: "string" }, cache: { type: "string" } } }).values;

const SOURCES: Record<string, string> = {
  "abi.ts": generateAbi(),
  "approximations.ts": generateApproximations(),
  "dispatch.ts": generateDispatch(),
  "exports.ts": generateExports(),
};

function interpreter(flags: { RELAXED_FMA: boolean; OBSERVED: boolean }): string[] {
  return [
    ["generated/exports.ts", "--importMemory", "--noExportMemory", "--maximumMemory", String(MAX_PAGES)],
    ["--enable", flags.RELAXED_FMA ? "simd,threads,relaxed-simd" : "simd,threads"],
    flags.OBSERVED ? ["assembly/observed.ts"] : [],
    Object.entries(flags).flatMap(([name, value]) => ["--use", `${name}=${Number(value)}`]),
  ].flat();
}

/** The compiler's arguments for each binary: three builds of the one interpreter, and the test that picks among them. */
const VARIANTS: Record<string, string[]> = {
  fused: interpreter({ RELAXED_FMA: true, OBSERVED: false }),
  portable: interpreter({ RELAXED_FMA: false, OBSERVED: false }),
  observed: interpreter({ RELAXED_FMA: false, OBSERVED: true }),
  probe: ["assembly/probe.ts", "--enable", "simd,relaxed-simd"],
};

const COMMON_ARGUMENTS = [
  ["--optimizeLevel", "3", "--shrinkLevel", "0", "--noAssert", "--runtime", "stub", "--use", "abort="],
  // Warnings about embeddings without v128 and about memory64, neither of which concerns us.
  ["--disableWarning", "112", "--disableWarning", "201"],
].flat();

function hashOfSources(argv: readonly string[]): string {
  const hash = createHash("sha256").update(JSON.stringify([argv, SOURCES]));
  const folder = join(PACKAGE, "assembly");
  for (const file of readdirSync(folder, { recursive: true, encoding: "utf8" }).sort()) {
    if (file.endsWith(".ts")) hash.update(readFileSync(join(folder, file)));
  }
  return hash.digest("hex");
}

async function compile(argv: string[]): Promise<Uint8Array> {
  const { default: asc } = await import("assemblyscript/asc");
  let binary: Uint8Array = new Uint8Array();
  const { error } = await asc.main([...argv, "--baseDir", PACKAGE, "--outFile", "binary.wasm"], {
    stderr: process.stderr,
    writeFile: (_name, contents) => {
      if (typeof contents !== "string") binary = contents;
    },
  });
  if (error) throw new Error(`the interpreter did not compile: ${error.message}`);
  return binary;
}

async function compileOrRecall(argv: string[], hash: string): Promise<Uint8Array> {
  if (cache === undefined) return compile(argv);
  const file = join(cache, `${hash}.wasm`);
  mkdirSync(cache, { recursive: true });
  if (!existsSync(file)) writeFileSync(file, await compile(argv));
  return readFileSync(file);
}

async function buildVariant(name: string, argv: string[]): Promise<void> {
  const output = join(GENERATED, `${name}.ts`);
  const hash = hashOfSources(argv);
  const stamp = `// ${hash}\n`;
  if (existsSync(output) && readFileSync(output, "utf8").startsWith(stamp)) return;
  const base64 = Buffer.from(await compileOrRecall(argv, hash)).toString("base64");
  writeFileSync(output, `${stamp}export const ${name}: string = "${base64}";\n`);
}

mkdirSync(GENERATED, { recursive: true });
for (const [name, text] of Object.entries(SOURCES)) writeFileSync(join(GENERATED, name), text);
for (const [name, argv] of Object.entries(VARIANTS)) {
  const skipped = only !== undefined && only !== name && existsSync(join(GENERATED, `${name}.ts`));
  if (!skipped) await buildVariant(name, [...argv, ...COMMON_ARGUMENTS]);
}
writeFileSync(join(GENERATED, "worker.ts"), await bundleWorker());
