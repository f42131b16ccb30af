import { type CudaErrorCode, type CudaExceptionOptions, CudaModuleLoadException } from "@ptxkit/backend";
import type { Diagnostic } from "@ptxkit/parser";
import type { JittedModule } from "./jitted-module.ts";
import type { JitTuning } from "./tuning.ts";

/** How a compilation went. */
export interface JitResult<Module extends JittedModule | null = JittedModule> {
  /** The explicit target, or else the context's device. */
  readonly target: string;
  readonly optimizationLevel: number;
  readonly tuning: JitTuning;
  readonly wallTimeMs: number;
  /** Null when empty. */
  readonly infoLog: string | null;
  /** Null when empty. */
  readonly errorLog: string | null;
  /** What the logs say about the PTX, as data. */
  readonly diagnostics: readonly Diagnostic[];
  /** After tuning. Empty for a cubin or a fatbin. */
  readonly ptx: string;
  /** The CUresult's number: 0 for success. */
  readonly errorCode: number;
  /** Null after a failure. */
  readonly module: Module;
}

/** A module that did not load, with the account of its compilation. */
export class JitException extends CudaModuleLoadException {
  override readonly name: string = "JitException";
  readonly jitResult: JitResult<null>;

  constructor(code: CudaErrorCode, message: string, jitResult: JitResult<null>, options?: CudaExceptionOptions) {
    const { infoLog, errorLog, diagnostics, errorCode } = jitResult;
    super(code, message, { ...options, infoLog, errorLog, diagnostics, errorCode });
    // Not enumerable, or printing an uncaught exception would print all the PTX.
    this.jitResult = jitResult;
    Object.defineProperty(this, "jitResult", { enumerable: false });
  }
}
