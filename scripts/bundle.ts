import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";
import type { Entry } from "./entries.ts";
import { DIST, ROOT } from "./workspace.ts";

const COMMON: BuildOptions = {
  absWorkingDir: ROOT,
  tsconfig: join(ROOT, "tsconfig.json"),
  bundle: true,
  format: "esm",
  // Entries share chunks, so a class is the same class through each of them.
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
  mainFields: ["module", "main"],
  // Names stay, so that stack traces and error messages can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  logLevel: "warning",
};

/** Bundled CommonJS libraries call `require` for Node's own modules, which an ES module lacks. */
const REQUIRE_SHIM =
  'import { createRequire as createShimRequire } from "node:module";const require = createShimRequire(import.meta.url);';

export async function bundleForNode(entries: readonly Entry[]): Promise<void> {
  await build({
    ...COMMON,
    entryPoints: entries.map(({ name, source }) => ({ in: source, out: name })),
    outdir: DIST,
    platform: "node",
    target: "node20",
    external: ["koffi"],
    banner: { js: REQUIRE_SHIM },
  });
}

export async function bundleForBrowser(entries: readonly Entry[]): Promise<void> {
  await build({
    ...COMMON,
    entryPoints: entries.flatMap(({ name, browserSource }) => (browserSource ? { in: browserSource, out: name } : [])),
    outdir: join(DIST, "browser"),
    platform: "browser",
    target: "es2022",
  });
}
