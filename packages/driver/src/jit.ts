// Handing an image to the driver's compiler, and getting its logs back whole.

import { type CudaException, CudaModuleLoadException, type ModuleRequest } from "@ptxkit/backend";
import { asciiPtx, type Diagnostic } from "@ptxkit/parser";
import { checkComplete } from "./binaries.ts";
import { cu, getHandle } from "./calls.ts";
import * as C from "./raw/constants.ts";
import { hostAddress } from "./raw/library.ts";

const FIRST_LOG_BYTES = 2 ** 16;
const LARGEST_LOG_BYTES = 2 ** 28;
/** The driver stops at a message that does not fit, so a log with less room than this may have been cut. */
const LOG_MARGIN_BYTES = 2 ** 14;

interface Attempt {
  readonly outcome: bigint | CudaException;
  readonly infoLog: string;
  readonly errorLog: string;
  readonly isCut: boolean;
}

function attempt(image: Uint8Array, request: ModuleRequest, logBytes: number): Attempt {
  const logs = [Buffer.alloc(logBytes + 1), Buffer.alloc(logBytes + 1)];
  const options = new Map<number, number | bigint>([
    [C.CU_JIT_INFO_LOG_BUFFER, hostAddress(logs[0])],
    [C.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, logBytes],
    [C.CU_JIT_ERROR_LOG_BUFFER, hostAddress(logs[1])],
    [C.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, logBytes],
    [C.CU_JIT_LOG_VERBOSE, 1],
  ]);
  // Even the default level, when it is passed, makes a debug build fail.
  if (request.optimizationLevel !== undefined) options.set(C.CU_JIT_OPTIMIZATION_LEVEL, request.optimizationLevel);
  if (request.maxRegisters) options.set(C.CU_JIT_MAX_REGISTERS, request.maxRegisters);
  const keys = Int32Array.from(options.keys());
  const values = BigUint64Array.from(options.values(), BigInt);

  let outcome: bigint | CudaException;
  try {
    outcome = getHandle("cuModuleLoadDataEx", image, options.size, keys, values);
  } catch (error) {
    outcome = error as CudaException;
  }
  const [infoLog, errorLog] = logs.map((log) => log.toString("utf8", 0, log.indexOf(0)).trimEnd());
  return { outcome, infoLog, errorLog, isCut: logs.some((log) => log.indexOf(0) > logBytes - LOG_MARGIN_BYTES) };
}

/** The errors of a log that name a line, as in "ptxas application ptx input, line 7; error   : Unknown symbol". */
function readDiagnostics(errorLog: string, file: string): Diagnostic[] {
  return Array.from(errorLog.matchAll(/, line (\d+); (?:error|fatal) *: (.*)/g), ([, line, message]) => ({
    severity: "error",
    kind: "driver",
    message,
    file,
    line: Number(line),
    column: 1,
  }));
}

function refusal(cause: CudaException, { infoLog, errorLog }: Attempt, file: string): CudaModuleLoadException {
  const message = `the driver refused ${file}: ${cause.message}${errorLog && `\n${errorLog}`}`;
  const diagnostics = readDiagnostics(errorLog, file);
  const { code, errorCode } = cause;
  return new CudaModuleLoadException(code, message, { errorCode, cause, infoLog, errorLog, diagnostics });
}

/** Loads PTX text, a cubin or a fatbin into the current context. */
export function compile(image: string | Uint8Array, request: ModuleRequest): { handle: bigint; infoLog: string } {
  if (typeof image !== "string") checkComplete(image, request.file);
  // Text needs its NUL, and a binary must be aligned, as a copy is.
  const source = typeof image === "string" ? Buffer.from(asciiPtx(image)) : image;
  const bytes = new Uint8Array(new ArrayBuffer(source.length + 1));
  bytes.set(source);
  // The log of a module that loads grows with its kernels, and a second try would compile all of it again.
  for (let logBytes = Math.max(FIRST_LOG_BYTES, Math.min(bytes.length, LARGEST_LOG_BYTES)); ; logBytes *= 16) {
    const result = attempt(bytes, request, logBytes);
    const { outcome, infoLog } = result;
    if (result.isCut && logBytes < LARGEST_LOG_BYTES) {
      if (typeof outcome === "bigint") cu.cuModuleUnload(outcome);
    } else if (typeof outcome === "bigint") {
      return { handle: outcome, infoLog };
    } else {
      throw refusal(outcome, result, request.file);
    }
  }
}
