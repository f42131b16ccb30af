// The options of a backend. The API validates them first.

export const CHECK_KINDS = ["memory", "race", "uninitialized", "sync"] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

export const ENGINES = ["auto", "interpreter", "compiled"] as const;
export type Engine = (typeof ENGINES)[number];

/** Findings to leave out: those that match every key that is given. */
export interface Suppression {
  readonly kind?: CheckKind;
  readonly kernel?: string;
  /** The end of the path of the PTX file or of a source file. */
  readonly file?: string;
  /** A line of `file`, or else of the PTX. Any of a finding's places may be there. */
  readonly line?: number;
}

export interface EmulatorOptions {
  /** The device model, such as "sm_13". Absent: an H100 that takes any known `.target`. */
  readonly arch?: string;
  readonly checks?: readonly CheckKind[];
  /** Whether findings fail the launch (the default) or are only listed in its diagnostics. */
  readonly findings?: "throw" | "collect";
  readonly suppress?: readonly Suppression[];
  /** Shuffles the order of blocks, warps and divergent paths, reproducibly. */
  readonly seed?: number;
  readonly engine?: Engine;
  /** How many threads of the host may run a launch's blocks; "auto" is one for each core. Absent: 1. */
  readonly threads?: number | "auto";
  /** Warp instructions per block, after which a launch ends with `CUDA_ERROR_LAUNCH_TIMEOUT`. */
  readonly maxSteps?: number;
  /** Receives what kernels print. */
  readonly stdout?: (text: string) => void;
}
