import type { Diagnostic, Position } from "../diagnostic.ts";
import { PTX_LIMITS } from "../limits.ts";
import { LineIndex } from "./line-index.ts";

export interface SourceOptions {
  /** The name that diagnostics give the text. */
  readonly file?: string;
}

/** The offset of a problem that belongs to no line. */
export const NOWHERE = -1;

/** The error limit of readers that want what is left of a refused text. */
export const MOST_TOLERATED_ERRORS = 100_000;

const LONGEST_WORD = 200;

/** Collects the diagnostics of one text, up to the limit. */
export class Reporter {
  readonly file: string;
  private readonly found: Diagnostic[] = [];
  private readonly counts = { error: 0, warning: 0 };
  private lines?: LineIndex;

  constructor(
    readonly text: string,
    options: SourceOptions = {},
    private readonly mostErrors: number = PTX_LIMITS.diagnostics,
  ) {
    this.file = options.file ?? "<ptx>";
  }

  get hasErrors(): boolean {
    return this.counts.error > 0;
  }

  /** True once further errors would be dropped, so that there is no use in going on. */
  get isFull(): boolean {
    return this.counts.error >= this.mostErrors;
  }

  /** False once no one will read further messages, so that hints, which are slow to find, can be left out. */
  get wantsHints(): boolean {
    return this.counts.error < PTX_LIMITS.diagnostics;
  }

  /** In the order of the text, with those that have no place last. */
  get diagnostics(): Diagnostic[] {
    const rank = (diagnostic: Diagnostic): number => diagnostic.line || Number.MAX_SAFE_INTEGER;
    return [...this.found].sort((a, b) => rank(a) - rank(b));
  }

  positionOf(offset: number): Position {
    if (offset === NOWHERE) return { line: 0, column: 0 };
    this.lines ??= new LineIndex(this.text);
    return this.lines.positionOf(offset);
  }

  error(kind: string, message: string, offset: number): void {
    if (this.isFull) return;
    this.add("error", kind, message, offset);
    if (this.isFull) this.add("error", "limit", `stopped after ${this.mostErrors} errors`, NOWHERE);
  }

  warning(kind: string, message: string, offset: number): void {
    if (this.counts.warning < PTX_LIMITS.diagnostics) this.add("warning", kind, message, offset);
  }

  private add(severity: Diagnostic["severity"], kind: string, fullMessage: string, offset: number): void {
    this.counts[severity]++;
    const message = fullMessage.replace(/\S+/g, clip).replace(/\p{Cc}/gu, "?");
    this.found.push({ severity, kind, message, file: this.file, ...this.positionOf(offset) });
  }
}

function clip(word: string): string {
  return word.length > LONGEST_WORD ? `${word.slice(0, LONGEST_WORD)}...` : word;
}
