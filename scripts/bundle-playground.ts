// The playground as four static files, which work from any host and from a folder.

import { copyFileSync, mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { DIST, ROOT } from "./workspace.ts";

const SOURCES = join(ROOT, "packages/playground/src");

const FOR_PAGE: BuildOptions = {
  absWorkingDir: ROOT,
  tsconfig: join(ROOT, "tsconfig.json"),
  bundle: true,
  minify: true,
  target: ["es2022", "chrome123", "firefox120", "safari17.5"],
  logLevel: "warning",
};

/** The page takes a few functions from the packages. It should not get the parser with them, as the worker has it. */
const PACKAGES_ARE_PURE: Plugin = {
  name: "packages-are-pure",
  setup({ onResolve }) {
    onResolve({ filter: /^\.\.?\/.*\.ts$/ }, ({ path, resolveDir }) => {
      return resolveDir.startsWith(SOURCES) ? undefined : { path: join(resolveDir, path), sideEffects: false };
    });
  },
};

/** The debugger runs only the observed build of the interpreter, and the others are a third of the worker. */
const ONLY_OBSERVED_BUILD: Plugin = {
  name: "only-observed-build",
  setup({ onLoad }) {
    onLoad({ filter: /[\\/]generated[\\/](fused|portable)\w*\.ts$/ }, ({ path }) => {
      return { contents: `export const ${basename(path, ".ts")} = "";` };
    });
  },
};

export async function bundlePlayground(): Promise<void> {
  const folder = join(DIST, "playground");
  mkdirSync(folder, { recursive: true });
  for (const file of ["index.html", "icon.svg"]) copyFileSync(join(SOURCES, file), join(folder, file));
  const worker = await build({
    ...FOR_PAGE,
    entryPoints: [join(SOURCES, "worker/main.ts")],
    plugins: [ONLY_OBSERVED_BUILD],
    write: false,
  });
  await build({
    ...FOR_PAGE,
    entryPoints: ["main.tsx", "styles/index.css"].map((source) => ({ in: join(SOURCES, source), out: "playground" })),
    outdir: folder,
    loader: { ".ptx": "text" },
    plugins: [PACKAGES_ARE_PURE],
    define: { WORKER_SOURCE: JSON.stringify(worker.outputFiles[0].text) },
  });
}
