import type { Diagnostic } from "../diagnostic.ts";

/** The builder was misused, or what it built is not legal PTX. */
export class PtxBuildError extends Error {
  override readonly name = "PtxBuildError";

  /** `diagnostics` point into `ptx`, the text that was refused. */
  constructor(
    message: string,
    readonly diagnostics: readonly Diagnostic[] = [],
    readonly ptx?: string,
  ) {
    super(message);
  }
}

export function refuse(message: string): never {
  throw new PtxBuildError(message);
}

export function quote(value: unknown): string {
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}

/** A misspelt option must not pass for a default. */
export function checkOptions(what: string, options: object, known: readonly string[]): void {
  if (typeof options !== "object" || options === null) refuse(`the options of ${what} must be an object`);
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) refuse(`${what} has no option ${quote(unknown)}; it has ${known.join(", ")}`);
}
