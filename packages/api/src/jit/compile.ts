import {
  type BackendModule,
  type CudaErrorCode,
  CudaModuleLoadException,
  type DeviceModel,
  describeValue,
  deviceModel,
  ERROR_CODES,
  invalidValue,
} from "@ptxkit/backend";
import {
  type CheckedModule,
  checkPtx,
  type Diagnostic,
  formatDiagnostic,
  PtxInputError,
  readInterface,
} from "@ptxkit/parser";
import type { ContextCore } from "../runtime/context-core.ts";
import { checkInteger, checkOptions } from "../validation.ts";
import { JitException, type JitResult } from "./jit-result.ts";
import { JittedModule } from "./jitted-module.ts";
import { checkLimits, checkTarget, loadError } from "./limits.ts";
import { type PtxSource, readSource } from "./source.ts";
import { notesOnUnwritten, spliceTuning, versionHas } from "./splice.ts";
import { findConflicts, JitTuning, type TuningOptions } from "./tuning.ts";

export interface JitOptions {
  /** A HardwareIsa. PTX that needs more is refused, and launches keep to its limits. Else the context's device. */
  readonly target?: string;
  readonly tuning?: TuningOptions;
  /** 0 to 4, the default. It changes nothing on the emulator. */
  readonly optimizationLevel?: number;
}

export interface ModuleOptions extends JitOptions {
  /** What messages call the PTX. */
  readonly file?: string;
}

export const MODULE_OPTIONS = new Set<keyof ModuleOptions>(["target", "tuning", "optimizationLevel", "file"]);
export const HIGHEST_OPTIMIZATION_LEVEL = 4;

const DEFAULT_FILE = "<ptx>";
/** The message of an exception shows this many errors; its `errorLog` has them all. */
const MAX_ERRORS_SHOWN = 10;

/** The driver's codes for what the checker finds, where they are not `CUDA_ERROR_INVALID_PTX`. */
const CODES_BY_KIND = new Map<string, CudaErrorCode>([
  ["not-ptx", "CUDA_ERROR_INVALID_IMAGE"],
  ["unknown-version", "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"],
  ["tuning", "CUDA_ERROR_INVALID_VALUE"],
]);

const isError = ({ severity }: Diagnostic): boolean => severity === "error";

/** Nothing is linked in at a load, so what only warns in a file on its own is an error here. */
function asAtLoad(diagnostic: Diagnostic): Diagnostic {
  return diagnostic.kind === "undefined-function" ? { ...diagnostic, severity: "error" } : diagnostic;
}

export function checkOptimizationLevel(level: number | undefined): number | undefined {
  return level === undefined ? level : checkInteger(level, "optimizationLevel", 0, HIGHEST_OPTIMIZATION_LEVEL);
}

/** One attempt to load a module. The emulator takes the checker's word; on a GPU the driver is the judge. */
class Compilation {
  readonly #core: ContextCore;
  readonly #file: string;
  readonly #target: DeviceModel | undefined;
  readonly #tuning: JitTuning;
  readonly #optimizationLevel: number | undefined;
  readonly #isEmulated: boolean;
  readonly #startedAt = performance.now();
  readonly #notes: string[] = [];
  #ptx = "";
  #diagnostics: readonly Diagnostic[] = [];

  constructor(core: ContextCore, options: ModuleOptions) {
    checkOptions(options, MODULE_OPTIONS, "the module's options");
    this.#core = core;
    this.#file = options.file ?? DEFAULT_FILE;
    if (typeof this.#file !== "string") throw invalidValue(`file must be a string; got ${describeValue(this.#file)}`);
    this.#target = options.target === undefined ? undefined : deviceModel(options.target);
    this.#tuning = new JitTuning(options.tuning);
    this.#optimizationLevel = checkOptimizationLevel(options.optimizationLevel);
    this.#isEmulated = core.backend.name === "emulator";
  }

  get #model(): DeviceModel {
    return this.#target ?? this.#core.backend.device;
  }

  run(source: PtxSource): JitResult {
    const image = this.#read(source);
    if (typeof image !== "string") {
      if (!this.#tuning.isEmpty) throw invalidValue("tuning needs PTX: a cubin or a fatbin is compiled already");
      return this.#load(image, undefined, undefined);
    }
    this.#ptx = image;
    if (!this.#tuning.isEmpty) this.#tune();
    const checked = this.#check();
    if (this.#isEmulated) this.#refuse(this.#diagnostics.filter(isError));
    const declared = checked ?? readInterface(this.#ptx, { file: this.#file }).module;
    const explicitModel = this.#target ?? this.#core.settings.arch;
    if (declared && explicitModel) this.#refuse(checkTarget(declared, explicitModel));
    if (declared && (explicitModel || this.#isEmulated))
      this.#refuse(checkLimits(declared, this.#model, !!explicitModel));
    return this.#load(this.#ptx, checked, declared);
  }

  #read(source: PtxSource): string | Uint8Array {
    try {
      return readSource(source, !this.#isEmulated);
    } catch (error) {
      if (error instanceof PtxInputError) this.#refuse([loadError(this.#file, "not-ptx", error.message)]);
      throw error;
    }
  }

  #check(): CheckedModule | undefined {
    const { module, diagnostics } = checkPtx(this.#ptx, { file: this.#file });
    this.#diagnostics = diagnostics.map(asAtLoad);
    return module;
  }

  #tune(): void {
    const { module, entries, diagnostics } = readInterface(this.#ptx, { file: this.#file });
    this.#refuse(diagnostics);
    if (!module) return;
    const conflicts = module.functions
      .filter(({ isEntry }) => isEntry)
      .flatMap(({ name, tuning, position }) =>
        findConflicts(tuning, this.#tuning).map((conflict) =>
          loadError(this.#file, "tuning", `tuning may only tighten ${name}, but ${conflict}`, position),
        ),
      );
    this.#refuse(conflicts);
    this.#ptx = spliceTuning(module, entries, this.#tuning);
    this.#notes.push(...notesOnUnwritten(module.version, this.#tuning));
  }

  #load(
    image: string | Uint8Array,
    checked: CheckedModule | undefined,
    declared: CheckedModule | undefined,
  ): JitResult {
    const { backend, ledger } = this.#core;
    const request = {
      image,
      file: this.#file,
      checked,
      target: this.#target,
      optimizationLevel: this.#optimizationLevel,
      maxRegisters: declared && versionHas(declared.version, "maxnreg") ? undefined : this.#tuning.maxnreg,
    };
    let loaded: BackendModule;
    try {
      loaded = ledger.withRoom(() => backend.loadModule(request));
    } catch (error) {
      throw error instanceof CudaModuleLoadException ? this.#explain(error) : error;
    }
    // What the checker held against PTX that a driver took is no error after all.
    this.#diagnostics = this.#diagnostics.filter((diagnostic) => !isError(diagnostic));
    const account = { ...this.#account(loaded.infoLog), errorLog: null, errorCode: 0 };
    const module = new JittedModule(this.#core, loaded, { declared, model: this.#model, account });
    this.#trace(module.jitResult);
    return module.jitResult;
  }

  #refuse(errors: readonly Diagnostic[]): void {
    if (errors.length === 0) return;
    this.#diagnostics = [...errors, ...this.#diagnostics.filter((diagnostic) => !isError(diagnostic))];
    const code = CODES_BY_KIND.get(errors[0].kind) ?? "CUDA_ERROR_INVALID_PTX";
    const result = this.#failure(ERROR_CODES[code], this.#format(errors), null);
    throw new JitException(code, this.#summarize(errors), result);
  }

  /** Adds what the checker found to a backend's refusal. */
  #explain(refusal: CudaModuleLoadException): JitException {
    const errors = this.#diagnostics.filter(isError);
    if (errors.length === 0) this.#diagnostics = [...refusal.diagnostics, ...this.#diagnostics];
    const errorLog = [refusal.errorLog, this.#format(errors)].filter(Boolean).join("\n");
    const message = [refusal.message, this.#summarize(errors)].filter(Boolean).join("\n");
    const result = this.#failure(refusal.errorCode, errorLog, refusal.infoLog);
    return new JitException(refusal.code, message, result, { cause: refusal.cause });
  }

  #failure(errorCode: number, errorLog: string, backendLog: string | null): JitResult<null> {
    const result = { ...this.#account(backendLog), errorLog: errorLog || null, errorCode, module: null };
    this.#trace(result);
    return result;
  }

  #account(backendLog: string | null): Omit<JitResult, "errorLog" | "errorCode" | "module"> {
    const warnings = this.#format(this.#diagnostics.filter((diagnostic) => !isError(diagnostic)));
    return {
      target: this.#model.arch,
      optimizationLevel: this.#optimizationLevel ?? HIGHEST_OPTIMIZATION_LEVEL,
      tuning: this.#tuning,
      wallTimeMs: performance.now() - this.#startedAt,
      infoLog: [...this.#notes, warnings, backendLog].filter(Boolean).join("\n") || null,
      diagnostics: this.#diagnostics,
      ptx: this.#ptx,
    };
  }

  #format(diagnostics: readonly Diagnostic[]): string {
    return diagnostics.map((diagnostic) => formatDiagnostic(diagnostic, this.#ptx)).join("\n");
  }

  #summarize(errors: readonly Diagnostic[]): string {
    const hidden = errors.length - MAX_ERRORS_SHOWN;
    return this.#format(errors.slice(0, MAX_ERRORS_SHOWN)) + (hidden > 0 ? `\n… and ${hidden} more in errorLog` : "");
  }

  #trace({ target, wallTimeMs, infoLog, errorLog, module }: JitResult<JittedModule | null>): void {
    const trace = this.#core.settings.tracer?.jit;
    if (!trace) return;
    trace(`${module ? "compiled" : "could not compile"} ${this.#file} for ${target} in ${wallTimeMs.toFixed(1)} ms`);
    if (infoLog) trace(`info log:\n${infoLog}`);
    if (errorLog) trace(`error log:\n${errorLog}`);
    for (const entry of module?.functions ?? []) {
      const attributes = Object.entries(entry.attributes).map(([name, value]) => `${name} ${value}`);
      trace(`entry ${entry.name}: ${attributes.join(", ")}`);
    }
  }
}

/** Throws a JitException if the module does not load. */
export function compile(core: ContextCore, source: PtxSource, options: ModuleOptions): JitResult {
  core.checkOpen();
  return new Compilation(core, options).run(source);
}
