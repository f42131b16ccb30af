import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import type { Entry } from "./entries.ts";
import { DIST, ROOT } from "./workspace.ts";

const COMMON: BuildOptions = {
  absWorkingDir: ROOT,
  tsconfig: join(ROOT, "tsconfig.json"),
  bundle: true,
  mainFields: ["module", "main"],
  // Names stay, so that stack traces and error messages can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  logLevel: "warning",
};

const FOR_NODE: BuildOptions = { ...COMMON, platform: "node", target: "node20", external: ["koffi"] };

/** Entries share chunks, so that a class is one class through all of them. Chunks lie beside the entries. */
const SPLIT: BuildOptions = { format: "esm", splitting: true };

export async function bundleForNode(entries: readonly Entry[]): Promise<void> {
  const entryPoints = entries.map(({ name, source }) => ({ in: source, out: name }));
  await build({ ...FOR_NODE, ...SPLIT, entryPoints, outdir: DIST });
}

export async function bundleForBrowser(entries: readonly Entry[]): Promise<void> {
  const entryPoints = entries.flatMap(({ name, browserSource }) =>
    browserSource ? { in: browserSource, out: name } : [],
  );
  await build({
    ...COMMON,
    ...SPLIT,
    entryPoints,
    outdir: join(DIST, "browser"),
    platform: "browser",
    target: "es2022",
  });
}

/** Moves generated Wasm into files of its own. Inside the script, V8 would also copy it into and out of its cache. */
const WASM_BESIDE_SCRIPT: Plugin = {
  name: "wasm-beside-script",
  setup({ onLoad }) {
    onLoad({ filter: /[\\/]generated[\\/][\w-]+\.ts$/ }, ({ path }) => {
      const source = readFileSync(path, "utf8");
      const contents = source.replace(/(\w+): string = "(AGFzbQ[^"]*)"/g, (whole, name: string, base64: string) => {
        if (base64.length < 10_000) return whole;
        writeFileSync(join(DIST, `${name}.wasm.base64`), base64);
        return `${name} = require("node:fs").readFileSync(new URL("${name}.wasm.base64", import.meta.url), "latin1")`;
      });
      return { contents, loader: "ts" };
    });
  },
};

/** One script that gives a function, as only a script can use V8's code cache on Node 20. */
export async function bundleCommand(hash: string): Promise<void> {
  await build({
    ...FOR_NODE,
    entryPoints: ["packages/cli/src/main.ts"],
    outfile: join(DIST, "commands.cjs"),
    format: "cjs",
    plugins: [WASM_BESIDE_SCRIPT],
    supported: { "dynamic-import": false },
    // Its own bundle starts sooner than its 270 modules do.
    alias: { chevrotain: "./node_modules/chevrotain/lib/chevrotain.mjs" },
    define: { "import.meta.url": "bundleUrl" },
    banner: { js: '(function (require, bundleUrl) {"use strict";' },
    footer: { js: "})" },
  });
  await build({
    ...FOR_NODE,
    entryPoints: ["packages/cli/src/bin.ts"],
    outfile: join(DIST, "cli.cjs"),
    format: "cjs",
    define: { BUNDLE_HASH: JSON.stringify(hash.slice(0, 12)) },
  });
}
