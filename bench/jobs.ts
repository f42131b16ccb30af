// The benchmark's jobs: the cases of tests/cases/bench, whose first launch is the one to time.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type ContextOptions, createContext, type KernelResult } from "@ptxkit/api";
import { compareElements, describeMismatch, type Tolerance } from "../packages/api/src/cases/compare.ts";
import { contentsOf, listedContents } from "../packages/api/src/cases/contents.ts";
import { DiskFolder } from "../packages/api/src/cases/disk-folder.ts";
import type { Case, CaseData, CaseLaunch } from "../packages/api/src/cases/format.ts";
import { parseCaseFile } from "../packages/api/src/cases/parse.ts";
import { CaseSetup } from "../packages/api/src/cases/setup.ts";
import { bestOf } from "./timing.ts";

const CASE_FILE = fileURLToPath(new URL("../tests/cases/bench/bench.json", import.meta.url));

/** How far a sequential program may be from the kernel: it sums in another order, fuses less, or has other functions. */
const SEQUENTIAL_TOLERANCES: Readonly<Record<string, Tolerance>> = {
  "saxpy-16m": { abs: 1e-6 },
  "sgemm-512": { abs: 1e-4 },
  "reduction-8m": { abs: 1e-4 },
  "nbody-6144": { abs: 1e-2 },
  "black-scholes-4m": { abs: 1e-4 },
};

/** Buffers by name. */
export type Buffers = ReadonlyMap<string, Uint8Array>;

export class Job {
  readonly name: string;
  readonly launch: CaseLaunch;
  private readonly folder = new DiskFolder(CASE_FILE);
  private readonly data: ReadonlyMap<string, CaseData>;
  private initial?: Buffers;

  constructor(private readonly testCase: Case) {
    this.name = testCase.name;
    this.launch = (testCase.launches as readonly CaseLaunch[])[0];
    this.data = testCase.buffers ?? new Map();
  }

  /** What the buffers of the timed launch hold before it. */
  get inputs(): Buffers {
    const used = [...this.data].filter(([name]) => this.launch.args?.includes(name));
    this.initial ??= new Map(used.map(([name, data]) => [name, contentsOf(data, this.folder)]));
    return this.initial;
  }

  /** Times the launch, and checks the case's results against the GPU's recording. */
  emulate(options: ContextOptions): { milliseconds: number; engine: KernelResult["engine"]; outputs: Buffers } {
    const context = createContext({ backend: "emulator", ...options });
    try {
      const setup = new CaseSetup(context, this.testCase, this.folder);
      const [timed, ...checksums] = setup.launches.map(
        ({ kernel, config, args }) =>
          () =>
            kernel.launch(config, args),
      );
      const reset = (): void => {
        for (const [name, bytes] of this.inputs) setup.buffer(name).buffer.write(bytes);
      };
      const { milliseconds, result } = bestOf(timed, reset);
      for (const launch of checksums) launch();

      const read = (name: string): Uint8Array => setup.buffer(name).buffer.read(Uint8Array);
      for (const [name, expectation] of this.testCase.expect ?? []) {
        const recorded = listedContents(setup.buffer(name).type, expectation, this.folder) as Uint8Array;
        this.compare(name, read(name), recorded, expectation);
      }
      const outputs = new Map([...this.inputs.keys()].map((name) => [name, read(name)]));
      return { milliseconds, engine: result.engine, outputs };
    } finally {
      context.dispose();
    }
  }

  /** Throws unless another program's buffers agree with those of a checked emulation. */
  checkAgainst(actual: Buffers, emulated: Buffers): void {
    for (const [name, expected] of emulated) {
      this.compare(name, actual.get(name) as Uint8Array, expected, SEQUENTIAL_TOLERANCES[this.name]);
    }
  }

  private compare(name: string, actual: Uint8Array, expected: Uint8Array, tolerance?: Tolerance): void {
    const mismatch = compareElements((this.data.get(name) as CaseData).type, actual, expected, tolerance);
    if (mismatch) throw new Error(`${this.name}: ${name}: ${describeMismatch(mismatch)}`);
  }
}

export function loadJobs(filter = ""): Job[] {
  const { cases } = parseCaseFile(CASE_FILE, readFileSync(CASE_FILE));
  return cases.filter(({ name }) => name.includes(filter)).map((testCase) => new Job(testCase));
}
