import {
  type BackendName,
  CHECK_KINDS,
  type CheckKind,
  describeValue,
  deviceModel,
  type EmulatorOptions,
  ENGINES,
  invalidValue,
  type Suppression,
} from "@ptxkit/backend";
import { environmentVariable, type TraceCallback } from "./trace.ts";
import { checkChoice, checkFlag, checkInteger, checkOptionalFunction, checkOptions } from "./validation.ts";

/** The `cuda` backend takes `device`, `reportLeaks`, `stdout` and `trace`, and ignores the emulator's options. */
export interface ContextOptions extends Omit<EmulatorOptions, "checks"> {
  /** Else `PTXKIT_BACKEND`, else the emulator. "auto" is `cuda` unless there is no driver or no device. */
  readonly backend?: BackendName | "auto";
  /** Which GPU, counting from 0. */
  readonly device?: number;
  readonly checks?: "all" | CheckKind | readonly CheckKind[];
  /** Makes disposing the context throw if a buffer from `alloc` or `upload` was never disposed. */
  readonly reportLeaks?: boolean;
  /** Hears of every compilation and launch. */
  readonly trace?: TraceCallback;
}

export interface CheckedContextOptions extends EmulatorOptions {
  readonly backend: BackendName | "auto";
  readonly device?: number;
  readonly reportLeaks?: boolean;
  readonly trace?: TraceCallback;
}

const SUPPRESSION_KEYS = new Set(["kind", "kernel", "file", "line"]);
const BACKENDS = ["emulator", "cuda", "auto"] as const;
const MAX_THREADS = 1024;

function checkKinds(checks: unknown): CheckKind[] {
  const names = [checks].flat().map((name) => checkChoice(name, "checks", ["all", ...CHECK_KINDS]));
  return CHECK_KINDS.filter((kind) => names.includes(kind) || names.includes("all"));
}

function checkSuppressions(suppressions: unknown): void {
  if (!Array.isArray(suppressions)) {
    throw invalidValue(
      `suppress must be a list, such as [{ kind: "race", line: 40 }]; got ${describeValue(suppressions)}`,
    );
  }
  for (const suppression of suppressions) {
    checkOptions(suppression, SUPPRESSION_KEYS, "a suppression");
    const { kind, line, ...names } = suppression as Suppression;
    if (kind !== undefined) checkChoice(kind, "a suppression's kind", CHECK_KINDS);
    if (line !== undefined) checkInteger(line, "a suppression's line", 1);
    for (const [key, name] of Object.entries(names)) {
      if (name === undefined || typeof name === "string") continue;
      throw invalidValue(`a suppression's ${key} must be a string; got ${describeValue(name)}`);
    }
    if (Object.values(suppression).every((value) => value === undefined)) {
      throw invalidValue("an empty suppression would hide every finding; give it a kind, kernel, file or line");
    }
  }
}

/** One rule for each option, which is not asked about an absent one. */
const RULES: { readonly [Name in keyof ContextOptions]-?: (value: unknown) => unknown } = {
  backend: (value) => checkChoice(value, "backend", BACKENDS),
  device: (value) => checkInteger(value, "device", 0),
  arch: (value) => deviceModel(value as string),
  checks: checkKinds,
  findings: (value) => checkChoice(value, "findings", ["throw", "collect"]),
  suppress: checkSuppressions,
  reportLeaks: (value) => checkFlag(value, "reportLeaks"),
  seed: (value) => checkInteger(value, "seed", 0),
  engine: (value) => checkChoice(value, "engine", ENGINES),
  threads: (value) => value === "auto" || checkInteger(value, 'threads, unless "auto",', 1, MAX_THREADS),
  maxSteps: (value) => value === Number.POSITIVE_INFINITY || checkInteger(value, "maxSteps", 1),
  stdout: (value) => checkOptionalFunction(value, "stdout"),
  trace: (value) => checkOptionalFunction(value, "trace"),
};

export const CONTEXT_OPTIONS = new Set(Object.keys(RULES) as (keyof ContextOptions)[]);

/** The result holds no absent option, and has its keys in one order. */
export function checkContextOptions(options: ContextOptions): CheckedContextOptions {
  checkOptions(options, CONTEXT_OPTIONS, "the context's options");
  const present = [...CONTEXT_OPTIONS].filter((name) => options[name] !== undefined);
  for (const name of present) RULES[name](options[name]);
  return {
    backend:
      options.backend ?? checkChoice(environmentVariable("PTXKIT_BACKEND") ?? "emulator", "PTXKIT_BACKEND", BACKENDS),
    ...Object.fromEntries(present.map((name) => [name, options[name]])),
    ...(options.checks !== undefined && { checks: checkKinds(options.checks) }),
  };
}
