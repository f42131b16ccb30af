export const COMPILERS = ["nvcc", "nvrtc"] as const;

export interface CompileOptions {
  /** Such as "sm_80". Absent: the compiler's default. */
  readonly arch?: string;
  readonly defines?: Readonly<Record<string, string | number>>;
  readonly includeDirs?: readonly string[];
  /** Passed to the compiler as they are. */
  readonly flags?: readonly string[];
  /** What messages and line information call the source. */
  readonly file?: string;
  /** Absent: nvcc, which also takes host code and host headers, and else NVRTC. */
  readonly compiler?: (typeof COMPILERS)[number];
}

export interface CompileResult {
  readonly ptx: string;
  /** The compiler's warnings. */
  readonly log: string;
}

export interface CompileJob {
  readonly source: string;
  readonly includeDirs: readonly string[];
  /** Spelt as both nvcc and NVRTC take them. */
  readonly flags: readonly string[];
}

/** Gives no PTX when the source is wrong. */
export type Compiler = (job: CompileJob) => { readonly ptx?: string; readonly log: string };

export function isCudaSource(path: string): boolean {
  return path.toLowerCase().endsWith(".cu");
}
