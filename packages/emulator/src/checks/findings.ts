// The findings of one launch: folded, filtered, and at its end turned into an error.

import { type CheckKind, CudaException, type EmulatorOptions, type Suppression } from "@ptxkit/backend";
import { type Diagnostic, formatDiagnostic, formatSource, type RelatedPlace } from "@ptxkit/parser";
import type { Place } from "../reports/places.ts";

/** A finding as it is first seen. */
export interface Report {
  readonly kind: CheckKind;
  readonly place: Omit<Place, "block" | "thread"> & Partial<Place>;
  /** The headline, the details, and last the usual remedy. */
  readonly lines: readonly string[];
  readonly related?: readonly RelatedPlace[];
  /** Reports with the same subject at the same lines of the source are one finding. */
  readonly subject: string;
}

export interface Finding {
  readonly lines: readonly string[];
  readonly diagnostic: Diagnostic & { message: string; count: number };
}

const LISTED_FINDINGS = 10;
/** Past this many, a launch has said enough. */
export const MAX_FINDINGS = 1000;

function namesFile(wanted: string, file: string): boolean {
  return file === wanted || file.endsWith(`/${wanted}`) || file.endsWith(`\\${wanted}`);
}

function isAt({ file, line }: Suppression, place: Pick<Place, "file" | "line" | "source">): boolean {
  if (file === undefined) return line === undefined || line === place.line;
  return [place, place.source, place.source?.inlinedAt].some(
    (at) => at && namesFile(file, at.file) && (line === undefined || line === at.line),
  );
}

export function checkFailure(subject: string, diagnostics: readonly Diagnostic[]): CudaException {
  const { length } = diagnostics;
  const listed = diagnostics.slice(0, LISTED_FINDINGS).map((diagnostic) => formatDiagnostic(diagnostic));
  if (length > listed.length) listed.push(`and ${length - listed.length} more, in the error's diagnostics`);
  const heading = `${subject}: the checks found ${length === 1 ? "a defect" : `${length} defects`}`;
  return new CudaException("CUDA_ERROR_CHECK_FAILED", [heading, ...listed].join("\n"), { diagnostics });
}

export class Findings {
  /** Once a warp has split at a barrier, what follows means nothing. */
  isMuted = false;
  private readonly byKey = new Map<string, Finding>();

  constructor(
    private readonly options: EmulatorOptions,
    /** Absent for work that is no launch. */
    readonly kernel: string | undefined,
    /** Grows as findings are made. */
    readonly diagnostics: Diagnostic[],
  ) {}

  isOn(kind: CheckKind): boolean {
    return this.options.checks?.includes(kind) ?? false;
  }

  isSuppressed({ kind, place, related = [] }: Report): boolean {
    return (this.options.suppress ?? []).some(
      (suppression) =>
        (suppression.kind ?? kind) === kind &&
        (suppression.kernel ?? this.kernel) === this.kernel &&
        [place, ...related].some((at) => isAt(suppression, at)),
    );
  }

  /** The finding that counts the report's repeats, unless it is not wanted. */
  add(report: Report): Finding | undefined {
    const { kind, place, lines, related, subject } = report;
    if (this.isMuted || !this.isOn(kind) || this.isSuppressed(report)) return undefined;
    const sites = [place, ...(related ?? [])].map(({ line, source }) => (source ? formatSource(source) : line));
    const key = JSON.stringify([kind, subject, sites.sort()]);
    const known = this.byKey.get(key);
    if (known || this.byKey.size === MAX_FINDINGS) return known;

    const message = lines.join("\n  ");
    const diagnostic = { severity: "error" as const, kind, message, ...place, count: 0, ...(related && { related }) };
    this.byKey.set(key, { lines, diagnostic });
    this.diagnostics.push(diagnostic);
    return this.byKey.get(key);
  }

  withdraw({ diagnostic }: Finding): void {
    const index = this.diagnostics.indexOf(diagnostic);
    if (index >= 0) this.diagnostics.splice(index, 1);
  }

  /** Throws what the work should end in, if that is not just `fault`. */
  conclude(fault?: unknown): void {
    const { diagnostics } = this;
    for (const { lines, diagnostic } of this.byKey.values()) {
      if (diagnostic.count > 1) diagnostic.message = [...lines, `seen ${diagnostic.count} times`].join("\n  ");
    }
    if (diagnostics.length === 0) return;
    if (fault instanceof CudaException) {
      const { message } = checkFailure("before that", diagnostics);
      const all = [...fault.diagnostics, ...diagnostics];
      throw new CudaException(fault.code, `${fault.message}\n${message}`, { diagnostics: all, cause: fault.cause });
    }
    const isCollected = this.options.findings === "collect" && this.kernel !== undefined;
    if (!fault && !isCollected) throw checkFailure(this.kernel ? `kernel ${this.kernel}` : "a copy", [...diagnostics]);
  }
}
