/** A place in PTX text. Lines and columns count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** A place in the CUDA or Python source, from `.loc` and `.file`. */
export interface SourcePosition extends Position {
  readonly file: string;
  /** For code inlined from another file, such as a header: the nearest call in the function's own file. */
  readonly inlinedAt?: SourcePosition;
}

export interface Dim3 {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/** The one shape of every error, warning, fault and finding. A problem with no place has line 0. */
export interface Diagnostic extends Position {
  readonly severity: "error" | "warning";
  /** A short, stable name for the class of problem, such as "syntax" or "race". */
  readonly kind: string;
  readonly message: string;
  readonly file: string;
  readonly source?: SourcePosition;
  readonly block?: Dim3;
  readonly thread?: Dim3;
  /** For a finding: how often it was seen, and its other places, such as the other access of a race. */
  readonly count?: number;
  readonly related?: readonly RelatedPlace[];
}

export type RelatedPlace = Omit<Diagnostic, "severity" | "kind" | "count" | "related">;
