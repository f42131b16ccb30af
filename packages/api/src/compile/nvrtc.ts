import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type * as Koffi from "koffi";
import type { CompileJob, Compiler } from "./options.ts";
import { toolkitFolders } from "./toolkit.ts";

type Library = ReturnType<typeof Koffi.load>;

const NVRTC_SUCCESS = 0;
const LIBRARY_NAMES =
  process.platform === "win32"
    ? ["nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"]
    : ["libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2"];

export function findNvrtc(): Compiler | undefined {
  const koffi: typeof Koffi = createRequire(import.meta.url)("koffi");
  const { PTXKIT_NVRTC_LIBRARY } = process.env;
  const folders = toolkitFolders().flatMap((toolkit) => ["lib64", "lib", "bin"].map((sub) => join(toolkit, sub)));
  const installed = folders.flatMap((folder) => LIBRARY_NAMES.map((name) => join(folder, name)));
  for (const path of PTXKIT_NVRTC_LIBRARY ? [PTXKIT_NVRTC_LIBRARY] : [...LIBRARY_NAMES, ...installed]) {
    let library: Library;
    try {
      library = koffi.load(path);
    } catch {
      continue;
    }
    return (job) => compileWith(library, { ...job, includeDirs: [...job.includeDirs, ...toolkitHeaders(path)] });
  }
  return undefined;
}

/** NVRTC does not look for the toolkit's headers, such as cuda_fp16.h, by itself. */
function toolkitHeaders(libraryPath: string): string[] {
  const ownToolkit = dirname(libraryPath) === "." ? [] : [dirname(dirname(libraryPath))];
  const headers = [...ownToolkit, ...toolkitFolders()]
    .map((toolkit) => join(toolkit, "include"))
    .find((folder) => existsSync(join(folder, "cuda_fp16.h")));
  return headers ? [headers, join(headers, "cccl")] : [];
}

function compileWith(library: Library, { source, includeDirs, flags }: CompileJob): ReturnType<Compiler> {
  const create = library.func(
    "int nvrtcCreateProgram(_Out_ void **, const char *, const char *, int, const char **, const char **)",
  );
  const compile = library.func("int nvrtcCompileProgram(void *, int, const char **)");
  const destroy = library.func("int nvrtcDestroyProgram(_Inout_ void **)");
  const describe = library.func("const char *nvrtcGetErrorString(int)");

  const program = [null];
  const created = create(program, source, "source.cu", 0, null, null);
  if (created !== NVRTC_SUCCESS) return { log: describe(created) };
  try {
    const options = [...flags, ...includeDirs.map((folder) => `--include-path=${folder}`)];
    const status = compile(program[0], options.length, options);
    const log = readText(library, "nvrtcGetProgramLog", program[0]).trim();
    if (status !== NVRTC_SUCCESS) return { log: log || describe(status) };
    return { ptx: readText(library, "nvrtcGetPTX", program[0]), log };
  } finally {
    destroy(program);
  }
}

/** Each of NVRTC's texts has one call for its size, terminator included, and one for its bytes. */
function readText(library: Library, getter: string, program: unknown): string {
  const size = [0];
  library.func(`int ${getter}Size(void *, _Out_ size_t *)`)(program, size);
  const bytes = Buffer.alloc(Math.max(Number(size[0]), 1));
  library.func(`int ${getter}(void *, void *)`)(program, bytes);
  return bytes.toString("utf8", 0, bytes.length - 1);
}
