import type { CudaContext } from "@ptxkit/api";

/** The emulator is judged by the reference. */
export interface Contexts {
  readonly emulator: CudaContext;
  readonly reference: CudaContext;
}

export interface Options {
  /** Only what has a matching name is compared. */
  readonly filter: RegExp;
  readonly kernels: number;
  readonly firstSeed: number;
}

export interface Difference {
  readonly name: string;
  readonly details: readonly string[];
  /** The reference agrees once its assembler stops optimising, so the emulator is not at fault. */
  readonly blamesOptimiser?: boolean;
  /** A case in the format of docs/case-format.md, with the reference's result. */
  readonly kept?: object;
}

export interface Findings {
  /** What was compared, such as "float forms", and how many. */
  readonly counts: Record<string, number>;
  readonly differences: Difference[];
  /** Of the reference's results, by name. */
  readonly digests: Record<string, string>;
  readonly matrixDigests: Record<string, string>;
}

/** A comparison, cut into jobs that processes can share. */
export interface Check {
  readonly jobCount: number;
  run(job: number, contexts: Contexts): Findings;
}

export function noFindings(): Findings {
  return { counts: {}, differences: [], digests: {}, matrixDigests: {} };
}

export function count(findings: Findings, what: string, more: number): void {
  findings.counts[what] = (findings.counts[what] ?? 0) + more;
}

export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  return Buffer.compare(a, b) === 0;
}

export function toBase64({ buffer }: ArrayBufferView): string {
  return Buffer.from(buffer).toString("base64");
}
