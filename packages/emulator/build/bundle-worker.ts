import { fileURLToPath } from "node:url";
import { build, type Plugin } from "esbuild";

/** A worker is sent the interpreter, and needs none of the tables that modules beside its own build at import. */
const ONLY_WHAT_IS_USED: Plugin = {
  name: "only-what-is-used",
  setup({ onResolve, resolve }) {
    onResolve({ filter: /^[.@]/ }, async ({ path, pluginData, resolveDir, kind }) => {
      if (pluginData || kind === "entry-point") return undefined;
      return { ...(await resolve(path, { resolveDir, kind, pluginData: true })), sideEffects: false };
    });
  },
};

/** A module that holds the whole program of a worker thread as a string. */
export async function bundleWorker(): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL("../src/threads/worker.ts", import.meta.url))],
    tsconfig: fileURLToPath(new URL("../../../tsconfig.json", import.meta.url)),
    plugins: [ONLY_WHAT_IS_USED],
    bundle: true,
    platform: "node",
    target: "node20",
    minifyWhitespace: true,
    minifySyntax: true,
    write: false,
  });
  return `export const workerSource: string = ${JSON.stringify(outputFiles[0].text)};\n`;
}
