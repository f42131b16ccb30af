// The raw layer: the driver's functions, returning their CUresult. Nothing is loaded before the first call.

import { createRequire } from "node:module";
import type * as Koffi from "koffi";
import { type CType, type FunctionName, type Functions, KOFFI_TYPES, SIGNATURES } from "./functions.ts";

let koffiModule: typeof Koffi | undefined;
let library: Koffi.LibraryHandle | undefined;

export function koffi(): typeof Koffi {
  koffiModule ??= createRequire(import.meta.url)("koffi") as typeof Koffi;
  return koffiModule;
}

export function libraryPath(): string {
  return process.env.PTXKIT_CUDA_LIBRARY || (process.platform === "win32" ? "nvcuda.dll" : "libcuda.so.1");
}

/** Throws unless the library is there and is a driver. */
export function loadLibrary(): Koffi.LibraryHandle {
  if (library) return library;
  if (koffi().sizeof("void *") !== 8) throw new Error("the CUDA driver needs a 64-bit process");
  const candidate = koffi().load(libraryPath());
  candidate.symbol("cuInit");
  library = candidate;
  return library;
}

// No type is registered by name: koffi's names are shared with every other user of koffi in the process.
function koffiType(type: CType): string {
  if (type === "const char *") return "str";
  return type.endsWith("*") ? "void *" : KOFFI_TYPES[type as keyof typeof KOFFI_TYPES];
}

type RawFunction = (...args: unknown[]) => number;

/** A symbol is looked up at its first call, so an older driver lacks only what needs the newer function. */
function bindOnFirstCall(name: FunctionName): RawFunction {
  return (...args) => {
    functions[name] = loadLibrary().func(name, "int32_t", SIGNATURES[name].map(koffiType));
    return functions[name](...args);
  };
}

export const FUNCTION_NAMES = Object.keys(SIGNATURES) as FunctionName[];

const functions: Record<string, RawFunction> = Object.fromEntries(
  FUNCTION_NAMES.map((name) => [name, bindOnFirstCall(name)]),
);

export const raw = functions as Functions<number>;

/** Where an array's bytes lie, for a struct that points at them. The caller keeps the array alive. */
export function hostAddress(array: ArrayBufferView): bigint {
  return koffi().address(array);
}

export function stringAt(address: bigint): string {
  return koffi().decode.string(address);
}
