import { writeFileSync } from "node:fs";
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

/** A process needs one build of the interpreter at most. Inside a script, V8 would have to scan them all. */
const WASM_BESIDE_SCRIPT: Plugin = {
  name: "wasm-beside-script",
  setup({ onLoad }) {
    onLoad({ filter: /[\\/]runtime[\\/]binaries\.ts$/ }, async () => {
      const { BINARY_NAMES, binaryOf } = await import("../packages/emulator/src/runtime/binaries.ts");
      for (const name of BINARY_NAMES) writeFileSync(join(DIST, `${name}.wasm`), binaryOf(name));
      // Spelt out, so that a user's bundler can see which files are needed.
      const urls = BINARY_NAMES.map((name) => `${name}: () => new URL("./${name}.wasm", import.meta.url)`);
      const contents = `
        import { readFileSync } from "node:fs";
        const URLS = { ${urls.join(", ")} };
        export const binaryOf = (name) => readFileSync(URLS[name]());`;
      return { contents };
    });
  },
};

const FOR_NODE: BuildOptions = {
  ...COMMON,
  platform: "node",
  target: "node20",
  external: ["koffi"],
  plugins: [WASM_BESIDE_SCRIPT],
};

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

/** Commander imports this for external commands, of which we have none, and it takes milliseconds to load. */
const WITHOUT_EXTERNAL_COMMANDS: Plugin = {
  name: "without-external-commands",
  setup({ onResolve, onLoad }) {
    const namespace = "unused";
    onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes("commander") ? { path, namespace } : undefined,
    );
    onLoad({ filter: /./, namespace }, () => ({ contents: "" }));
  },
};

/** One script that gives a function, as only a script can use V8's code cache on Node 20. */
export async function bundleCommand(hash: string): Promise<void> {
  await build({
    ...FOR_NODE,
    entryPoints: ["packages/cli/src/main.ts"],
    outfile: join(DIST, "commands.cjs"),
    format: "cjs",
    plugins: [WASM_BESIDE_SCRIPT, WITHOUT_EXTERNAL_COMMANDS],
    supported: { "dynamic-import": false },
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
