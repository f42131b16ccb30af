import { createRequire } from "node:module";

/** Node 20 needs a flag for relaxed SIMD. Later versions have it on, and complain of the flag. */
export function enableRelaxedSimd(): void {
  // Loaded here because node:v8 takes milliseconds to import.
  const v8: typeof import("node:v8") = createRequire(import.meta.url)("node:v8");
  v8.setFlagsFromString("--experimental-wasm-relaxed-simd");
}
