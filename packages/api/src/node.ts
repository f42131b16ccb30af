// The package's main entry under Node: the portable API, and what needs a process.

export { compileCuda } from "./compile/compile-cuda.ts";
export type { CompileOptions, CompileResult } from "./compile/options.ts";
export * from "./index.ts";
