import { dirname, resolve } from "node:path";
import { CudaException, describeValue, invalidValue } from "@ptxkit/backend";
import { within } from "../data/data-error.ts";
import { readUserFile } from "../data/files.ts";
import { MAX_TEXT_FILE_BYTES } from "../data/limits.ts";
import { decodeText } from "../data/text.ts";
import { checkChoice, checkOptions } from "../validation.ts";
import { findNvcc } from "./nvcc.ts";
import { findNvrtc } from "./nvrtc.ts";
import { COMPILERS, type CompileOptions, type CompileResult, type Compiler } from "./options.ts";

const OPTION_NAMES = new Set(["arch", "defines", "includeDirs", "flags", "file", "compiler"]);

/**
 * Compiles CUDA C++ to PTX with line information, through nvcc or NVRTC. Neither needs a GPU.
 * Throws `CUDA_ERROR_INVALID_SOURCE` with the compiler's messages, or `CUDA_ERROR_JIT_COMPILER_NOT_FOUND`.
 */
export function compileCuda(source: string, options: CompileOptions = {}): CompileResult {
  validate(source, options);
  const { arch, defines = {}, includeDirs = [], flags = [], file = "kernel.cu" } = options;
  const hasLineFlag = flags.some((flag) => /^(-G|--device-debug|-lineinfo|--generate-line-info)$/.test(flag));
  // As text in the source, a define may hold commas, quotes and whatever else a command line would act on.
  const prelude = [...Object.entries(defines).map(defineLine), `#line 1 ${JSON.stringify(file)}`];
  const { ptx, log } = findCompiler(options.compiler)({
    source: [...prelude, source.replace(/^\ufeff/, ""), ""].join("\n"),
    includeDirs: includeDirs.map((folder) => resolve(folder)),
    flags: [
      ...(arch ? [`--gpu-architecture=${arch.replace("sm_", "compute_")}`] : []),
      ...(hasLineFlag ? [] : ["--generate-line-info"]),
      ...flags,
    ],
  });
  if (ptx === undefined) throw new CudaException("CUDA_ERROR_INVALID_SOURCE", `${file} did not compile:\n${log}`);
  return { ptx, log };
}

/** @internal Also finds the headers beside the file. */
export function compileCudaFile(file: string, options: CompileOptions = {}): CompileResult {
  const bytes = readUserFile(file, MAX_TEXT_FILE_BYTES);
  const source = within(file, () => decodeText(bytes));
  return compileCuda(source, { ...options, file, includeDirs: [dirname(file), ...(options.includeDirs ?? [])] });
}

function defineLine([name, value]: [string, string | number]): string {
  if (!/^[A-Za-z_]\w*(\([\w, .]*\))?$/.test(name)) throw invalidValue(`${describeValue(name)} cannot name a macro`);
  if (/[\r\n]|\\$/.test(String(value))) throw invalidValue(`the value of the macro ${name} must be one whole line`);
  return `#define ${name} ${value}`;
}

function validate(source: unknown, options: CompileOptions): void {
  if (typeof source !== "string") throw invalidValue(`compileCuda takes source text; got ${describeValue(source)}`);
  checkOptions(options, OPTION_NAMES, "the options of compileCuda");
  const { arch, compiler } = options;
  if (arch !== undefined && !/^(sm|compute)_\d+[a-z]?$/.test(arch)) {
    throw invalidValue(`arch must be a name such as "sm_80"; got ${describeValue(arch)}`);
  }
  if (compiler !== undefined) checkChoice(compiler, "compiler", COMPILERS);
  for (const name of ["includeDirs", "flags"] as const) {
    const list = options[name] ?? [];
    if (Array.isArray(list) && list.every((item) => typeof item === "string")) continue;
    throw invalidValue(`${name} must be an array of strings; got ${describeValue(list)}`);
  }
}

function findCompiler(wanted: CompileOptions["compiler"]): Compiler {
  const found = (wanted !== "nvrtc" && findNvcc()) || (wanted !== "nvcc" && findNvrtc());
  if (found) return found;
  throw new CudaException(
    "CUDA_ERROR_JIT_COMPILER_NOT_FOUND",
    `compiling CUDA C++ needs ${wanted ?? "nvcc or NVRTC"}, which was not found. No GPU is needed: install the CUDA ` +
      'Toolkit, or run "conda install -c conda-forge cuda-nvcc". If you have one already, put nvcc on the PATH, or ' +
      "set CUDA_HOME, PTXKIT_NVCC or PTXKIT_NVRTC_LIBRARY.",
  );
}
