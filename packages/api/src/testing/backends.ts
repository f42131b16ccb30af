import type { BackendName } from "@ptxkit/backend";
import { CudaDriver, createContext } from "../backends/index.ts";
import type { CudaContext } from "../context.ts";
import type { ContextOptions } from "../context-options.ts";

/** The `test` of uvu, node:test, Vitest or Jest, or Mocha's `it`. */
export type DefineTest = (name: string, body: () => Promise<void>) => unknown;

let hasSaidSkipped = false;

/** The emulator, and `cuda` where there is a GPU. Where there is none it says so, once. */
export function availableBackends(): BackendName[] {
  if (CudaDriver.isAvailable) return ["emulator", "cuda"];
  if (!hasSaidSkipped) console.warn("ptxkit: there is no CUDA driver or device here, so the GPU part is skipped");
  hasSaidSkipped = true;
  return ["emulator"];
}

/** Defines "name [emulator]", and "name [cuda]" where there is a GPU. Each run has a context of its own. */
export function testOnBackends(
  test: DefineTest,
  name: string,
  body: (context: CudaContext) => unknown,
  options: Omit<ContextOptions, "backend"> = {},
): void {
  for (const backend of availableBackends()) {
    test(`${name} [${backend}]`, async () => {
      const context = createContext({ ...options, backend });
      try {
        await body(context);
      } finally {
        context.dispose();
      }
    });
  }
}
