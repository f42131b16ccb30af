import type { Diagnostic } from "@ptxkit/parser";
import { type CudaErrorCode, ERROR_CODES, FATAL_CODES } from "./error-codes.ts";

export interface CudaExceptionOptions {
  readonly cause?: unknown;
  readonly diagnostics?: readonly Diagnostic[];
  /** The driver's number, where it is not the one that belongs to the name. */
  readonly errorCode?: number;
}

/** Every failure of a device, real or emulated, and every refusal of a call that would not have worked on one. */
export class CudaException extends Error {
  override readonly name: string = "CudaException";
  /** The CUresult's name, such as "CUDA_ERROR_ILLEGAL_ADDRESS". */
  readonly code: CudaErrorCode;
  /** The CUresult's number, such as 700. */
  readonly errorCode: number;
  /** Whether this error ends every context on a real GPU. The emulator stays usable either way. */
  readonly fatal: boolean;
  readonly diagnostics: readonly Diagnostic[];

  constructor(code: CudaErrorCode, message: string, options: CudaExceptionOptions = {}) {
    super(message, options.cause === undefined ? undefined : { cause: options.cause });
    this.code = code;
    this.errorCode = options.errorCode ?? ERROR_CODES[code];
    this.fatal = FATAL_CODES.has(code);
    this.diagnostics = options.diagnostics ?? [];
  }
}

export interface CudaModuleLoadExceptionOptions extends CudaExceptionOptions {
  readonly infoLog?: string | null;
  readonly errorLog?: string | null;
}

/** A module that did not load. An empty log is null. */
export class CudaModuleLoadException extends CudaException {
  override readonly name: string = "CudaModuleLoadException";
  readonly infoLog: string | null;
  readonly errorLog: string | null;

  constructor(code: CudaErrorCode, message: string, options: CudaModuleLoadExceptionOptions = {}) {
    super(code, message, options);
    this.infoLog = options.infoLog || null;
    this.errorLog = options.errorLog || null;
  }
}

/** A wrong argument or option. */
export function invalidValue(message: string): CudaException {
  return new CudaException("CUDA_ERROR_INVALID_VALUE", message);
}

/** A value as an error message shows it: short, and with its type plain to see. */
export function describeValue(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) {
    const isShort = value.length <= 4 && value.every((element) => typeof element === "number");
    return isShort ? `[${value.join(", ")}]` : `an array of ${value.length}`;
  }
  const className = Object.getPrototypeOf(value)?.constructor?.name ?? "Object";
  if (className === "Object") return "an object";
  return `${/^[AEIO]/.test(className) ? "an" : "a"} ${className}`;
}
