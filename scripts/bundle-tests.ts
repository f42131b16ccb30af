// Under tsx, each test process would spend over a second finding and loading the same few hundred modules.

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type Plugin } from "esbuild";
import { ROOT } from "./workspace.ts";

const BUNDLES = join(ROOT, "generated/tests");

/** Modules find their fixtures beside their sources. */
const KEEP_SOURCE_URLS: Plugin = {
  name: "keep-source-urls",
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replaceAll("import.meta.url", JSON.stringify(pathToFileURL(path).href)),
      loader: "ts",
    }));
  },
};

export async function bundleTests(files: readonly string[]): Promise<void> {
  rmSync(BUNDLES, { recursive: true, force: true });
  await build({
    absWorkingDir: ROOT,
    tsconfig: join(ROOT, "tsconfig.json"),
    entryPoints: [...files],
    outbase: "tests",
    outdir: BUNDLES,
    plugins: [KEEP_SOURCE_URLS],
    bundle: true,
    splitting: true,
    packages: "external",
    format: "esm",
    platform: "node",
    target: "node20",
    sourcemap: true,
    sourcesContent: false,
  });
}

/** Node's arguments for running the bundle of a file under tests/. */
export function argumentsFor(file: string): string[] {
  return ["--enable-source-maps", join(BUNDLES, file.replace(/^tests\/(.*)\.ts$/, "$1.js"))];
}
