import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import type { CompileJob, Compiler } from "./options.ts";
import { toolkitFolders } from "./toolkit.ts";

const IS_WINDOWS = process.platform === "win32";
const MAX_LOG_BYTES = 64 << 20;

export function findNvcc(): Compiler | undefined {
  const { PTXKIT_NVCC, PATH = "" } = process.env;
  const folders = [...PATH.split(delimiter).filter(Boolean), ...toolkitFolders().map((folder) => join(folder, "bin"))];
  const candidates = PTXKIT_NVCC ? [PTXKIT_NVCC] : folders.map((bin) => join(bin, IS_WINDOWS ? "nvcc.exe" : "nvcc"));
  const nvcc = candidates.find((path) => existsSync(path));
  return nvcc === undefined ? undefined : (job) => compileWith(nvcc, job);
}

function compileWith(nvcc: string, { source, includeDirs, flags }: CompileJob): ReturnType<Compiler> {
  // Loaded here because it takes milliseconds to import.
  const { spawnSync }: typeof import("node:child_process") = createRequire(import.meta.url)("node:child_process");
  const folder = mkdtempSync(join(tmpdir(), "ptxkit-"));
  try {
    const input = join(folder, "source.cu");
    const output = join(folder, "source.ptx");
    writeFileSync(input, source);
    // nvcc hands its -I options to a shell, which would act on a `$` in a name. The preprocessor reads this itself.
    const variable = IS_WINDOWS ? "INCLUDE" : "CPATH";
    const searchPath = [...includeDirs, process.env[variable]].filter(Boolean).join(delimiter);
    const { status, stdout, stderr, error } = spawnSync(nvcc, ["--ptx", ...flags, "-o", output, input], {
      env: { ...process.env, [variable]: searchPath },
      encoding: "utf8",
      maxBuffer: MAX_LOG_BYTES,
    });
    if (error) return { log: `${nvcc} did not run: ${error.message}` };
    const log = (stdout + stderr).replaceAll(` in the compilation of "${input}"`, "").trim();
    return { ptx: status === 0 && existsSync(output) ? readFileSync(output, "utf8") : undefined, log };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
